#include "bqemu/statements/files.h"

#include <filesystem>
#include <sstream>
#include <utility>

#include "bqemu/base/text.h"
#include "bqemu/catalog/describe.h"
#include "bqemu/formats/conform.h"
#include "bqemu/formats/data_directory.h"
#include "bqemu/formats/file_options.h"
#include "bqemu/formats/gzip.h"
#include "bqemu/formats/row_writers.h"
#include "bqemu/statements/options.h"
#include "bqemu/statements/statements.h"
#include "bqemu/statements/table_writes.h"
#include "bqemu/storage/chunk_writer.h"

// LOAD DATA, EXPORT DATA and external tables.

namespace bqemu {
namespace {

// Of PARTITIONS (column = value), where the value is an id or lies in the partition.
std::string PartitionIdOf(const ast::Option& written, const TableDefinition& table,
                          const StatementContext& context) {
  if (!table.partitioning || !EqualsIgnoreCase(table.partition_column().name, written.name.name))
    FailAt(written.name.position, "%s is not the table's partitioning column", written.name.name);
  std::string text = EvaluateStandalone(*written.value, context.analysis()).ToString();
  if (std::ranges::all_of(text, IsDigit)) return text;
  const Value value =
      EvaluateStandalone(*written.value, context.analysis(), &table.partition_column().type);
  if (value.is_null()) FailAt(written.value->position, "The partition must not be NULL");
  return table.PartitionId(table.partitioning->KeyOf(value.as_int64()));
}

// JSON has whole numbers as strings, which keep all their digits.
Type WithTextForIntegers(const Type& type) {
  if (type.is_array()) return Type::Array(WithTextForIntegers(type.element()));
  if (!type.is_struct()) return type.is(TypeKind::kInt64) ? TypeKind::kString : type;
  std::vector<Field> fields(type.fields().begin(), type.fields().end());
  for (Field& field : fields) field.type = WithTextForIntegers(field.type);
  return Type::Struct(std::move(fields));
}

std::string FormatExport(const RowSet& rows, const OptionValues& options) {
  const ReadOptions as_read = ReadOptionsOf(options);
  std::ostringstream out;
  if (as_read.format == FileFormat::kJson) {
    const Type row = WithTextForIntegers(Type::Struct(rows.schema));
    WriteJsonLines(out, ConformRows(rows, SchemaOf(row.fields()), {.converts = true}));
  } else if (as_read.format == FileFormat::kCsv) {
    for (const Field& field : rows.schema) {
      if (field.type.is_array() || field.type.is_struct())
        FailAs(Reason::kInvalid, "Only simple types may be exported as CSV but %s has type %s",
               field.name, field.type.ToString());
    }
    const Value* header = FindOption(options, "header");
    WriteCsv(out, rows,
             {true, header != nullptr && header->is_true(), as_read.separator.value_or(',')});
  } else {
    NotImplemented("exporting Parquet");
  }
  const Value* compression = FindOption(options, "compression");
  if (compression == nullptr) return std::move(out).str();
  if (!EqualsIgnoreCase(compression->as_string(), "GZIP"))
    FailAs(Reason::kInvalid, "CSV and JSON can be compressed only with GZIP");
  return Gzip(out.view());
}

}  // namespace

void AttachFiles(TableDefinition& table, const StatementContext& context) {
  const std::shared_ptr<const FileSupport> files = context.settings.files;
  ReadOptionsOf(table.options);
  const bool is_detected = table.columns.empty();
  if (is_detected) {
    const ReadRequest detect{.files = files.get(), .threads = context.run.threads};
    for (const Field& field : ReadUris(table.options, detect).schema)
      table.AddColumn(ColumnSchema::Of(field.name, field.type));
  }
  table.read_files = [files, is_detected](const TableDefinition& definition, ThreadPool* threads) {
    const Schema schema = Describe(definition.columns);
    const ReadRequest request{
        .schema = is_detected ? nullptr : &schema, .files = files.get(), .threads = threads};
    const ColumnLayout layout = definition.Layout();
    ChunkWriter writer(layout, definition.partitioning);
    for (Batch& batch : ConformRows(ReadUris(definition.options, request), schema,
                                    {.converts = true, .fills_columns = true})
                            .batches)
      writer.Add(std::move(batch));
    TableData data;
    data.Put({.chunks = std::move(writer.Finish()[kWholeTable])});
    return data;
  };
}

void Run(const ast::LoadData& load, const StatementContext& context) {
  context.statistics.statement_type = "LOAD_DATA";
  OptionValues files;
  ApplyOptions(load.files, ObjectKind::kExternalTable, context, files);
  const ast::Creation& creation = load.table.creation;
  const ObjectName name = creation.temporary
                              ? ObjectName::Temporary(creation.name.back().name)
                              : context.workspace.ResolveTable(creation.name, context.defaults);
  const TablePtr old = context.workspace.FindTable(name);

  // Clauses such as PARTITION BY may name columns that only the files have.
  std::optional<RowSet> detected;
  Schema columns;
  if (load.table.columns.empty() && old != nullptr && (!load.overwrites || load.partition)) {
    columns = Describe(old->definition->visible_columns());
  } else if (load.table.columns.empty()) {
    detected = ReadUris(files, {nullptr, false, context.settings.files.get(), context.run.threads});
    columns = SchemaOf(detected->schema);
  }
  const TableDefinition draft = DraftTable(load.table, columns, context);
  Destination destination{
      Describe(draft), load.overwrites ? Destination::Mode::kReplace : Destination::Mode::kAppend};
  destination.table.name = name;
  if (load.table.columns.empty()) destination.table.schema.clear();
  if (load.partition)
    destination.table.name.name +=
        "$" + PartitionIdOf(*load.partition, old != nullptr ? *old->definition : draft, context);
  LoadRows(
      destination,
      [&](const ReadRequest& request) {
        return detected ? *std::move(detected) : ReadUris(files, request);
      },
      context);
  context.statistics.dml.reset();
}

void Run(const ast::ExportData& exported, const StatementContext& context) {
  OptionValues options;
  ApplyExportOptions(exported.options, context, options);
  const Value* uri = FindOption(options, "uri");
  if (uri == nullptr || std::ranges::count(uri->as_string(), '*') != 1)
    FailAs(Reason::kInvalid,
           "Invalid uri specification. Option 'uri' value must be a wild card URI.");
  std::string name = uri->as_string();
  const std::string path =
      ResolveUri(*context.settings.files, name.replace(name.find('*'), 1, "000000000000"));
  const Value* overwrite = FindOption(options, "overwrite");
  if (std::error_code unknown;
      (overwrite == nullptr || !overwrite->is_true()) && std::filesystem::exists(path, unknown))
    FailAs(Reason::kInvalid, "The destination %s is not empty and overwrite is not true",
           uri->as_string());
  const std::string content = FormatExport(RunQuery(*exported.query, context), options);
  context.statistics.statement_type = "EXPORT_DATA";
  if (!context.settings.dry_run) WriteFile(path, content);
}

}  // namespace bqemu
