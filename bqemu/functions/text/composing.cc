#include <array>

#include "bqemu/base/literal_text.h"
#include "bqemu/functions/lift.h"
#include "bqemu/functions/text/families.h"
#include "bqemu/functions/text/units.h"

// Makes new text out of the units of other text.

namespace bqemu {
namespace {

template <typename Text>
Text Concat(Call& call, Text first, Repeated<Text> rest) {
  std::string& out = call.scratch();
  out += first;
  for (size_t i = 0; i < rest.size() && out.size() <= kMaxValueBytes; ++i) out += rest[i];
  return Text(out);
}

void AppendRepeated(std::string& out, std::string_view piece, size_t times) {
  if (piece.size() == 1) {
    out.append(times, piece[0]);
  } else if (!piece.empty()) {
    while (times-- > 0) out += piece;
  }
}

RowFailure FailAsTooLong(const Call& call, std::string_view function) {
  return call.Fail("Output of %s exceeds max allowed output size of 1MB", function);
}

template <typename Text>
RowResult<Text> Repeat(Call& call, Text text, int64_t times) {
  if (times < 0) return call.Fail("Second argument (repeat count) for REPEAT cannot be negative");
  if (Int128{times} * text.size() > kMaxPaddedBytes) return FailAsTooLong(call, "REPEAT");
  std::string& out = call.scratch();
  AppendRepeated(out, text, times);
  return Text(out);
}

template <typename Text, bool kLeft>
RowResult<Text> Pad(Call& call, Text text, int64_t length, Text pattern) {
  if (length < 0)
    return call.Fail("Second argument (output size) for LPAD/RPAD cannot be negative");
  if (length > int64_t{kMaxPaddedBytes}) return FailAsTooLong(call, "LPAD/RPAD");
  if (pattern.empty())
    return call.Fail("Third argument (pad pattern) for LPAD/RPAD cannot be empty");
  const int64_t missing = length - static_cast<int64_t>(CountUnits<Text>(text));
  if (missing <= 0) return Text(FirstUnits<Text>(text, length));
  std::string& out = call.scratch();
  if (!kLeft) out += text;
  const size_t period = CountUnits<Text>(pattern);
  AppendRepeated(out, pattern, missing / period);
  out += FirstUnits<Text>(pattern, missing % period);
  if (kLeft) out += text;
  if (out.size() > kMaxPaddedBytes) return FailAsTooLong(call, "LPAD/RPAD");
  return Text(out);
}

template <bool kLeft>
std::vector<Overload> PadOverloads() {
  return {Lift<Pad<String, kLeft>>().Default(2, Value(" ")),
          Lift<Pad<Bytes, kLeft>>().Default(2, Value(Bytes(" ")))};
}

template <typename Text>
Text Reverse(Call& call, Text text) {
  std::string& out = call.scratch();
  out.resize(text.size());
  if (HasByteUnits<Text>(text)) {
    std::reverse_copy(text.begin(), text.end(), out.begin());
    return Text(out);
  }
  for (size_t offset = 0, size = 0; offset < text.size(); offset += size) {
    Pace(offset);
    size = UnitSize<Text>(text[offset]);
    text.copy(&out[text.size() - offset - size], size, offset);
  }
  return Text(out);
}

// The source characters of TRANSLATE, each with its place among them.
class Alphabet {
 public:
  template <typename Text>
  static absl::StatusOr<Alphabet> Prepare(Text units) {
    Alphabet alphabet;
    for (size_t offset = 0, place = 1; offset < units.size(); ++place) {
      const size_t start = offset;
      const char32_t unit = NextUnit<Text>(units, offset);
      uint32_t& known = unit < 256 ? alphabet.low_[unit] : alphabet.high_[unit];
      if (std::exchange(known, place) == 0) continue;
      const std::string_view twice = units.substr(start, offset - start);
      return absl::InvalidArgumentError(absl::StrFormat(
          "Duplicate %1$s %2$s in TRANSLATE source %1$ss", kIsString<Text> ? "character" : "byte",
          kIsString<Text> ? StringLiteral(twice) : BytesLiteral(twice)));
    }
    return alphabet;
  }

  // From 1, or 0 for a unit that is not in the alphabet.
  size_t PlaceOf(char32_t unit) const {
    if (unit < 256) return low_[unit];
    const auto found = high_.find(unit);
    return found == high_.end() ? 0 : found->second;
  }

 private:
  std::array<uint32_t, 256> low_{};
  absl::flat_hash_map<char32_t, uint32_t> high_;
};

template <typename Text>
Text Translate(Call& call, Text text, Prepared<Alphabet, Text> source, Text target) {
  std::u32string decoded;
  if (!HasByteUnits<Text>(target)) {
    for (size_t offset = 0; offset < target.size();) decoded += NextUnit<Text>(target, offset);
  }
  const size_t targets = decoded.empty() ? target.size() : decoded.size();
  std::string& out = call.scratch();
  for (size_t offset = 0; offset < text.size();) {
    char32_t unit = NextUnit<Text>(text, offset);
    const size_t place = source->PlaceOf(unit);
    if (place > targets) continue;
    if (place > 0)
      unit = decoded.empty() ? static_cast<uint8_t>(target[place - 1]) : decoded[place - 1];
    AppendUnit<Text>(out, unit);
  }
  return Text(out);
}

}  // namespace

void RegisterComposingFunctions(FunctionRegistry& registry) {
  for (const char* name : {"CONCAT", "||"}) {
    registry.AddScalar(name, {Lift<Concat<String>>(), Lift<Concat<Bytes>>()},
                       Function::kCastsToString);
  }
  registry.AddScalar("REPEAT", {Lift<Repeat<String>>(), Lift<Repeat<Bytes>>()});
  registry.AddScalar("LPAD", PadOverloads<true>());
  registry.AddScalar("RPAD", PadOverloads<false>());
  registry.AddScalar("REVERSE", {Lift<Reverse<String>>(), Lift<Reverse<Bytes>>()});
  registry.AddScalar("TRANSLATE", {Lift<Translate<String>>(), Lift<Translate<Bytes>>()},
                     Function::kRejectsCollation);
}

}  // namespace bqemu
