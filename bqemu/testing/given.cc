#include "bqemu/testing/given.h"

#include <filesystem>

#include "bqemu/formats/conform.h"
#include "bqemu/formats/row_reader.h"
#include "bqemu/formats/schema_json.h"
#include "bqemu/formats/value_reader.h"
#include "bqemu/mock/mock.h"

namespace bqemu::testing {
namespace {

using enum Document::Kind;

// BigQuery's list of fields, a file of that, a map of names to types, or "id INT64, day DATE".
Schema SchemaIn(const Document& written) {
  if (written.kind == kList ||
      (written.kind == kMap && written.Has("fields") && written.Get("fields").kind == kList))
    return ReadSchema(written);
  if (written.kind != kMap) {
    return written.AsText().ends_with(".json")
               ? ReadSchema(Document::ParseJson(Source::OfFile(PathOf(written)).Decoded("")))
               : SchemaOf(ReadType("STRUCT<" + written.AsText() + ">").fields());
  }
  Schema schema;
  for (const Document& column : written.items)
    At(column, [&] { schema.push_back(ColumnInfo::Of(column.key, ReadType(column.AsText()))); });
  return schema;
}

MockOptions MockIn(const Document& written, const std::string& table,
                   const Conditions& conditions) {
  MockOptions options{.table = table, .seed = *conditions.options.seed};
  options.rows = (written.kind == kMap ? written.Get("rows") : written).AsInt();
  if (written.kind != kMap) return options;
  if (const Document* seed = written.Find("seed")) options.seed = seed->AsCount();
  if (const Document* like = written.Find("like")) options.like = PathOf(*like);
  if (const Document* rules = written.Find("rules")) {
    const Source source =
        rules->kind == kMap ? rules->ToJson() : Source::OfFile(PathOf(*rules)).Decoded("");
    options.rules = source.bytes;
    options.rules_file = source.name;
    options.rules_line = source.first_line;
  }
  return options;
}

}  // namespace

void ApplyGiven(Database& database, const Document& given, const Conditions& conditions,
                const ReadOptions& options, bool may_detect) {
  const auto find = [&](std::string_view key) {
    return given.kind == kMap ? given.Find(key) : nullptr;
  };
  const Document* rows = given.kind == kList ? &given : find("rows");
  const Document* file = find("file");
  const Document* sql = find("sql");
  Loader loader = database.loader();
  Metadata metadata = database.metadata();
  const std::string table = given.key.substr(0, given.key.find('$'));
  Destination destination = Unwrap(loader.Prepare(table, file != nullptr ? PathOf(*file) : ""));
  Schema& schema = destination.table.schema;
  const absl::StatusOr<TableInfo> old = metadata.GetTable(destination.table.name);
  if (const Document* written = find("schema")) schema = SchemaIn(*written);
  if (schema.empty() && sql == nullptr && !may_detect && !old.ok())
    given.Fail(std::string(old.status().message()) +
               "; create it in setup, or give its schema here");

  // The query may read what it replaces.
  const std::optional<Result> queried =
      sql == nullptr
          ? std::nullopt
          : std::optional(Unwrap(database.Run(
                FillPlaceholders(sql->AsText(), conditions.definitions), {conditions.parameters})));
  if (queried && !queried->has_rows()) sql->Fail("this must be a query");
  destination.mode = schema.empty() ? Destination::Mode::kReplaceRows : Destination::Mode::kReplace;
  if (old.ok() && old->kind != ObjectKind::kTable) {
    if (schema.empty()) schema = old->schema;
    Unwrap(metadata.DropTable(old->name));
  }
  destination.table.name.name += given.key.substr(table.size());
  Unwrap(loader.Load(destination, [&](const ReadRequest& request) {
    if (rows != nullptr)
      return ReadRows({rows->ToJson()}, {.format = FileFormat::kJson, .has_json_in_strings = true},
                      request);
    if (file != nullptr) return ReadRows({Source::OfFile(PathOf(*file))}, options, request);
    if (!queried) return RowSet();
    return request.schema != nullptr
               ? ConformRows(*queried->row_set(), *request.schema, {.converts = true})
               : *queried->row_set();
  }));
  if (const Document* mock = find("mock"))
    Unwrap(InsertMockRows(database, MockIn(*mock, table, conditions)));
}

}  // namespace bqemu::testing
