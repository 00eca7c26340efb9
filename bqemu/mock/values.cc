#include "bqemu/mock/values.h"

#include <algorithm>
#include <cmath>

#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"
#include "bqemu/mock/scales.h"
#include "bqemu/mock/texts.h"
#include "bqemu/types/calendar.h"
#include "bqemu/types/numeric.h"

namespace bqemu::mock {
namespace {

using enum TypeKind;

std::string FloatSql(double x) { return "(" + Value(x).ToSql() + ")"; }

bool HasScale(const Type& type) {
  return type.is_number() || (type.kind() >= kDate && type.kind() <= kTimestamp);
}

Scale ScaleOf(const Setting& setting, const Type& type, const std::string& path, const Rule& rule,
              bool is_unique) {
  const std::optional<Partitioning>& partitioning = setting.table.partitioning;
  return ChooseScale(
      type, path.substr(path.rfind('.') + 1), rule,
      {setting.distinct_rows, setting.now,
       partitioning && partitioning->column == path ? &setting.table : nullptr, is_unique});
}

std::string DrawTicks(const Scale& scale, const Rule& rule, Draws& draws) {
  if (rule.distribution == Distribution::kUniform) return draws.Between(scale.least, scale.most);
  const auto size = static_cast<double>(scale.size());
  const auto mean = [&](double otherwise) {
    return FloatSql(rule.mean
                        ? *rule.mean * scale.ticks_per_unit() - static_cast<double>(scale.least)
                        : otherwise);
  };
  const std::string tail = "-LN(1 - " + draws.Fraction() + ")";
  const std::string offset =
      rule.distribution == Distribution::kNormal
          ? absl::StrFormat("%s + %s * SQRT(2 * %s) * COS(6.283185307179586 * %s)",
                            mean((size - 1) / 2),
                            FloatSql(rule.stddev ? *rule.stddev * scale.ticks_per_unit()
                                                 : size / (rule.mean && !rule.range ? 12 : 6)),
                            tail, draws.Fraction())
      : rule.distribution == Distribution::kExponential
          ? mean(size / 8) + " * " + tail
          : absl::StrFormat("FLOOR(POW(%s, %s)) - 1", FloatSql(size + 1), draws.Fraction());
  return absl::StrFormat("(%d + LEAST(CAST(LEAST(GREATEST(%s, 0), 4e18) AS INT64), %d))",
                         scale.least, offset, scale.size() - 1);
}

std::string ChoiceSql(const Rule& rule, const std::string& number) {
  return "[" + Join(rule.choices, ", ", [](const auto& choice) { return choice.first.ToSql(); }) +
         "][OFFSET(" + number + ")]";
}

std::string DrawChoice(const Rule& rule, Draws& draws) {
  double total = 0;
  std::vector<std::string> starts;
  for (const auto& [value, weight] : rule.choices)
    starts.push_back(FloatSql(std::exchange(total, total + weight)));
  return ChoiceSql(rule, absl::StrFormat("RANGE_BUCKET(%s * %s, [%s]) - 1", draws.Fraction(),
                                         FloatSql(total), Join(starts, ", ")));
}

std::string TextAs(const Type& type, const std::string& text) {
  return type.is(kBytes) ? "CAST(" + text + " AS BYTES)" : text;
}

// Fails if the type has no room for the whole sequence.
Domain SequenceOf(const Setting& setting, const Type& type, const std::string& path,
                  const Rule& rule) {
  const Scale scale = ScaleOf(setting, type.is(kString) ? kInt64 : type, path, rule, false);
  const Rule::Sequence sequence = rule.sequence.value_or(Rule::Sequence());
  const int64_t start = sequence.start           ? scale.TicksOf(*sequence.start, rule)
                        : scale.type.is_number() ? scale.TicksOf(Value(1), rule)
                                                 : scale.least;
  const double exact_step = sequence.step * scale.ticks_per_unit();
  const int64_t step = std::llround(std::clamp(exact_step, -1e18, 1e18));
  if (step == 0 || std::abs(exact_step - static_cast<double>(step)) > 1e-6)
    rule.written.Fail("the step does not suit a " + type.ToString());
  const Int128 last = start + Int128{step} * std::max<int64_t>(setting.distinct_rows - 1, 0);
  const TypeModifiers& limits = type.modifiers();
  const int64_t digits =
      std::min<int64_t>(limits.precision ? *limits.precision - limits.scale + scale.decimals
                                         : limits.max_length.value_or(18),
                        18);
  const int64_t per_day = type.is(kDate) ? 1 : kMicrosPerDay / kMicrosPerSecond;
  const bool fits =
      scale.type.is_number() ? std::max(last, -last) < PowerOfTen(static_cast<int>(digits))
      : type.is(kTime)
          ? last >= 0 && last < per_day
          : last >= Int128{kMinDate.days} * per_day && last < Int128{kMaxDate.days + 1} * per_day;
  if (!fits)
    rule.written.Fail(absl::StrFormat("%d steps of this sequence do not fit in a %s",
                                      setting.distinct_rows, type.ToString()));
  return {setting.distinct_rows,
          [=](const std::string& number) {
            const std::string value =
                scale.ValueSql(absl::StrFormat("(%d + %s * %d)", start, number, step));
            return type.is(kString) ? "CAST(" + value + " AS STRING)" : value;
          },
          true};
}

std::string DrawText(const Type& type, const std::string& name, const Rule& rule, bool is_element,
                     Draws& draws) {
  if (rule.length && !is_element) {
    const auto [least, most] = *rule.length;
    return TextAs(type, TextOfLength(draws.Between(least, most), most, draws));
  }
  const std::string text = type.is(kBytes)
                               ? "MD5(CAST(" + draws.Below(int64_t{1} << 40) + " AS STRING))"
                               : PlausibleText(name, draws);
  const std::optional<int64_t>& longest = type.modifiers().max_length;
  return longest ? absl::StrFormat("LEFT(%s, %d)", text, *longest) : text;
}

class ValueDrawer {
 public:
  explicit ValueDrawer(const Setting& setting) : setting_(setting) {}

