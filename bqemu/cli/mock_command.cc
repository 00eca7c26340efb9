#include <fstream>
#include <iostream>

#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"
#include "bqemu/cli/commands.h"
#include "bqemu/cli/steps.h"
#include "bqemu/formats/row_reader.h"
#include "bqemu/formats/row_writers.h"
#include "bqemu/formats/schema_json.h"

namespace bqemu::cli {
namespace {

// A bare NULL or [] inside another literal would make it INT64's.
std::string TypedLiteral(const Value& value) {
  const Type& type = value.type();
  if (value.is_null() || (!type.is_array() && !type.is_struct())) return value.ToSql();
  const std::string parts = Join(value.children(), ", ", TypedLiteral);
  return type.WithoutParameters().ToString() +
         (type.is_array() ? "[" + parts + "]" : "(" + parts + ")");
}

// Several statements, each well within BigQuery's limit on a query's length.
void WriteInserts(std::ostream& out, const Result& rows, const std::string& table) {
  constexpr size_t kLongest = size_t{256} << 10;
  const std::string head =
      "INSERT INTO " + (table.contains('`') ? table : QuotedIdentifier(table)) + " (" +
      Join(rows.schema(), ", ", [](const Field& column) { return IdentifierText(column.name); }) +
      ") VALUES\n";
  std::string values;
  for (size_t row = 0; row < rows.row_count(); ++row) {
    values += "  (" + Join(rows.row(row), ", ", TypedLiteral) + ")";
    if (values.size() < kLongest && row + 1 < rows.row_count()) {
      values += ",\n";
    } else {
      out << head << std::exchange(values, "") << ";\n";
    }
  }
}

// As --format says, or else as the file's name does.
std::string FormatOf(const MockFlags& flags) {
  const std::string name = AsciiLower(flags.output);
  if (!flags.format.empty()) return flags.format;
  const FileFormat format = FormatOfName(name).value_or(FileFormat::kCsv);
  if (name.ends_with(".gz") || format == FileFormat::kYaml || format == FileFormat::kParquet)
    throw UsageError("cannot write " + flags.output +
                     ": mock writes CSV, TSV, JSON lines or SQL, uncompressed");
  return format == FileFormat::kJson ? "ndjson" : name.ends_with(".sql") ? "sql" : "csv";
}

// From --schema, or else from the sample if no script has.
void CreateTable(Database& database, const CommonFlags& common, const MockFlags& flags) {
  Destination destination = Unwrap(database.loader().Prepare(flags.table, flags.like));
  if (!flags.schema.empty()) {
    destination.table.schema = ReadSchema(
        Document::ParseJson(Source::Of(flags.schema, ReadInput(flags.schema)).Decoded("")));
    destination.mode = Destination::Mode::kReplace;
  } else if (flags.like.empty() || database.metadata().GetTable(destination.table.name).ok()) {
    return;
  }
  Unwrap(database.loader().Load(destination, [&](const ReadRequest& request) {
    return request.schema != nullptr
               ? RowSet()
               : RowSet{ReadRows({Source::OfFile(flags.like)}, common.ToReadOptions(), request)
                            .schema};
  }));
}

using Write = absl::FunctionRef<void(absl::FunctionRef<void(std::ostream&)>)>;

void Stream(Database& database, const MockOptions& options, const MockFlags& flags,
            size_t thread_count, Write write, Progress& progress) {
  const std::string format = FormatOf(flags);
  const char separator = flags.format.empty() ? SeparatorOfName(flags.output) : ',';
  ThreadPool threads(thread_count);
  size_t made = 0;
  Unwrap(StreamMockRows(database, options, [&](const Result& rows) {
    write([&](std::ostream& out) {
      if (format == "sql") return WriteInserts(out, rows, flags.table);
      if (format == "ndjson") return WriteJsonLines(out, *rows.row_set(), &threads);
      WriteCsv(out, *rows.row_set(), {flags.verbatim_csv, made == 0, separator, true}, &threads);
    });
    progress.Show(absl::StrFormat("%d of %d rows", made += rows.row_count(), options.rows));
  }));
}

}  // namespace

ExitStatus PrintMockRows(const CommonFlags& common, const MockFlags& flags) {
  const std::vector<ReadyStep> steps = PrepareSteps(common);
  if (steps.empty() && flags.schema.empty() && flags.like.empty())
    throw UsageError("the table's columns are not known: give --setup, --schema or --like");
  const MockOptions options =
      MockOptionsOf(common, flags.table, flags.rows, flags.rules, flags.like);
  Database database(common.ToOptions());
  Progress progress;
  SetUp(steps, database, common, common.ToDefinitions(), progress);
  CreateTable(database, common, flags);

  // The file is opened late, so that a bad rule leaves an old one as it is.
  std::ofstream file;
  const auto write = [&](absl::FunctionRef<void(std::ostream&)> print) {
    if (!flags.output.empty() && !file.is_open()) file.open(flags.output, std::ios::binary);
    std::ostream& out = flags.output.empty() ? std::cout : file;
    progress.Interrupt([&] {
      print(out);
      out.flush();
    });
    if (!out)
      FailAs(Reason::kInvalid, "cannot write %s",
             flags.output.empty() ? "the output" : flags.output);
  };
  if (flags.emits_sql || flags.emits_rules) {
    const std::string text = flags.emits_sql ? Unwrap(MockSql(database, options)) + "\n"
                                             : Unwrap(DeriveMockRules(database, options));
    write([&](std::ostream& out) { out << text; });
  } else {
    Stream(database, options, flags, common.threads, write, progress);
  }
  return kSuccess;
}

}  // namespace bqemu::cli
