#include "bqemu/mock/profile.h"

#include <vector>

#include <absl/strings/str_format.h>

#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"
#include "bqemu/formats/row_reader.h"
#include "bqemu/metadata/ddl_text.h"
#include "bqemu/mock/scales.h"
#include "bqemu/mock/texts.h"
#include "bqemu/types/json_string.h"

namespace bqemu::mock {
namespace {

using enum TypeKind;

constexpr int64_t kMostChoices = 20;
constexpr int64_t kLeastRepeats = 3;

std::string Quoted(std::string_view text) {
  std::string quoted;
  AppendJsonString(quoted, text);
  return quoted;
}

bool IsPrivate(const std::string& name) {
  return IsPersonal(name) || Mentions(name, {"password", "secret", "token", "pin", "ssn", "card",
                                             "iban", "account", "note", "comment"});
}

// From the least number with as many digits as `least` to the greatest with as many as `most`.
std::string RangeOfLike(const Value& least, const Value& most) {
  const auto digits = [](const Value& x) {
    return std::clamp<size_t>((x.ToString() + ".").find_first_of(".e"), 1, 18);
  };
  return "range: [1" + std::string(digits(least) - 1, '0') + ", " +
         std::string(std::max(digits(least), digits(most)), '9') + "]";
}

class Profiler {
 public:
  explicit Profiler(Database& sample) : sample_(sample) {}

  // `from` is a query whose column v has the values.
  void Visit(const ColumnInfo& column, const std::string& path, std::string from) {
    std::vector<std::string> parts;
    const Type& type = column.type.is_array() ? column.type.element() : column.type;
    if (column.type.is_array()) {
      const std::vector<Value> lengths = Row("MIN(ARRAY_LENGTH(v)), MAX(ARRAY_LENGTH(v))", from);
      if (!lengths[0].is_null())
        parts.push_back(
            absl::StrFormat("length: [%d, %d]", lengths[0].as_int64(), lengths[1].as_int64()));
      from = "SELECT element AS v FROM (" + from + "), UNNEST(v) AS element";
    } else if (const Value share = Row("SAFE_DIVIDE(COUNTIF(v IS NULL), COUNT(*))", from)[0];
               !share.is_null() && share.as_float64() > 0 && !column.not_null) {
      parts.push_back(absl::StrFormat("nulls: %.4g", share.as_float64()));
    }
    from = "SELECT v FROM (" + from + ") WHERE v IS NOT NULL";
    if (type.SupportsOrdering() && type.kind() <= kTimestamp)
      DescribeValues(column, type, path == column.name, from, parts);
    if (!parts.empty()) yaml += "  " + Quoted(path) + ": {" + Join(parts, ", ") + "}\n";
    for (const ColumnInfo& field : column.fields)
      Visit(field, path + "." + field.name,
            "SELECT v." + IdentifierText(field.name) + " AS v FROM (" + from + ")");
  }

  std::string yaml;

 private:
  std::vector<Value> Row(const std::string& items, const std::string& from) {
    return Unwrap(sample_.Run("SELECT " + items + " FROM (" + from + ")")).row(0);
  }

  // Empty unless there are few values, which are neither rare nor free text.
  std::string Choices(const ColumnInfo& column, const Type& type, const std::string& from) {
    if (!type.is(kBool) && (IsPrivate(column.name) || Mentions(column.name, {"id"}))) return "";
    const Result counts = Unwrap(sample_.Run(
        absl::StrFormat("SELECT CAST(v AS STRING), COUNT(*), REGEXP_CONTAINS(CAST(v AS STRING), "
                        "r'^[\\w-]{1,20}$') FROM (%s) GROUP BY v ORDER BY v LIMIT %d",
                        from, kMostChoices + 1)));
    std::vector<std::string> choices;
    for (const std::vector<Value>& row : counts.rows()) {
      if ((row[1].as_int64() < kLeastRepeats && !type.is(kBool)) || !row[2].is_true()) return "";
      choices.push_back(Quoted(row[0].as_string()) + ": " + row[1].ToString());
    }
    return std::ssize(choices) > kMostChoices ? "" : "choices: {" + Join(choices, ", ") + "}";
  }

