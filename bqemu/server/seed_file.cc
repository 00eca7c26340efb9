#include "bqemu/server/seed_file.h"

#include "bqemu/formats/row_reader.h"
#include "bqemu/formats/schema_json.h"
#include "bqemu/server/resources.h"

namespace bqemu::server {
namespace {

void LoadTable(Database& database, const DatasetName& dataset, const Document& table) {
  table.AllowOnly({"id", "columns", "data", "metadata"});
  Destination destination{{.name = {dataset, table.Get("id").AsText()}}};
  if (const Document* metadata = table.Find("metadata")) Patch(*metadata, destination.table);
  if (const Document* columns = table.Find("columns"))
    destination.table.schema = ReadSchema(*columns);
  if (destination.table.kind != ObjectKind::kTable) {
    if (!table.ListAt("data").empty()) table.Get("data").Fail("only a plain table has data");
    return Unwrap(database.metadata().Create(destination.table));
  }
  Unwrap(database.loader().Load(destination, [&](const ReadRequest& request) {
    if (table.ListAt("data").empty()) return RowSet();
    return ReadRows({table.Get("data").ToJson()},
                    {.format = FileFormat::kJson, .has_json_in_strings = true}, request);
  }));
}

// Without its metadata there is nothing to define.
void LoadRoutine(Database& database, const DatasetName& dataset, const Document& written) {
  written.AllowOnly({"id", "metadata"});
  const Document* metadata = written.Find("metadata");
  if (metadata == nullptr) return;
  RoutineInfo routine{{dataset, written.Get("id").AsText()}};
  Patch(*metadata, routine);
  Unwrap(database.metadata().Create(routine));
}

}  // namespace

void LoadSeedFile(Database& database, const std::string& path) {
  const Source source = Source::OfFile(path).Decoded("");
  const Document file = FormatOfName(path) == FileFormat::kJson ? Document::ParseJson(source)
                                                                : Document::ParseYaml(source);
  file.AllowOnly({"projects"});
  for (const Document& project : file.ListAt("projects")) {
    project.AllowOnly({"id", "datasets", "jobs"});

    for (const Document& dataset : project.ListAt("datasets")) {
      dataset.AllowOnly({"id", "tables", "models", "routines"});

      const DatasetName name{project.Get("id").AsText(), dataset.Get("id").AsText()};
      if (!database.metadata().GetDataset(name).ok())
        Unwrap(database.metadata().Create(DatasetInfo{name}));
      for (const Document& table : dataset.ListAt("tables")) LoadTable(database, name, table);
      for (const Document& routine : dataset.ListAt("routines"))
        LoadRoutine(database, name, routine);
    }
  }
}

}  // namespace bqemu::server
