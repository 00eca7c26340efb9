#include "bqemu/mock/scales.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/str_format.h>

#include "bqemu/base/text.h"
#include "bqemu/types/calendar.h"
#include "bqemu/types/numeric.h"

namespace bqemu::mock {
namespace {

using enum TypeKind;

constexpr int64_t kMostTicks = INT64_MAX / 4;
constexpr int64_t kSecondsPerDay = 86'400;
constexpr int kMostDecimals = 9;

int DecimalsOf(const Value& value) {
  const std::string text = value.ToString();
  if (text.contains("e-")) return kMostDecimals;
  const size_t point = text.find('.');
  return point == std::string::npos || text.contains('e')
             ? 0
             : static_cast<int>(text.size() - point - 1);
}

double Magnitude(const Value& value) { return std::abs(std::stod(value.ToString())); }

std::pair<double, double> PlausibleNumbers(const std::string& name, const ScaleHints& hints) {
  const int year = Split(DateOf(Datetime{hints.now.micros})).year;
  if (Mentions(name, {"id", "key"}))
    return {1, std::max<double>(1000, static_cast<double>(hints.rows) / 10)};
  if (Mentions(name, {"age"})) return {18, 90};
  if (Mentions(name, {"year"})) return {year - 30, year};
  if (Mentions(name, {"month"})) return {1, 12};
  if (Mentions(name, {"hour"})) return {0, 23};
  if (Mentions(name, {"quantity", "qty", "count", "items", "units"})) return {1, 20};
  if (Mentions(name, {"rating", "stars"})) return {1, 5};
  if (Mentions(name, {"lat", "latitude"})) return {-90, 90};
  if (Mentions(name, {"lon", "lng", "longitude"})) return {-180, 180};
  if (Mentions(name, {"rate", "ratio", "share", "probability", "discount"})) return {0, 1};
  if (Mentions(name, {"percent", "pct", "score", "weight"})) return {0, 100};
  if (Mentions(name, {"price", "amount", "total", "cost", "revenue", "fee"})) return {1, 500};
  return {0, 1000};
}

int ChooseDecimals(const Type& type, const Rule& rule) {
  if (type.is(kInt64)) return 0;
  int decimals = type.is(kFloat64) ? 4 : 2;
  if (rule.sequence)
    decimals = std::max(DecimalsOf(Value(rule.sequence->step)),
                        DecimalsOf(rule.sequence->start.value_or(Value(1))));
  if (rule.range) {
    decimals = std::max({decimals, DecimalsOf(rule.range->first), DecimalsOf(rule.range->second)});
    const double largest =
        std::max({Magnitude(rule.range->first), Magnitude(rule.range->second), 1.0});
    decimals = std::clamp(15 - static_cast<int>(std::log10(largest)), 0, decimals);
  }
  return std::min(decimals, type.modifiers().precision
                                ? std::min(type.modifiers().scale, kMostDecimals)
                                : kMostDecimals);
}

void SpanNumbers(Scale& scale, const std::string& name, const Rule& rule, const ScaleHints& hints) {
  auto [least, most] = PlausibleNumbers(name, hints);
  if (rule.mean) {
    const bool is_normal = rule.distribution == Distribution::kNormal;
    const double spread = 6 * rule.stddev.value_or(std::abs(*rule.mean) / 4);
    std::tie(least, most) = is_normal ? std::pair(*rule.mean - spread, *rule.mean + spread)
                                      : std::pair(0.0, 30 * std::abs(*rule.mean));
  }
  const auto ticks = [&](double x) {
    return static_cast<int64_t>(std::clamp(x * scale.ticks_per_unit(), -1e18, 1e18));
  };
  scale.least = ticks(least);
  scale.most = ticks(most);
  if (hints.is_unique) scale.most = std::max(scale.most, scale.least + hints.rows - 1);
  if (const std::optional<int>& precision = scale.type.modifiers().precision) {
    const int digits = std::min(*precision - scale.type.modifiers().scale + scale.decimals, 18);
    const auto widest = static_cast<int64_t>(PowerOfTen(digits) - 1);
    scale.least = std::abs(scale.least) > widest ? (scale.least < 0 ? -widest : 0) : scale.least;
    scale.most = std::min(scale.most, widest);
  }
}

// In seconds: about thirty partitions, none of which has expired.
int64_t PartitionedSpan(const TableInfo& table) {
  const DatePart unit = table.partitioning->unit;
  const int64_t span = unit == DatePart::kHour ? 29 * 3600
                                               : (unit == DatePart::kDay     ? 29
                                                  : unit == DatePart::kMonth ? 365
                                                                             : 5 * 365) *
                                                     kSecondsPerDay;
  const Value* days = FindOption(table.options, "partition_expiration_days");
  const double kept =
      days == nullptr
          ? 1e9
          : (days->as_float64() - (unit == DatePart::kHour ? 0.05 : 1)) * kSecondsPerDay;
  return static_cast<int64_t>(std::clamp(kept, 0.0, static_cast<double>(span)));
}

void SpanTimes(Scale& scale, const std::string& name, const ScaleHints& hints) {
  // The clock is rounded, so that one seed gives the same rows all day.
  const bool is_hourly =
      hints.partitioned != nullptr && hints.partitioned->partitioning->unit == DatePart::kHour;
  int64_t last = hints.now.micros / kMicrosPerSecond;
  last -= FloorMod(last, is_hourly ? 3600 : kSecondsPerDay);
  int64_t span =
      hints.partitioned != nullptr ? PartitionedSpan(*hints.partitioned) : 365 * kSecondsPerDay;
  if (hints.partitioned == nullptr &&
      Mentions(name, {"birth", "born", "dob", "birthday", "birthdate"})) {
    last -= kSecondsPerDay * 365 * 18;
    span = kSecondsPerDay * 365 * 62;
  }
  const int64_t tick = scale.type.is(kDate) ? kSecondsPerDay : 1;
  scale.most = FloorDiv(last, tick);
  scale.least = scale.most - std::max(span / tick, hints.is_unique ? hints.rows - 1 : 0);
  scale.least = std::max(scale.least, kMinDate.days * (kSecondsPerDay / tick));
}

}  // namespace

bool Mentions(const std::string& name, std::initializer_list<std::string_view> words) {
  std::string word;
  for (size_t i = 0; i <= name.size(); ++i) {
    const char c = name[i];
    const bool is_letter = AsciiLower(c) != AsciiUpper(c);
    if (!is_letter || (i > 0 && c != AsciiLower(c) && name[i - 1] == AsciiLower(name[i - 1]))) {
      if (std::ranges::contains(words, word)) return true;
      word.clear();
    }
    if (is_letter) word += AsciiLower(c);
  }
  return false;
}

double Scale::ticks_per_unit() const { return std::pow(10.0, decimals); }

int64_t Scale::TicksOf(const Value& value, const Rule& rule) const {
  if (!type.is_number())
    return type.is(kDate) ? value.as_int64() : FloorDiv(value.as_int64(), kMicrosPerSecond);
  const std::optional<BigNumeric> number = ParseBigNumeric(value.ToString());
  const auto scaled =
      number ? Multiply(*number, ToBigNumeric(static_cast<int64_t>(PowerOfTen(decimals)))) : number;
  const int64_t ticks = (scaled ? ToInt64(*scaled) : std::nullopt).value_or(INT64_MAX);
  if (ticks > kMostTicks || ticks < -kMostTicks)
    rule.written.Fail(value.ToString() + " is too large to draw from; the limit is about 2e18");
  return ticks;
}

std::string Scale::ValueSql(const std::string& ticks) const {
  const std::string moment = "TIMESTAMP_SECONDS(" + ticks + ")";
  switch (type.kind()) {
    case kInt64:
      return ticks;
    case kFloat64:
      return absl::StrFormat("(%s / 1e%d)", ticks, decimals);
    case kDate:
      return "DATE_FROM_UNIX_DATE(" + ticks + ")";
    case kTimestamp:
      return moment;
    case kTime:
    case kDatetime:
      return absl::StrFormat("%s(%s, 'UTC')", KindName(type.kind()), moment);
    default:
      return absl::StrFormat("(%s * %s '1e-%d')", ticks, KindName(type.kind()), decimals);
  }
}

Scale ChooseScale(const Type& type, const std::string& name, const Rule& rule,
                  const ScaleHints& hints) {
  Scale scale{type, type.is_number() ? ChooseDecimals(type, rule) : 0, 0, kSecondsPerDay - 1};
  if (rule.range) {
    scale.least = scale.TicksOf(rule.range->first, rule);
    scale.most = scale.TicksOf(rule.range->second, rule);
    if (scale.least > scale.most) rule.written.Fail("the range ends before it starts");
    if (type.modifiers().precision &&
        std::max(DecimalsOf(rule.range->first), DecimalsOf(rule.range->second)) >
            type.modifiers().scale)
      rule.written.Fail("the range has more decimals than a " + type.ToString());
    if (const double mean = rule.mean.value_or(0) * scale.ticks_per_unit();
        rule.mean &&
        (mean < static_cast<double>(scale.least - 1) || mean > static_cast<double>(scale.most + 1)))
      rule.written.Fail("the mean is outside the range");
  } else if (const TableInfo* table = hints.partitioned;
             table != nullptr && table->partitioning->ranges) {
    const auto [start, end, step] = *table->partitioning->ranges;
    // One statement may write only so many partitions.
    scale.least = static_cast<int64_t>(std::max<Int128>(start, Int128{end} - Int128{step} * 1000));
    scale.most = end - 1;
    scale.least = static_cast<int64_t>(std::max<Int128>(scale.least, Int128{end} - kMostTicks));
    if (hints.is_unique) scale.most = std::max(scale.most, scale.least + hints.rows - 1);
  } else if (type.is_number()) {
    SpanNumbers(scale, name, rule, hints);
  } else if (!type.is(kTime)) {
    SpanTimes(scale, name, hints);
  }
  return scale;
}

}  // namespace bqemu::mock