  void DescribeValues(const ColumnInfo& column, const Type& type, bool is_whole, std::string from,
                      std::vector<std::string>& parts) {
    if (type.is_number()) from += " AND v BETWEEN -1e18 AND 1e18";
    const std::vector<Value> row = Row("COUNT(*), COUNT(DISTINCT v), MIN(v), MAX(v)", from);
    if (row[0].as_int64() == 0) return;
    const bool is_key = is_whole && !column.type.is_array() && row[0] == row[1] &&
                        Mentions(column.name, {"id", "key", "uuid", "email"});
    const bool may_list = type.is(kBool) || type.is(kInt64) || type.is(kString);
    if (is_key && may_list) {
      parts.push_back(type.is(kInt64) ? "sequence: {start: " + row[2].ToString() + "}"
                                      : "unique: true");
    } else if (const std::string choices = may_list ? Choices(column, type, from) : "";
               !choices.empty()) {
      parts.push_back(choices);
    } else if (type.is_number() && IsPrivate(column.name)) {
      parts.push_back(RangeOfLike(row[2], row[3]));
    } else if (!type.is(kString) && !type.is(kBytes)) {
      parts.push_back("range: [" + Quoted(row[2].ToString()) + ", " + Quoted(row[3].ToString()) +
                      "]");
      if (type.is_number()) DescribeShape(from, parts);
    } else if (!IsPersonal(column.name) && !column.type.is_array()) {
      const std::vector<Value> lengths = Row("MIN(LENGTH(v)), MAX(LENGTH(v))", from);
      parts.push_back(
          absl::StrFormat("length: [%d, %d]", lengths[0].as_int64(), lengths[1].as_int64()));
    }
  }

  // Values that fill their range evenly have a mean at its middle, and a deviation of 0.29 of it.
  void DescribeShape(const std::string& from, std::vector<std::string>& parts) {
    const std::vector<Value> row = Row("AVG(x), STDDEV_POP(x), MIN(x), MAX(x) - MIN(x)",
                                       "SELECT CAST(v AS FLOAT64) AS x FROM (" + from + ")");
    const double mean = row[0].as_float64();
    const double width = row[3].as_float64();
    if (mean - row[2].as_float64() < 0.3 * width) {
      parts.push_back(absl::StrFormat("distribution: exponential, mean: %.10g", mean));
    } else if (row[1].as_float64() < 0.22 * width) {
      parts.push_back(absl::StrFormat("distribution: normal, mean: %.10g, stddev: %.6g", mean,
                                      row[1].as_float64()));
    }
  }

  Database& sample_;
};

}  // namespace

std::string DeriveRules(const Database& database, const Schema& schema, const std::string& path,
                        const ReadOptions& options) {
  Database sample = database.Fork({.project = "bqemu-sample", .dataset = "d"});
  const ObjectName table{{"bqemu-sample", "d"}, "t"};

  Unwrap(sample.loader().Load({{table}}, [&](ReadRequest request) {
    const Schema optional = SchemaOf(StructOf(schema).fields());
    request.schema = &optional;
    ReadOptions lenient = options;
    lenient.ignores_unknown = true;
    RowSet rows = ReadRows({Source::OfFile(path)}, lenient, request);
    if (rows.schema.empty()) FailAs(Reason::kInvalid, "%s has none of the table's columns", path);
    return rows;
  }));
  Profiler profiler(sample);
  for (const ColumnInfo& column : Unwrap(sample.metadata().GetTable(table)).schema)
    profiler.Visit(*FindColumn(schema, column.name), column.name,
                   "SELECT " + IdentifierText(column.name) + " AS v FROM d.t");
  const Value duplicates = Unwrap(sample.Run("SELECT 1 - SAFE_DIVIDE(COUNT(DISTINCT "
                                             "TO_JSON_STRING(_row)), COUNT(*)) FROM d.t AS _row"))
                               .at(0, 0);
  const bool has_duplicates = !duplicates.is_null() && duplicates.as_float64() > 0;
  return (has_duplicates ? absl::StrFormat("duplicates: %.6g\n", duplicates.as_float64()) : "") +
         "columns:\n" + profiler.yaml;
}

}  // namespace bqemu::mock
