#include <optional>
#include <string>
#include <type_traits>

#include "bqemu/functions/json/families.h"
#include "bqemu/functions/json/lookup.h"
#include "bqemu/functions/json/path.h"
#include "bqemu/functions/json/writing.h"
#include "bqemu/functions/lift.h"

// Functions that follow a path into a document. `Text` is Json, or a String that may be malformed.

namespace bqemu::json {
namespace {

// A cursor at the value that `steps` lead to. If there is none, it reads nothing.
Cursor Locate(String document, Steps steps) {
  Cursor cursor(document);
  for (const Step& step : steps) {
    if (!step.Seek(cursor)) {
      cursor.SkipToEnd();
      break;
    }
  }
  return cursor;
}

std::optional<Json> Find(Json document, Steps steps) {
  std::optional<Json> value = document;
  for (const Step& step : steps) {
    value = step.Find(*value);
    if (!value) break;
  }
  return value;
}

Cursor Locate(Json document, Steps steps) { return Cursor(Find(document, steps).value_or(Json())); }

// What an extractor returns when it finds nothing.
RowFailure Missing(Call& call, const Cursor& cursor) {
  return cursor.too_deep() ? FailTooDeep(call) : RowFailure();
}

// A JSON value is compact already.
template <typename Text>
Text Compact(Call& call, std::string_view value) {
  if (std::is_same_v<Text, Json> || value.empty()) return Text(value);
  std::string& out = call.scratch();
  AppendCompact(out, value);
  return Text(out);
}

std::optional<std::string_view> ScalarText(Call& call, std::string_view token) {
  if (token.empty() || token[0] == 'n') return std::nullopt;
  return token[0] == '"' ? Unquote(token, call.scratch()) : token;
}

// Reads a value, and appends all that `steps` match in it to the array being written.
void AppendLaxMatches(std::string& out, Cursor& cursor, Steps steps, Mode mode, bool unwrapped) {
  while (!steps.empty() && steps[0].index == 0 && cursor.Peek() != '[') {
    steps = steps.subspan(1);
    unwrapped = false;
  }
  if (steps.empty()) {
    if (out.size() > 1) out += ',';
    out += cursor.ReadValue();
    return;
  }
  const Step& step = steps[0];
  const bool unwraps = cursor.Peek() == '[' && !step.is_index();
  if (!cursor.AtContainer() || (unwraps && unwrapped && mode == Mode::kLax)) {
    cursor.ReadValue();
    return;
  }
  int64_t index = 0;
  std::string buffer;
  cursor.ForEachItem([&](std::string_view key) {
    if (unwraps) {
      AppendLaxMatches(out, cursor, steps, mode, true);
    } else if (key.empty() ? index++ == step.index
                           : !step.is_index() && Unquote(key, buffer) == step.name) {
      AppendLaxMatches(out, cursor, steps.subspan(1), mode, false);
    } else {
      cursor.ReadValue();
    }
    return true;
  });
}

RowResult<Json> QueryJson(Call& call, Json document, const Path& path) {
  if (path.mode == Mode::kStrict) {
    const std::optional<Json> value = Find(document, path.steps);
    return value ? RowResult<Json>(*value) : std::nullopt;
  }
  Cursor cursor(document);
  std::string& out = call.scratch();
  AppendLaxMatches(out += '[', cursor, path.steps, path.mode, false);
  return CheckDepth(call, out += ']');
}

RowResult<String> QueryString(Call& call, String document, const Path& path) {
  Cursor cursor = Locate(document, path.steps);
  const std::string_view value = cursor.ReadValue();
  if (value.empty() || value == "null") return Missing(call, cursor);
  return Compact<String>(call, value);
}

template <typename Text>
RowResult<String> Scalar(Call& call, Text document, const Path& path) {
  Cursor cursor = Locate(document, path.steps);
  const std::optional<std::string_view> text = ScalarText(call, cursor.ReadScalar());
  if (!text) return Missing(call, cursor);
  return String(*text);
}

// These read an array's element and add it to `out`, or return false.

template <typename Text>
bool AddValue(Call& call, Cursor& cursor, ArrayWriter<Text>& out) {
  const std::string_view value = cursor.ReadValue();
  out.Add(Compact<Text>(call, value));
  return !value.empty();
}

bool AddScalar(Call& call, Cursor& cursor, ArrayWriter<String>& out) {
  const std::string_view token = cursor.ReadScalar();
  const std::optional<std::string_view> text = ScalarText(call, token);
  text ? out.Add(String(*text)) : out.AddNull();
  return text || token == "null";
}

template <typename Text, typename Element, auto kAdd>
RowResult<ArrayWriter<Element>> Elements(Call& call, Text document, const Path& path) {
  Cursor cursor = Locate(document, path.steps);
  ArrayWriter<Element> out(call);
  const auto add = [&](std::string_view /*key*/) { return kAdd(call, cursor, out); };
  if (cursor.Peek() == '[' && cursor.ForEachItem(add)) return out;
  return Missing(call, cursor);
}

template <typename Text>
constexpr auto kQueryArray = Elements<Text, Text, AddValue<Text>>;
template <typename Text>
constexpr auto kScalarArray = Elements<Text, String, AddScalar>;

template <auto kExtract, typename Text, Syntax kSyntax>
auto Extract(Call& call, Text document, Prepared<PathIn<kSyntax>> path) {
  return kExtract(call, document, path->path);
}

template <auto kOfString, auto kOfJson, Syntax kSyntax, Syntax kJsonSyntax = kSyntax>
std::vector<Overload> Overloads() {
  Overload of_json = Lift<&Extract<kOfJson, Json, kJsonSyntax>>();
  of_json.can_fail = kJsonSyntax == Syntax::kWithMode;  // Its array may be one level too deep.
  return {Lift<&Extract<kOfString, String, kSyntax>>(), of_json};
}

// Adds an extractor whose path is "$" unless given, under its two names.
template <auto kOfString, auto kOfJson>
void AddExtractor(FunctionRegistry& registry, std::string_view name, std::string_view legacy_name) {
  const auto add = [&](std::string_view as, std::vector<Overload> overloads) {
    for (Overload& overload : overloads)
      registry.AddScalar(as, {std::move(overload).Default(1, Value("$"))},
                         Function::kDropsCollation);
  };
  add(name, Overloads<kOfString, kOfJson, Syntax::kStandard>());
  add(legacy_name, Overloads<kOfString, kOfJson, Syntax::kLegacy>());
}

}  // namespace

void RegisterExtractors(FunctionRegistry& registry) {
  using enum Syntax;
  registry.AddScalar("JSON_QUERY", Overloads<QueryString, QueryJson, kStandard, kWithMode>(),
                     Function::kDropsCollation);
  registry.AddScalar("JSON_EXTRACT", Overloads<QueryString, QueryJson, kLegacy>(),
                     Function::kDropsCollation);
  AddExtractor<Scalar<String>, Scalar<Json>>(registry, "JSON_VALUE", "JSON_EXTRACT_SCALAR");
  AddExtractor<kQueryArray<String>, kQueryArray<Json>>(registry, "JSON_QUERY_ARRAY",
                                                       "JSON_EXTRACT_ARRAY");
  AddExtractor<kScalarArray<String>, kScalarArray<Json>>(registry, "JSON_VALUE_ARRAY",
                                                         "JSON_EXTRACT_STRING_ARRAY");
  registry.AddScalar("$JSON_SUBSCRIPT", {Lift<FindElement>(), Lift<FindMember>()});
}

}  // namespace bqemu::json
