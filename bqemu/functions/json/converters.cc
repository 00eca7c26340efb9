#include <cmath>
#include <optional>

#include "bqemu/functions/json/families.h"
#include "bqemu/functions/json/writing.h"
#include "bqemu/functions/lift.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/numeric.h"

// Functions that turn a JSON scalar into a SQL one, strictly or laxly.

namespace bqemu::json {
namespace {

bool IsString(Json value) { return value[0] == '"'; }
bool IsNumber(Json value) { return IsDigit(value[0]) || value[0] == '-'; }
bool IsBoolean(Json value) { return value[0] == 't' || value[0] == 'f'; }
bool IsInteger(Json value) { return IsNumber(value) && value.find_first_of(".e") == value.npos; }

String TypeName(Json value) {
  if (IsString(value)) return String("string");
  if (IsNumber(value)) return String("number");
  if (IsBoolean(value)) return String("boolean");
  return String(value[0] == '{' ? "object" : value[0] == '[' ? "array" : "null");
}

std::optional<int64_t> NearestInt64(Json number) {
  if (const std::optional<int64_t> x = ParseInt64(number); x || IsInteger(number)) return x;
  const double whole = std::round(*ParseFloat64(number));
  if (whole < -0x1p63 || whole >= 0x1p63) return std::nullopt;
  return static_cast<int64_t>(whole);
}

RowResult<bool> AsBool(Call& call, Json value) {
  if (!IsBoolean(value)) return call.Fail("The provided JSON input is not a boolean");
  return value[0] == 't';
}

RowResult<int64_t> AsInt64(Call& call, Json value) {
  if (!IsNumber(value)) return call.Fail("The provided JSON input is not an integer");
  if (const std::optional<int64_t> x = ParseInt64(value)) return *x;
  const std::optional<int64_t> nearest = NearestInt64(value);
  if (nearest && static_cast<double>(*nearest) == ParseFloat64(value)) return *nearest;
  return call.Fail("The provided JSON number: %s cannot be converted to an integer", ToAbsl(value));
}

RowResult<double> AsFloat64(Call& call, Json value, Prepared<WideNumberMode> mode) {
  if (!IsNumber(value)) return call.Fail("The provided JSON input is not a number");
  if (mode->wide == WideNumbers::kReject && IsInteger(value)) {
    constexpr int64_t kExact = int64_t{1} << 53;
    const std::optional<int64_t> x = ParseInt64(value);
    if (!x || *x > kExact || *x < -kExact) {
      return call.Fail("JSON number: %s cannot be converted to FLOAT64 without loss of precision",
                       ToAbsl(value));
    }
  }
  return *ParseFloat64(value);
}

RowResult<String> AsString(Call& call, Json value) {
  if (!IsString(value)) return call.Fail("The provided JSON input is not a string");
  return String(*Unquote(value, call.scratch()));
}

std::optional<bool> LaxBool(Call& call, Json value) {
  if (IsBoolean(value)) return value[0] == 't';
  if (IsNumber(value)) return ParseFloat64(value) != 0;
  return IsString(value) ? ParseBool(*AsString(call, value)) : std::nullopt;
}

std::optional<int64_t> LaxInt64(Call& call, Json value) {
  if (IsBoolean(value)) return value[0] == 't' ? 1 : 0;
  if (IsNumber(value)) return NearestInt64(value);
  if (!IsString(value)) return std::nullopt;
  const String text = *AsString(call, value);
  if (std::ranges::all_of(text, IsDigit)) return ParseInt64(text);
  const std::optional<BigNumeric> number = ParseBigNumeric(text);
  return number ? ToInt64(*number) : std::nullopt;
}

std::optional<double> LaxFloat64(Call& call, Json value) {
  if (IsNumber(value)) return ParseFloat64(value);
  return IsString(value) ? ParseFloat64(*AsString(call, value)) : std::nullopt;
}

std::optional<String> LaxString(Call& call, Json value) {
  if (IsString(value)) return AsString(call, value);
  if (!IsBoolean(value) && !IsNumber(value)) return std::nullopt;
  return String(value.ends_with(".0") ? value.substr(0, value.size() - 2) : value);
}

}  // namespace

void RegisterConverters(FunctionRegistry& registry) {
  registry.AddScalar("JSON_TYPE", {Lift<TypeName>()});
  registry.AddScalar("BOOL", {Lift<AsBool>()});
  registry.AddScalar("INT64", {Lift<AsInt64>()});
  registry.AddScalar(
      "FLOAT64", {Lift<AsFloat64>().NamedOnly(1, "wide_number_mode").Default(1, Value("round"))});
  registry.AddScalar("STRING", {Lift<AsString>()});
  registry.AddScalar("LAX_BOOL", {Lift<LaxBool>()});
  registry.AddScalar("LAX_INT64", {Lift<LaxInt64>()});
  registry.AddScalar("LAX_FLOAT64", {Lift<LaxFloat64>()});
  registry.AddScalar("LAX_STRING", {Lift<LaxString>()});
}

}  // namespace bqemu::json