  std::string Draw(const ColumnInfo& column, const std::string& path,
                   const std::string& bits) const {
    const Rule& rule = setting_.rules.For(path);
    Draws draws(setting_.seed, path, bits);
    if (!column.type.is_array())
      return WithNulls(rule, DrawOne(column, column.type, path, draws), draws);
    const auto [least, most] = rule.length.value_or(std::pair(0, 3));
    const std::string position = absl::StrFormat("_i%d", std::ranges::count(path, '.'));
    Draws element(setting_.seed, path + "[]", draws.ElementBits(position));
    return absl::StrFormat("ARRAY(SELECT %s FROM UNNEST(GENERATE_ARRAY(1, %s)) AS %s ORDER BY %s)",
                           DrawOne(column, column.type.element(), path, element),
                           draws.Between(least, most), position, position);
  }

 private:
  std::string DrawOne(const ColumnInfo& column, const Type& type, const std::string& path,
                      Draws& draws) const {
    const Rule& rule = setting_.rules.For(path);
    if (rule.unique) rule.written.Fail("only a whole column can be made unique");
    if (!rule.choices.empty()) return DrawChoice(rule, draws);
    if (rule.sequence) return SequenceOf(setting_, type, path, rule).value_sql("_row");
    if (HasScale(type)) {
      const Scale scale = ScaleOf(setting_, type, path, rule, false);
      return scale.ValueSql(DrawTicks(scale, rule, draws));
    }
    switch (type.kind()) {
      case kBool:
        return "(" + draws.Fraction() + " < 0.5)";
      case kInterval:
        return "MAKE_INTERVAL(minute => " + draws.Between(1, 10'000) + ")";
      case kJson:
        return absl::StrFormat("JSON_OBJECT('id', %s, 'tag', %s)", draws.Between(1, 1000),
                               PlausibleText("tag", draws));
      case kRange: {
        const Scale scale = ScaleOf(setting_, type.element(), path, {}, false);
        const std::string start = draws.Between(scale.least, scale.most);
        return absl::StrFormat("RANGE(%s, %s)", scale.ValueSql(start),
                               scale.ValueSql(start + " + " + draws.Between(1, scale.size() / 12)));
      }
      case kStruct:
        return "STRUCT(" +
               Join(column.fields, ", ",
                    [&](const ColumnInfo& field) {
                      return Draw(field, path + "." + field.name, draws.bits()) + " AS " +
                             IdentifierText(field.name);
                    }) +
               ")";
      default:
        return DrawText(type, column.name, rule, column.type.is_array(), draws);
    }
  }

  const Setting& setting_;
};

Domain TextDomain(const Setting& setting, const ColumnInfo& column, const Rule& rule) {
  constexpr int64_t kLongestNumbered = 40;
  constexpr int64_t kLongestCode = 11;
  const Type type = column.type;
  const int64_t longest =
      rule.length ? rule.length->second : type.modifiers().max_length.value_or(kLongestNumbered);
  if (!rule.length && longest >= kLongestNumbered) {
    return {setting.distinct_rows,
            [type, name = column.name](const std::string& number) {
              return TextAs(type, NumberedText(name, number + " + 1"));
            },
            true};
  }
  const int64_t width = std::min(longest, kLongestCode);
  int64_t size = 1;
  for (int64_t i = 0; i < width; ++i) size *= 36;
  const int64_t padded = std::max(width, rule.length ? rule.length->first : 0);
  return {size, [=](const std::string& number) {
            return TextAs(type, width == 0 ? "''"
                                           : absl::StrFormat("LPAD(%s, %d, '0')",
                                                             CodeText(number, width), padded));
          }};
}

}  // namespace

std::string WithNulls(const Rule& rule, std::string value, Draws& draws) {
  if (rule.nulls == 0) return value;
  return absl::StrFormat("IF(%s < %s, NULL, %s)", draws.Fraction(), FloatSql(rule.nulls), value);
}

std::string RandomValueSql(const Setting& setting, const ColumnInfo& column) {
  return ValueDrawer(setting).Draw(column, column.name, "_a");
}

Domain DomainOf(const Setting& setting, const ColumnInfo& column) {
  const Rule& rule = setting.rules.For(column.name);
  const Type& type = column.type;
  if (!rule.choices.empty()) {
    Rule distinct;
    for (const auto& choice : rule.choices) {
      if (!std::ranges::contains(distinct.choices, choice.first, &std::pair<Value, double>::first))
        distinct.choices.push_back(choice);
    }
    return {std::ssize(distinct.choices),
            [distinct](const std::string& number) { return ChoiceSql(distinct, number); }};
  }
  if (rule.sequence) return SequenceOf(setting, type, column.name, rule);
  if (type.is(kBool)) return {2, [](const std::string& number) { return "(" + number + " = 1)"; }};
  if (type.is(kString) || type.is(kBytes)) return TextDomain(setting, column, rule);
  if (!HasScale(type))
    return {1, [&](const std::string&) { return RandomValueSql(setting, column); }};
  const Scale scale = ScaleOf(setting, type, column.name, rule, true);
  const bool is_partitioning =
      setting.table.partitioning && setting.table.partitioning->column == column.name;
  return {scale.size(),
          [scale](const std::string& number) {
            return scale.ValueSql(absl::StrFormat("(%d + %s)", scale.least, number));
          },
          type.is(kInt64) && !rule.range && !is_partitioning};
}

}  // namespace bqemu::mock
