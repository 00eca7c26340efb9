#include <string>
#include <vector>

#include "bqemu/base/limits.h"
#include "bqemu/column/cell_text.h"
#include "bqemu/functions/json/encoder.h"
#include "bqemu/functions/json/families.h"
#include "bqemu/functions/json/writing.h"
#include "bqemu/functions/lift.h"
#include "bqemu/types/json_string.h"

// Functions that make JSON of SQL values or of text.

namespace bqemu::json {
namespace {

using enum TypeKind;

constexpr auto kRepeated = Parameter::Count::kRepeated;

// For a class that is made for a batch and then makes one row at a time.
template <typename Maker>
Column MakeRows(Call& call) {
  Maker maker(call);
  ResultWriter<Json> out(call);
  for (size_t row = 0; row < call.size(); ++row) out.Set(row, maker.Make(call, row));
  return out.Finish();
}

class ParseJson {
 public:
  explicit ParseJson(Call& call) : modes_(call.arguments(), 1) {}

  RowResult<Json> Make(Call& call, size_t row) {
    if (call.argument(0).IsNull(row) || call.argument(1).IsNull(row) || !modes_.Load(call, row))
      return std::nullopt;
    return canonicalizer_.Parse(call, call.argument(0).GetText(row), modes_.Get(row)->wide);
  }

 private:
  ArgumentReader<Prepared<WideNumberMode>> modes_;
  Canonicalizer canonicalizer_;
};

class ToJson {
 public:
  explicit ToJson(Call& call) : values_(call.argument(0)) {}

  RowResult<Json> Make(Call& call, size_t row) const {
    const Column& stringify = call.argument(1);
    std::string& out = call.scratch();
    if (stringify.IsNull(row) || !values_.Append(call, out, row, stringify.Get<bool>(row)))
      return std::nullopt;
    return CheckDepth(call, out);
  }

 private:
  Encoder values_;
};

class JsonArray {
 public:
  explicit JsonArray(Call& call) : values_(call.arguments().begin(), call.arguments().end()) {}

  RowResult<Json> Make(Call& call, size_t row) const {
    std::string& out = call.scratch();
    out += '[';
    for (const Encoder& value : values_) {
      if (out.size() > 1) out += ',';
      if (!value.Append(call, out, row)) return std::nullopt;
    }
    return CheckDepth(call, out += ']');
  }

 private:
  std::vector<Encoder> values_;
};

RowFailure FailObject(Call& call, std::string_view problem) {
  return call.Fail("Invalid input to JSON_OBJECT: %s", problem);
}

// Takes keys and values in turn, or an array of each.
class JsonObject {
 public:
  explicit JsonObject(Call& call)
      : of_arrays_(!call.arguments().empty() && call.argument(0).type().is_array()) {
    for (const Column& argument : call.arguments())
      arguments_.emplace_back(of_arrays_ ? argument.elements() : argument);
  }

  RowResult<Json> Make(Call& call, size_t row) {
    pairs_.clear();
    if (of_arrays_) {
      if (call.argument(0).IsNull(row)) return FailObject(call, "The keys array cannot be NULL");
      if (call.argument(1).IsNull(row)) return FailObject(call, "The values array cannot be NULL");
      const ArrayCell keys = call.argument(0).Get<ArrayCell>(row);
      const ArrayCell values = call.argument(1).Get<ArrayCell>(row);
      if (keys.length != values.length)
        return FailObject(call, "The number of keys and values must match");
      for (size_t i = 0; i < keys.length; ++i)
        pairs_.push_back({0, keys.offset + i, values.offset + i});
    } else {
      for (size_t i = 0; i < arguments_.size(); i += 2) pairs_.push_back({i, row, row});
    }
    const RowResult<Json> object = Write(call);
    if (!object) members_ = {};
    return object;
  }

 private:
  struct Pair {
    size_t key_argument;
    size_t key_row;
    size_t value_row;
  };

  RowResult<Json> Write(Call& call) {
    std::string& out = call.scratch();
    const size_t mark = members_.Open();
    out += '{';
    for (const Pair& pair : pairs_) {
      const Column& keys = arguments_[pair.key_argument].column();
      if (keys.IsNull(pair.key_row)) return FailObject(call, "A key cannot be NULL");
      const size_t offset = out.size();
      AppendJsonString(out, keys.GetText(pair.key_row));
      members_.Add(offset, std::string_view(out).substr(offset));
      out += ':';
      if (!arguments_[pair.key_argument + 1].Append(call, out, pair.value_row)) return std::nullopt;
      out += ',';
      PaceOver(offset, out.size());
    }
    out.resize(members_.Close(mark, out.data(), out.data() + out.size()) - out.data());
    return CheckDepth(call, out += '}');
  }

  bool of_arrays_;
  std::vector<Encoder> arguments_;
  std::vector<Pair> pairs_;
  MemberSorter members_;
};

String ToJsonString(Call& call, AnyValue value, Optional<bool> pretty_print) {
  if (value.type().is(kJson) && !value.is_null() && !pretty_print.value_or(false))
    return String(value.column.GetText(value.row));
  std::string& out = call.scratch();
  AppendCellJson(out, value.column, value.row, kMaxValueBytes);
  if (pretty_print.value_or(false) && out.size() <= kMaxValueBytes)
    AppendIndented(out, std::exchange(out, {}));
  return String(out);
}

}  // namespace

void RegisterConstructors(FunctionRegistry& registry) {
  registry.AddScalar("PARSE_JSON", {Columnwise({{kString}, {kString}}, kJson, MakeRows<ParseJson>)
                                        .NamedOnly(1, "wide_number_mode")
                                        .Default(1, Value("exact"))});
  registry.AddScalar("TO_JSON", {Columnwise({{kAnyType}, {kBool}}, kJson, MakeRows<ToJson>)
                                     .NamedOnly(1, "stringify_wide_numbers")
                                     .Default(1, Value(false))});
  registry.AddScalar("JSON_ARRAY",
                     {Columnwise({{kAnyType, kRepeated}}, kJson, MakeRows<JsonArray>)});
  registry.AddScalar(
      "JSON_OBJECT",
      {Columnwise({{kString, kRepeated}, {kAnyType, kRepeated}}, kJson, MakeRows<JsonObject>),
       Columnwise({{Type::Array(kString)}, {kArrayOfT}}, kJson, MakeRows<JsonObject>)});
  registry.AddScalar("TO_JSON_STRING", {Lift<ToJsonString>()}, Function::kDropsCollation);
}

}  // namespace bqemu::json
