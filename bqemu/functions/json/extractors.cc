#include <optional>
#include <string>
#include <type_traits>

#include "bqemu/functions/json/families.h"
#include "bqemu/functions/json/path.h"
#include "bqemu/functions/json/writing.h"
#include "bqemu/functions/lift.h"

// Functions that follow a path into a document. `Text` is Json, or a String that may be malformed.

namespace bqemu::json {
namespace {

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

template <typename Text>
RowResult<Text> Query(Call& call, Text document, const Path& path) {
  Cursor cursor(document);
  if constexpr (std::is_same_v<Text, Json>) {
    if (path.mode != Mode::kStrict) {
      std::string& out = call.scratch();
      AppendLaxMatches(out += '[', cursor, path.steps, path.mode, false);
      return CheckDepth(call, out += ']');
    }
  }
  const std::string_view value = Seek(cursor, path.steps) ? cursor.ReadValue() : "";
  if (value.empty() || (std::is_same_v<Text, String> && value == "null"))
    return Missing(call, cursor);
  return Compact<Text>(call, value);
}

RowResult<String> Scalar(Call& call, std::string_view document, const Path& path) {
  Cursor cursor(document);
  if (!Seek(cursor, path.steps)) return Missing(call, cursor);
  const std::optional<std::string_view> text = ScalarText(call, cursor.ReadScalar());
  return text ? RowResult<String>(String(*text)) : std::nullopt;
}

template <typename Text>
RowResult<ArrayWriter<Text>> QueryArray(Call& call, Text document, const Path& path) {
  Cursor cursor(document);
  ArrayWriter<Text> out(call);
  const auto add = [&](std::string_view /*key*/) {
    const std::string_view value = cursor.ReadValue();
    out.Add(Compact<Text>(call, value));
    return !value.empty();
  };
  if (Seek(cursor, path.steps) && cursor.Peek() == '[' && cursor.ForEachItem(add)) return out;
  return Missing(call, cursor);
}

RowResult<ArrayWriter<String>> ScalarArray(Call& call, std::string_view document,
                                           const Path& path) {
  Cursor cursor(document);
  ArrayWriter<String> out(call);
  const auto add = [&](std::string_view /*key*/) {
    const std::string_view token = cursor.ReadScalar();
    const std::optional<std::string_view> text = ScalarText(call, token);
    text ? out.Add(String(*text)) : out.AddNull();
    return text || token == "null";
  };
  if (Seek(cursor, path.steps) && cursor.Peek() == '[' && cursor.ForEachItem(add)) return out;
  return Missing(call, cursor);
}

template <auto kExtract, typename Text, Syntax kSyntax>
auto Extract(Call& call, Text document, Prepared<PathIn<kSyntax>> path) {
  return kExtract(call, document, path->path);
}

template <auto kOfString, auto kOfJson, Syntax kSyntax, Syntax kJsonSyntax = kSyntax>
std::vector<Overload> Overloads() {
  return {Lift<&Extract<kOfString, String, kSyntax>>(),
          Lift<&Extract<kOfJson, Json, kJsonSyntax>>().NeverFails()};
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

std::optional<Json> Element(Json array, int64_t index) {
  Cursor cursor(array);
  return cursor.SeekElement(index) ? std::optional(Json(cursor.ReadValue())) : std::nullopt;
}

std::optional<Json> Member(Json object, String name) {
  Cursor cursor(object);
  return cursor.SeekMember(name) ? std::optional(Json(cursor.ReadValue())) : std::nullopt;
}

}  // namespace

void RegisterExtractors(FunctionRegistry& registry) {
  using enum Syntax;
  registry.AddScalar("JSON_QUERY", Overloads<Query<String>, Query<Json>, kStandard, kWithMode>(),
                     Function::kDropsCollation);
  registry.AddScalar("JSON_EXTRACT", Overloads<Query<String>, Query<Json>, kLegacy>(),
                     Function::kDropsCollation);
  AddExtractor<Scalar, Scalar>(registry, "JSON_VALUE", "JSON_EXTRACT_SCALAR");
  AddExtractor<QueryArray<String>, QueryArray<Json>>(registry, "JSON_QUERY_ARRAY",
                                                     "JSON_EXTRACT_ARRAY");
  AddExtractor<ScalarArray, ScalarArray>(registry, "JSON_VALUE_ARRAY", "JSON_EXTRACT_STRING_ARRAY");
  registry.AddScalar("$JSON_SUBSCRIPT", {Lift<Element>(), Lift<Member>()});
}

}  // namespace bqemu::json
