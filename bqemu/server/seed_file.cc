#include "bqemu/server/seed_file.h"

#include "bqemu/formats/row_reader.h"
#include "bqemu/formats/schema_json.h"
#include "bqemu/server/option_fields.h"

namespace bqemu::server {
namespace {

void RejectAny(const Document& owner, std::string_view key) {
  if (!owner.ListAt(key).empty())
    owner.Get(key).Fail(absl::StrFormat("bqemu does not support %s in this file yet", key));
}

void LoadTable(Database& database, const DatasetName& dataset, const Document& table) {
  table.AllowOnly({"id", "columns", "data", "metadata"});
  Destination destination{
      {.name = {dataset, table.Get("id").AsText()}, .schema = ReadSchema(table.Get("columns"))}};
  if (const Document* metadata = table.Find("metadata")) {
    ReadLayout(*metadata, destination.table);
    ReadFields(*metadata, TableFields(), destination.table.options);
  }
  Unwrap(database.loader().Load(destination, [&](const ReadRequest& request) {
    if (table.ListAt("data").empty()) return RowSet();
    return ReadRows({table.Get("data").ToJson()},
                    {.format = FileFormat::kJson, .has_json_in_strings = true}, request);
  }));
}

}  // namespace

void LoadSeedFile(Database& database, const std::string& path) {
  const Source source = Source::OfFile(path).Decoded("");
  const Document file = FormatOfName(path) == FileFormat::kJson ? Document::ParseJson(source)
                                                                : Document::ParseYaml(source);
  file.AllowOnly({"projects"});
  for (const Document& project : file.ListAt("projects")) {
    project.AllowOnly({"id", "datasets", "jobs"});
    RejectAny(project, "jobs");
    for (const Document& dataset : project.ListAt("datasets")) {
      dataset.AllowOnly({"id", "tables", "models", "routines"});
      RejectAny(dataset, "models");
      RejectAny(dataset, "routines");
      const DatasetName name{project.Get("id").AsText(), dataset.Get("id").AsText()};
      if (!database.metadata().GetDataset(name).ok())
        Unwrap(database.metadata().Create(DatasetInfo{name}));
      for (const Document& table : dataset.ListAt("tables")) LoadTable(database, name, table);
    }
  }
}

}  // namespace bqemu::server
