#include "bqemu/formats/row_reader.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "bqemu/base/text.h"
#include "bqemu/formats/arrow.h"
#include "bqemu/formats/conform.h"
#include "bqemu/formats/document.h"
#include "bqemu/formats/pieces.h"

// The first piece of a file is read alone, and gives a guess of each column's type and spelling.
// The rest are read with that, in parallel. Where one needs a wider guess, the others are read
// again, so every row counts and yet most files are read once.

namespace bqemu {
namespace {

FileFormat FormatOf(const Source& source, const ReadOptions& options) {
  if (const std::optional<FileFormat> format =
          options.format ? options.format : FormatOfName(source.name))
    return *format;
  FailAs(Reason::kInvalid,
         "%s: its format is not known; the name must end in .csv, .tsv, .json, .jsonl, .ndjson, "
         ".yaml or .parquet, perhaps with .gz",
         source.name);
}

RowSet ReadParquet(const std::vector<Source>& sources, const ReadOptions& options,
                   const ReadRequest& request) {
  if (request.files == nullptr || !request.files->read_parquet) {
    FailAs(Reason::kNotImplemented,
           "%s: this build of bqemu cannot read Parquet; the Python package and its bqemu command "
           "can, with pyarrow",
           sources[0].name);
  }
  RowSet all;
  for (const Source& source : sources) {
    ArrowArrayStream stream{};
    request.files->read_parquet(source.bytes, &stream);
    RowSet rows = ImportArrow(stream);
    if (&source != sources.data()) {
      rows = ConformRows(rows, SchemaOf(all.schema), {.fills_columns = true});
    } else if (request.schema != nullptr) {
      rows = ConformRows(rows, *request.schema,
                         {.converts = true,
                          .ignores_unknown = options.ignores_unknown,
                          .keeps_unknown = request.extends_schema});
    }
    all.schema = std::move(rows.schema);
    std::ranges::move(rows.batches, std::back_inserter(all.batches));
  }
  return all;
}

struct PieceOutcome {
  ColumnReader reader;
  Column rows;
};

// Unnamed columns are named as BigQuery does, or left out if they are empty.
RowSet Assemble(const ColumnReader& reader, std::span<const std::optional<PieceOutcome>> outcomes) {
  const Type row = reader.type();
  RowSet rows;
  std::vector<size_t> kept;
  for (size_t i = 0; i < row.fields().size(); ++i) {
    Field field = row.fields()[i];
    if (!reader.fields()[i].is_named()) continue;
    if (field.name.starts_with(kUnnamedPrefix)) {
      if (!reader.fields()[i].has_values()) continue;
      field.name.insert(
          0, field.type.is(TypeKind::kFloat64) ? "double" : AsciiLower(field.type.ToString()));
    }
    rows.schema.push_back(std::move(field));
    kept.push_back(i);
  }
  for (const std::optional<PieceOutcome>& outcome : outcomes) {
    if (outcome->rows.size() == 0) continue;
    Batch& batch = rows.batches.emplace_back(Batch{outcome->rows.size()});
    for (const size_t index : kept) batch.columns.push_back(outcome->rows.Field(index));
  }
  return rows;
}

RowSet ReadPieces(const std::vector<FilePiece>& pieces, const ReadOptions& options,
                  const ReadRequest& request) {
  const std::optional<TimeZone> zone =
      options.time_zone.empty() ? TimeZone() : TimeZone::Parse(options.time_zone);
  if (!zone) FailAs(Reason::kInvalid, "Invalid time zone: %s", options.time_zone);
  ColumnReader agreed(request.schema);
  std::vector<std::optional<PieceOutcome>> outcomes(pieces.size());
  for (std::vector<size_t> due{0}; !due.empty();) {
    const auto read = [&](size_t turn) {
      CheckInterruption();
      const FilePiece& piece = pieces[due[turn]];
      PieceOutcome& outcome = outcomes[due[turn]].emplace(PieceOutcome{agreed});
      ReadContext context{.source = *piece.source,
                          .options = options,
                          .zone = *zone,
                          .extends_schema = request.extends_schema};
      piece.source->CheckUtf8(piece.text);
      outcome.rows = piece.read(piece.text, outcome.reader, context);
    };
    ParallelFor(request.threads, due.size(), read);
    for (const size_t index : std::exchange(due, {})) agreed.Merge(outcomes[index]->reader);
    for (size_t index = 0; index < pieces.size(); ++index) {
      if (!outcomes[index] || !outcomes[index]->reader.SameAs(agreed)) due.push_back(index);
    }
  }
  agreed.RejectAmbiguity();
  return Assemble(agreed, outcomes);
}

}  // namespace

RowSet ReadRows(std::vector<Source> sources, const ReadOptions& options,
                const ReadRequest& request) {
  const FileFormat format = FormatOf(sources[0], options);
  if (format == FileFormat::kParquet) return ReadParquet(sources, options, request);
  std::vector<FilePiece> pieces;
  for (Source& source : sources) {
    source = source.Decoded(options.encoding);
    if (format == FileFormat::kYaml) {
      Document rows = Document::ParseYaml(source);
      rows.AsList();
      rows.kind = Document::Kind::kList;
      source = rows.ToJson();
    }
    std::ranges::move(format == FileFormat::kCsv ? CutCsvFile(source, request.schema, options)
                                                 : CutJsonFile(source, options),
                      std::back_inserter(pieces));
  }
  ReadOptions adjusted = options;
  adjusted.has_json_in_strings |= format == FileFormat::kYaml;
  RowSet rows = ReadPieces(pieces, adjusted, request);
  if (request.schema == nullptr && rows.schema.empty())
    FailAs(Reason::kInvalid,
           "%s is empty, so the columns of a new table are not known; create it first, or give its "
           "schema",
           sources[0].name);
  return rows;
}

}  // namespace bqemu
