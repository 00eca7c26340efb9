#include <deque>
#include <fstream>
#include <future>
#include <iostream>
#include <sstream>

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
      "INSERT INTO " + (table.find('`') == table.npos ? QuotedIdentifier(table) : table) + " (" +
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

std::string CsvText(const RowSet& rows, CsvStyle style) {
  const CsvWriter writer(rows.schema, style);
  std::string text;
  writer.AppendHeader(text);
  for (const Batch& batch : rows.batches) {
    writer.AppendRows(text, batch);
    // Growing by steps would copy it, and fault in its pages, several times.
    if (&batch == rows.batches.data()) text.reserve(text.size() * (rows.batches.size() + 1));
  }
  return text;
}

// As --format says, or else as the file's name does.
std::string FormatOf(const MockFlags& flags) {
  const std::string name = AsciiLower(flags.output);
  if (!flags.format.empty()) return flags.format;
  const FileFormat format = FormatOfName(name).value_or(FileFormat::kCsv);
  if (name.ends_with(".gz") || format == FileFormat::kYaml || format == FileFormat::kParquet)
    throw UsageError("cannot write " + flags.output +
                     ": mock writes CSV, TSV, JSON lines or SQL, uncompressed");
  return format == FileFormat::kJson ? "ndjson"
         : name.ends_with(".sql")    ? "sql"
         : name.ends_with(".tsv")    ? "tsv"
                                     : "csv";
}

std::string Format(const Result& rows, const MockFlags& flags, const std::string& format,
                   bool is_first) {
  if (format == "csv" || format == "tsv")
    return CsvText(*rows.row_set(),
                   {flags.verbatim_csv, is_first, format == "csv" ? ',' : '\t', true});
  std::ostringstream out;
  if (format == "ndjson") WriteJsonLines(out, *rows.row_set());
  if (format == "sql") WriteInserts(out, rows, flags.table);
  return std::move(out).str();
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

// Makes the next block while other threads format those before it.
void Stream(Database& database, const MockOptions& options, const MockFlags& flags, size_t threads,
            const std::function<void(const std::string&)>& write, Progress& progress) {
  std::deque<std::future<std::string>> formatting;
  const auto drain = [&](size_t kept) {
    for (; formatting.size() > kept; formatting.pop_front()) write(formatting.front().get());
  };
  const std::string format = FormatOf(flags);
  size_t made = 0;
  Unwrap(StreamMockRows(database, options, [&](const Result& rows) {
    formatting.push_back(std::async(threads == 1 ? std::launch::deferred : std::launch::async,
                                    Format, rows, std::cref(flags), format, made == 0));
    progress.Show(absl::StrFormat("%d of %d rows", made += rows.row_count(), options.rows));
    drain(std::min<size_t>(threads != 0 ? threads : std::thread::hardware_concurrency(), 8));
  }));
  drain(0);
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
  const auto write = [&](const std::string& text) {
    if (!flags.output.empty() && !file.is_open()) file.open(flags.output, std::ios::binary);
    std::ostream& out = flags.output.empty() ? std::cout : file;
    progress.Interrupt([&] { out << text << std::flush; });
    if (!out)
      FailAs(Reason::kInvalid, "cannot write %s",
             flags.output.empty() ? "the output" : flags.output);
  };
  if (flags.emits_sql) {
    write(Unwrap(MockSql(database, options)) + "\n");
  } else if (flags.emits_rules) {
    write(Unwrap(DeriveMockRules(database, options)));
  } else {
    Stream(database, options, flags, common.threads, write, progress);
  }
  return kSuccess;
}

}  // namespace bqemu::cli
