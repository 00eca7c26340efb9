#include <algorithm>
#include <map>
#include <set>

#include <absl/strings/str_split.h>

#include "bqemu/base/text.h"
#include "bqemu/formats/conform.h"
#include "bqemu/formats/row_reader.h"
#include "bqemu/server/table_rows.h"
#include "bqemu/types/json_string.h"

// tabledata.list and tabledata.insertAll.

namespace bqemu::server {
namespace {

// In the table's order. `paths` are in lower case, and each that is found is taken out.
Schema Select(const Schema& schema, const std::string& prefix, std::set<std::string>& paths) {
  Schema selected;
  for (ColumnInfo column : schema) {
    const std::string path = prefix + AsciiLower(column.name);
    const Schema fields = Select(column.fields, path + ".", paths);
    if (paths.erase(path) == 0) {
      if (fields.empty()) continue;
      column.type = column.type.is_array() ? Type::Array(StructOf(fields)) : StructOf(fields);
    }
    selected.push_back(std::move(column));
  }
  return selected;
}

Destination DestinationOf(const Call& call, const Document& body) {
  Destination destination{.table = {call.object()}, .may_create = false};
  const std::string suffix = body.TextAt("templateSuffix");
  if (suffix.empty()) return destination;
  TableInfo table = Unwrap(call.metadata().GetTable(call.object()));
  table.name.name += suffix;
  const absl::Status created = call.metadata().Create(table);
  if (!absl::IsAlreadyExists(created)) Unwrap(created);
  destination.table.name = table.name;
  return destination;
}

// The rows of one call, each as a line of JSON.
class StreamedRows {
 public:
  StreamedRows(const Document& body, const Schema& schema)
      : schema_(schema),
        options_{.format = FileFormat::kJson,
                 .ignores_unknown = body.BoolAt("ignoreUnknownValues"),
                 .has_json_in_strings = true,
                 .as_bigquery = true} {
    for (const Document& row : body.ListAt("rows")) {
      const Document* values = row.Find("json");
      std::string& line = lines_.emplace_back(values != nullptr ? values->ToJson().bytes : "{}");
      std::ranges::replace(line, '\n', ' ');
      std::vector<bool> lacks;
      for (const ColumnInfo& column : schema) {
        if (column.default_sql.empty()) continue;
        lacks.push_back(std::ranges::none_of(row.MapAt("json"), [&](const Document& item) {
          return EqualsIgnoreCase(item.key, column.name);
        }));
      }
      groups_[lacks].push_back(lines_.size() - 1);
    }
  }

  size_t size() const { return lines_.size(); }

  // Those that are sound, in groups that leave the same columns to their defaults.
  std::vector<RowSet> Read(std::map<size_t, std::string>& faults) const {
    std::vector<RowSet> sets;
    for (auto [lacks, rows] : groups_) {
      absl::StatusOr<RowSet> read = Read(rows);
      if (!read.ok()) {
        std::erase_if(rows, [&](size_t row) {
          const std::string message(Read({row}).status().message());
          if (!message.empty())
            faults[row] = message.substr(message.find_first_of(",:", message.find("line")) + 2);
          return !message.empty();
        });
        read = Read(rows);
      }
      sets.push_back(Unwrap(std::move(read)));
    }
    return sets;
  }

 private:
  absl::StatusOr<RowSet> Read(const std::vector<size_t>& rows) const {
    const std::string text = Join(rows, "\n", [&](size_t row) { return lines_[row]; });
    return Guarded([&] { return ReadRows({{"rows", text}}, options_, {&schema_}); });
  }

  const Schema& schema_;
  ReadOptions options_;
  std::vector<std::string> lines_;
  std::map<std::vector<bool>, std::vector<size_t>> groups_;
};

std::string InsertErrorJson(size_t index, const char* reason, std::string_view message) {
  constexpr std::string_view kColumn = "column \"";
  std::string json = absl::StrFormat(
      R"({"index":%d,"errors":[{"reason":"%s","debugInfo":"","message":)", index, reason);
  AppendJsonString(json, message);
  // The first thing that it quotes is the column.
  const size_t name = message.starts_with(kColumn) ? kColumn.size() : message.find('"') + 1;
  AppendJsonString(json += R"(,"location":)",
                   name == 0 ? "" : message.substr(name, message.find('"', name) - name));
  return json + "}]}";
}

}  // namespace

Response ListRows(const Call& call) {
  const Result result = RowsOf(*call.world, call.object());
  Response response{.body = R"({"kind":"bigquery#tableDataList"})"};
  std::set<std::string> paths =
      absl::StrSplit(AsciiLower(call.Parameter("selectedFields")), ',', absl::SkipEmpty());
  const bool wants_all = paths.empty();
  const Schema selected = Select(SchemaOf(result.schema()), "", paths);
  if (!paths.empty())
    FailAs(Reason::kInvalid, "Selected field %s is not in the table",
           QuoteForMessage(*paths.begin()));
  AddPage(response.body,
          wants_all ? *result.row_set()
                    : ConformRows(*result.row_set(), selected, {.ignores_unknown = true}),
          PageRequest::OfQuery(call));
  return response;
}

Response InsertAll(const Call& call) {
  const Document body = call.Body();
  const Destination destination = DestinationOf(call, body);
  const Schema schema = Unwrap(call.metadata().GetTable(destination.table.name)).schema;
  const StreamedRows rows(body, schema);
  if (rows.size() == 0) FailAs(Reason::kInvalid, "No rows present in the request.");
  std::map<size_t, std::string> faults;
  const std::vector<RowSet> sets = rows.Read(faults);
  const bool is_stopped = !faults.empty() && !body.BoolAt("skipInvalidRows");
  for (const RowSet& set : is_stopped ? std::span<const RowSet>() : sets)
    Unwrap(
        call.world->database->loader().Load(destination, [&](const ReadRequest&) { return set; }));

  std::vector<std::string> errors;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (faults.contains(i)) {
      errors.push_back(InsertErrorJson(i, "invalid", faults[i]));
    } else if (is_stopped) {
      errors.push_back(InsertErrorJson(i, "stopped", ""));
    }
  }
  return {.body = R"({"kind":"bigquery#tableDataInsertAllResponse")" +
                  (errors.empty() ? "" : R"(,"insertErrors":[)" + Join(errors, ",") + "]") + "}"};
}

}  // namespace bqemu::server
