#include <array>

#include "bqemu/formats/schema_json.h"
#include "bqemu/server/resources.h"
#include "bqemu/server/table_rows.h"
#include "bqemu/types/time_text.h"

namespace bqemu::server {
namespace {

using enum ObjectKind;

const char* TypeName(ObjectKind kind) {
  constexpr std::array kNames = {"TABLE", "SNAPSHOT", "EXTERNAL", "VIEW", "MATERIALIZED_VIEW"};
  return kNames[static_cast<size_t>(kind) - static_cast<size_t>(kTable)];
}

void WriteLayout(const TableInfo& table, Json& json) {
  if (!table.clustering.empty()) json["clustering"]["fields"] = table.clustering;
  const std::optional<Partitioning>& partitioning = table.partitioning;
  if (partitioning && !partitioning->ranges) {
    json["timePartitioning"]["type"] = DatePartName(partitioning->unit);
    if (!partitioning->column.empty()) json["timePartitioning"]["field"] = partitioning->column;
    return;
  }
  json.erase("timePartitioning");
  if (!partitioning) return;
  const auto [start, end, step] = *partitioning->ranges;
  json["rangePartitioning"] = {{"field", partitioning->column},
                               {"range",
                                {{"start", std::to_string(start)},
                                 {"end", std::to_string(end)},
                                 {"interval", std::to_string(step)}}}};
}

void WriteKey(const KeyInfo& key, Json& constraints) {
  if (!key.referenced_table) {
    constraints["primaryKey"]["columns"] = key.columns;
    return;
  }
  Json foreign{{"name", key.name}, {"referencedTable", ReferenceJson(*key.referenced_table)}};
  for (size_t i = 0; i < key.columns.size(); ++i)
    foreign["columnReferences"].push_back(
        {{"referencingColumn", key.columns[i]}, {"referencedColumn", key.referenced_columns[i]}});
  constraints["foreignKeys"].push_back(std::move(foreign));
}

// As a list has it.
Json BriefJson(const TableInfo& table) {
  Json json{{"kind", "bigquery#table"},
            {"id", table.name.ToString()},
            {"tableReference", ReferenceJson(table.name)},
            {"type", TypeName(table.kind)},
            {"creationTime", Millis(table.created)}};
  WriteFields(table.options, TableFields(), json);
  WriteLayout(table, json);
  if (table.kind == kView) json["view"]["useLegacySql"] = false;
  return json;
}

Json FullJson(const Call& call, const TableInfo& table) {
  Json json = BriefJson(table);
  const absl::StatusOr<DatasetInfo> dataset = call.metadata().GetDataset(table.name.in);
  json.update({{"schema", SchemaJson(table.schema)},
               {"location", dataset.ok() ? dataset->location() : "US"},
               {"lastModifiedTime", Millis(table.modified)},
               {"numRows", std::to_string(table.row_count)},
               {"numBytes", std::to_string(table.logical_bytes)},
               {"numTotalLogicalBytes", std::to_string(table.logical_bytes)},
               {"numLongTermBytes", "0"}});
  if (table.partitioning) json["numPartitions"] = std::to_string(table.partition_count);
  if (!table.default_collation.empty()) json["defaultCollation"] = table.default_collation;
  if (!table.view_sql.empty())
    json[table.kind == kView ? "view" : "materializedView"]["query"] = table.view_sql;
  if (table.kind == kExternalTable)
    WriteFields(table.options, FileFields(), json["externalDataConfiguration"]);
  for (const KeyInfo& key : table.keys) WriteKey(key, json["tableConstraints"]);
  if (table.cloned_from) {
    const std::string kind = table.kind == kSnapshot ? "snapshot" : "clone";
    std::string moment;
    AppendText(moment, Datetime{table.cloned_at.micros}, 'T');
    json[kind + "Definition"] = {{"baseTableReference", ReferenceJson(*table.cloned_from)},
                                 {kind + "Time", moment + "Z"}};
  }
  return Tagged(std::move(json));
}

Response RespondWith(const Call& call, const ObjectName& name) {
  return Respond(FullJson(call, Unwrap(call.metadata().GetTable(name))));
}

std::vector<KeyInfo> ReadKeys(const Document& constraints, const std::string& project) {
  std::vector<KeyInfo> keys;
  if (const Document* primary = constraints.Find("primaryKey"))
    keys.push_back({.columns = primary->TextsAt("columns")});
  for (const Document& foreign : constraints.ListAt("foreignKeys")) {
    KeyInfo& key = keys.emplace_back(KeyInfo{
        foreign.TextAt("name"), {}, ReadReference(foreign.Get("referencedTable"), project)});
    for (const Document& pair : foreign.ListAt("columnReferences")) {
      key.columns.push_back(pair.Get("referencingColumn").AsText());
      key.referenced_columns.push_back(pair.Get("referencedColumn").AsText());
    }
  }
  return keys;
}

}  // namespace

void Patch(const Document& body, TableInfo& table) {
  ReadFields(body, TableFields(), table.options);
  ReadLayout(body, table);
  if (const Document* schema = body.Find("schema")) table.schema = ReadSchema(*schema);
  if (body.Has("defaultCollation")) table.default_collation = body.TextAt("defaultCollation");
  if (body.Has("tableConstraints")) table.keys.clear();
  if (const Document* constraints = body.Find("tableConstraints"))
    table.keys = ReadKeys(*constraints, table.name.in.project);
  for (const auto& [key, kind] :
       {std::pair("view", kView), {"materializedView", kMaterializedView}}) {
    const Document* view = body.Find(key);
    if (view == nullptr) continue;
    if (view->BoolAt("useLegacySql")) NotImplemented("legacy SQL");
    table.kind = kind;
    table.names_view_columns &= !view->Has("query");
    table.view_sql = view->TextAt("query", table.view_sql);
  }
  if (const Document* external = body.Find("externalDataConfiguration")) {
    table.kind = kExternalTable;
    ReadFields(*external, FileFields(), table.options);
    if (const Document* schema = external->Find("schema")) table.schema = ReadSchema(*schema);
  }
}

Response ListTables(const Call& call) {
  const std::vector<TableInfo> tables = Unwrap(call.metadata().ListTables(call.dataset()));
  return Respond(Page(
      call, "bigquery#tableList", "tables", tables.size(),
      [&](size_t i) { return tables[i].name.name; },
      [&](size_t i) { return BriefJson(tables[i]); }));
}

Response GetTable(const Call& call) {
  const ObjectName name = call.object();
  if (IsStored(name)) return RespondWith(call, name);
  const Result rows = RowsOf(*call.world, name);
  return Respond(FullJson(call, {.name = name,
                                 .schema = SchemaOf(rows.schema()),
                                 .row_count = static_cast<int64_t>(rows.row_count())}));
}

Response InsertTable(const Call& call) {
  const Document body = call.Body();
  TableInfo table{{call.dataset(), body.Get("tableReference").Get("tableId").AsText()}};
  Patch(body, table);
  Unwrap(call.metadata().Create(table));
  // One that has expired already is gone at once.
  const absl::StatusOr<TableInfo> created = call.metadata().GetTable(table.name);
  return Respond(FullJson(call, created.ok() ? *created : table));
}

Response UpdateTable(const Call& call) {
  const Document body = call.Body();
  const std::lock_guard lock(call.world->patching);
  TableInfo table = Unwrap(call.metadata().GetTable(call.object()));
  CheckTag(call, FullJson(call, table));
  if (call.request.method == "PUT") {
    ClearFields(TableFields(), table.options);
    table.clustering.clear();
    table.keys.clear();
  }
  Patch(body, table);
  Unwrap(call.metadata().Update(table));
  return RespondWith(call, table.name);
}

Response DeleteTable(const Call& call) {
  Unwrap(call.metadata().DropTable(call.object()));
  return {204};
}

}  // namespace bqemu::server
