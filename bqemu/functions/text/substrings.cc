#include <unicode/uchar.h>

#include "bqemu/functions/lift.h"
#include "bqemu/functions/text/families.h"
#include "bqemu/functions/text/slice.h"
#include "bqemu/functions/text/units.h"

// Measures text and takes parts of it.

namespace bqemu {
namespace {

template <typename Text>
int64_t Length(Text text) {
  return CountUnits<Text>(text);
}

template <typename Text>
int64_t ByteLength(Text text) {
  return text.size();
}

template <typename Text>
Slice<Text> SubstrFrom(Text text, int64_t position) {
  if (position < 0) return {LastUnits<Text>(text, -static_cast<uint64_t>(position))};
  return {text.substr(FirstUnits<Text>(text, std::max<int64_t>(position, 1) - 1).size())};
}

template <typename Text>
RowResult<Slice<Text>> Substr(Call& call, Text text, int64_t position, int64_t length) {
  if (length < 0) return call.Fail("Third argument in SUBSTR() cannot be negative");
  return Slice<Text>{FirstUnits<Text>(SubstrFrom(text, position).text, length)};
}

enum Side : uint8_t { kLeft = 1, kRight = 2, kBoth = kLeft | kRight };

// LEFT and RIGHT.
template <typename Text, Side kSide>
RowResult<Slice<Text>> End(Call& call, Text text, int64_t length) {
  if (length < 0) {
    return call.Fail("Second argument in %s() cannot be negative",
                     kSide == kLeft ? "LEFT" : "RIGHT");
  }
  return Slice<Text>{kSide == kLeft ? FirstUnits<Text>(text, length)
                                    : LastUnits<Text>(text, length)};
}

template <typename Text, typename Predicate>
Slice<Text> TrimUnits(std::string_view text, Side side, Predicate is_trimmed) {
  while ((side & kLeft) != 0 && !text.empty()) {
    Pace(text.size());
    const size_t size = UnitSize<Text>(text.front());
    if (!is_trimmed(text.substr(0, size))) break;
    text.remove_prefix(size);
  }
  while ((side & kRight) != 0 && !text.empty()) {
    Pace(text.size());
    const std::string_view unit = LastUnits<Text>(text, 1);
    if (!is_trimmed(unit)) break;
    text.remove_suffix(unit.size());
  }
  return {text};
}

template <Side kSide>
Slice<String> TrimSpace(String text) {
  return TrimUnits<String>(text, kSide, [](std::string_view unit) {
    if (unit.size() == 1) return unit[0] == ' ' || (unit[0] >= '\t' && unit[0] <= '\r');
    size_t offset = 0;
    return u_isUWhiteSpace(NextCodePoint(unit, offset)) != 0;
  });
}

template <typename Text, Side kSide>
Slice<Text> TrimSet(Text text, Text set) {
  return TrimUnits<Text>(text, kSide, [set](std::string_view unit) {
    if (set.size() >= kLongTextBytes) CheckInterruption();
    return set.find(unit) != kNotFound;
  });
}

template <Side kSide>
std::vector<Overload> TrimOverloads() {
  return {Lift<TrimSpace<kSide>>(), Lift<TrimSet<String, kSide>>(), Lift<TrimSet<Bytes, kSide>>()};
}

}  // namespace

void RegisterSubstringFunctions(FunctionRegistry& registry) {
  registry.AddScalar("LENGTH", {Lift<Length<String>>(), Lift<ByteLength<Bytes>>()});
  registry.AddScalar("CHAR_LENGTH", {Lift<Length<String>>()});
  registry.AddAlias("CHARACTER_LENGTH", "CHAR_LENGTH");
  registry.AddScalar("BYTE_LENGTH", {Lift<ByteLength<String>>(), Lift<ByteLength<Bytes>>()});
  registry.AddAlias("OCTET_LENGTH", "BYTE_LENGTH");
  registry.AddScalar("SUBSTR", {Lift<SubstrFrom<String>>(), Lift<Substr<String>>(),
                                Lift<SubstrFrom<Bytes>>(), Lift<Substr<Bytes>>()});
  registry.AddAlias("SUBSTRING", "SUBSTR");
  registry.AddScalar("LEFT", {Lift<End<String, kLeft>>(), Lift<End<Bytes, kLeft>>()});
  registry.AddScalar("RIGHT", {Lift<End<String, kRight>>(), Lift<End<Bytes, kRight>>()});
  registry.AddScalar("TRIM", TrimOverloads<kBoth>());
  registry.AddScalar("LTRIM", TrimOverloads<kLeft>());
  registry.AddScalar("RTRIM", TrimOverloads<kRight>());
}

}  // namespace bqemu
