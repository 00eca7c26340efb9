#include "bqemu/base/literal_text.h"
#include "bqemu/functions/lift.h"
#include "bqemu/functions/text/families.h"
#include "bqemu/functions/text/units.h"

// Converts between the units of text and their numbers.

namespace bqemu {
namespace {

template <typename Text>
int64_t FirstCode(Text text) {
  size_t offset = 0;
  return text.empty() ? 0 : NextUnit<Text>(text, offset);
}

RowResult<int64_t> Ascii(Call& call, String text) {
  if (const int64_t code = FirstCode(text); code < 0x80) return code;
  return call.Fail("Argument to ASCII is not a structurally valid ASCII string: %s",
                   StringLiteral(FirstUnits<String>(text, 1)));
}

template <typename Text>
ArrayWriter<int64_t> ToCodePoints(Call& call, Text text) {
  ArrayWriter<int64_t> out(call);
  for (size_t offset = 0; offset < text.size();) out.Add(NextUnit<Text>(text, offset));
  return out;
}

template <typename Text>
bool AppendCode(const Call& call, std::string& out, int64_t code) {
  if (kIsString<Text> ? IsScalarValue(code) : code >= 0 && code <= UINT8_MAX) {
    AppendUnit<Text>(out, code);
    return true;
  }
  call.Fail("Invalid %s %d", kIsString<Text> ? "codepoint" : "ASCII value", code);
  return false;
}

RowResult<String> Chr(Call& call, int64_t code) {
  std::string& out = call.scratch();
  if (!AppendCode<String>(call, out, code)) return RowFailure();
  return String(out);
}

template <typename Text>
RowResult<Text> FromCodePoints(Call& call, Array<int64_t> codes) {
  std::string& out = call.scratch();
  for (size_t i = 0; i < codes.size(); ++i) {
    if (codes.IsNull(i) || !AppendCode<Text>(call, out, codes[i])) return std::nullopt;
  }
  return Text(out);
}

}  // namespace

void RegisterCodePointFunctions(FunctionRegistry& registry) {
  registry.AddScalar("ASCII", {Lift<Ascii>(), Lift<FirstCode<Bytes>>()});
  registry.AddScalar("UNICODE", {Lift<FirstCode<String>>()});
  registry.AddScalar("CHR", {Lift<Chr>()});
  registry.AddScalar("TO_CODE_POINTS", {Lift<ToCodePoints<String>>(), Lift<ToCodePoints<Bytes>>()});
  registry.AddScalar("CODE_POINTS_TO_STRING", {Lift<FromCodePoints<String>>()});
  registry.AddScalar("CODE_POINTS_TO_BYTES", {Lift<FromCodePoints<Bytes>>()});
}

}  // namespace bqemu
