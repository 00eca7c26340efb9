#include "bqemu/mock/rules.h"

#include <algorithm>
#include <array>

#include <absl/strings/str_split.h>

#include "bqemu/base/error.h"
#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/formats/value_reader.h"

namespace bqemu::mock {
namespace {

double ReadShare(const Document& written) {
  const double share = written.AsNumber();
  if (share < 0 || share > 1) written.Fail(written.key + " must be a share from 0 to 1");
  return share;
}

Value ReadTyped(const Document& written, const Type& type) {
  try {
    return ReadValue(written, type);
  } catch (const Error& error) {
    written.Fail(error.message());
  }
}

std::span<const Document> ReadPair(const Document& written) {
  if (written.AsList().size() != 2) written.Fail(written.key + " must be [least, greatest]");
  return written.items;
}

std::vector<std::pair<Value, double>> ReadChoices(const Document& written, const Type& type) {
  std::vector<std::pair<Value, double>> choices;
  const bool is_weighted = written.kind == Document::Kind::kMap;
  for (const Document& item : is_weighted ? written.AsMap() : written.AsList()) {
    const Document value =
        is_weighted ? Document{Document::Kind::kString, item.line, "", item.key, {}, item.file}
                    : item;
    const double weight = is_weighted ? item.AsNumber() : 1;
    if (value.kind == Document::Kind::kNull)
      item.Fail("a choice cannot be NULL; give a share with nulls");
    if (weight < 0) item.Fail("a weight cannot be negative");
    if (weight > 0) choices.emplace_back(ReadTyped(value, type), weight);
  }
  if (choices.empty()) written.Fail("there is nothing to choose from");
  return choices;
}

Distribution ReadDistribution(const Document& written) {
  constexpr std::array kNames = {"uniform", "normal", "exponential", "zipf"};
  const auto* found = std::ranges::find(kNames, written.AsText());
  if (found == kNames.end())
    written.Fail("the distribution must be uniform, normal, exponential or zipf");
  return static_cast<Distribution>(found - kNames.begin());
}

std::pair<int64_t, int64_t> ReadLength(const Document& written, const Type& type) {
  if (!type.is_array() && !type.is(TypeKind::kString) && !type.is(TypeKind::kBytes))
    written.Fail("only an ARRAY, a STRING or BYTES has a length");
  const std::span<const Document> bounds =
      written.kind == Document::Kind::kList ? ReadPair(written) : written.AsOneOrList();
  const auto least = static_cast<int64_t>(bounds.front().AsCount());
  const auto most = static_cast<int64_t>(bounds.back().AsCount());
  const int64_t allowed =
      std::min<int64_t>(type.modifiers().max_length.value_or(INT64_MAX), 1'000'000);
  if (least > most) written.Fail("the least length is above the greatest");
  if (most > allowed)
    written.Fail(absl::StrFormat("the length of this %s is at most %d", type.ToString(), allowed));
  return {least, most};
}

void CheckRule(const Rule& rule, const ColumnInfo& column, const Type& type) {
  const Document& written = rule.written;
  const std::array sources = {rule.range.has_value(), !rule.choices.empty(),
                              rule.sequence.has_value(), !rule.sql.empty()};
  if (std::ranges::count(sources, true) > 1)
    written.Fail("give only one of range, choices, sequence and sql");
  if (rule.nulls > 0 && column.not_null)
    written.Fail(column.name + " is NOT NULL, so it cannot have nulls");
  if (rule.nulls > 0 && column.type.is_array())
    written.Fail("an ARRAY is never NULL; let its length start at 0");
  const bool is_ordered =
      type.is_number() || (type.kind() >= TypeKind::kDate && type.kind() <= TypeKind::kTimestamp);
  const bool is_shaped = written.Has("distribution") || rule.mean || rule.stddev;
  if ((rule.range || is_shaped || (rule.sequence && !type.is(TypeKind::kString))) && !is_ordered)
    written.Fail("a range, a sequence or a distribution needs a number, a date or a time, not " +
                 type.ToString());
  if ((rule.mean || rule.stddev) && (!type.is_number() || rule.stddev.value_or(0) < 0))
    written.Fail("only numbers have a mean, and a stddev cannot be negative");
  if (is_shaped && (rule.unique || (rule.gives_values() && !rule.range)))
    written.Fail("a distribution goes with a range, and not with unique");
  if (rule.unique && (!rule.sql.empty() || column.type.is_array() || type.is_struct()))
    written.Fail("only a scalar column without sql can be made unique");
  if (rule.length && rule.gives_values() && !column.type.is_array())
    written.Fail("the values of this rule have their own length");
}

Rule ReadRule(const Document& written, const ColumnInfo& column) {
  written.AllowOnly({"range", "choices", "sequence", "sql", "distribution", "mean", "stddev",
                     "length", "nulls", "unique"});
  const Type& type = column.type.is_array() ? column.type.element() : column.type;
  Rule rule{.written = written, .sql = written.TextAt("sql"), .unique = written.BoolAt("unique")};
  if (const Document* range = written.Find("range")) {
    rule.range = {ReadTyped(ReadPair(*range)[0], type), ReadTyped(ReadPair(*range)[1], type)};
    if (rule.range->first.is_null() || rule.range->second.is_null())
      range->Fail("a bound cannot be NULL");
  }
  if (const Document* choices = written.Find("choices")) rule.choices = ReadChoices(*choices, type);
  if (written.Has("sequence")) rule.sequence = Rule::Sequence();
  if (const Document* sequence = written.Find("sequence")) {
    sequence->AllowOnly({"start", "step"});
    if (const Document* start = sequence->Find("start"))
      rule.sequence->start =
          ReadTyped(*start, type.is(TypeKind::kString) ? TypeKind::kInt64 : type);
    if (const Document* step = sequence->Find("step")) rule.sequence->step = step->AsNumber();
  }
  if (const Document* mean = written.Find("mean")) rule.mean = mean->AsNumber();
  if (const Document* stddev = written.Find("stddev")) rule.stddev = stddev->AsNumber();
  if (rule.mean || rule.stddev) rule.distribution = Distribution::kNormal;
  if (const Document* name = written.Find("distribution"))
    rule.distribution = ReadDistribution(*name);
  if (const Document* length = written.Find("length"))
    rule.length = ReadLength(*length, column.type);
  if (const Document* nulls = written.Find("nulls")) rule.nulls = ReadShare(*nulls);
  CheckRule(rule, column, type);
  return rule;
}

}  // namespace

void Rules::Add(const Document& written, const Schema& schema) {
  written.AllowOnly({"columns", "duplicates"});
  if (const Document* share = written.Find("duplicates"); share != nullptr && !duplicates) {
    duplicates = ReadShare(*share);
    if (*duplicates == 1) share->Fail("not all rows can be duplicates");
  }
  for (const Document& entry : written.MapAt("columns")) {
    const ColumnInfo* column = nullptr;
    std::string path;
    for (const std::string& name : std::vector<std::string>(absl::StrSplit(entry.key, '.'))) {
      const Schema& fields = column != nullptr ? column->fields : schema;
      column = FindColumn(fields, name);
      if (column == nullptr) {
        std::vector<std::string> names;
        for (const ColumnInfo& field : fields) names.push_back(field.name);
        entry.Fail("no such column: " + QuoteForMessage(entry.key) + DidYouMean(name, names));
      }
      path += (path.empty() ? "" : ".") + column->name;
    }
    const Rule& rule = columns.emplace(path, ReadRule(entry, *column)).first->second;
    if (!rule.sql.empty() && path != column->name)
      entry.Fail("sql must give a whole column, not one of its fields");
  }
}

const Rule& Rules::For(const std::string& path) const {
  static const Rule kNone;
  const auto found = columns.find(path);
  return found != columns.end() ? found->second : kNone;
}

}  // namespace bqemu::mock
