#include "bqemu/formats/row_writers.h"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "bqemu/column/cell_text.h"

namespace bqemu {
namespace {

// Writes what `append(text, batch)` makes of each batch. While one thread writes a round of texts,
// the others make the next.
void WriteBatches(std::ostream& out, const RowSet& rows, ThreadPool* threads,
                  absl::FunctionRef<void(std::string&, const Batch&)> append) {
  // With several rounds, the texts' memory is used again.
  const size_t batches_in_round = std::clamp<size_t>(rows.batches.size() / 10, 4, 32);
  const bool is_parallel = threads != nullptr && rows.CountRows() > kStretch;
  std::vector<std::string> made(is_parallel ? batches_in_round : 1);
  std::vector<std::string> making(made.size());
  for (size_t first = 0; first < rows.batches.size() + made.size(); first += made.size()) {
    const auto work = [&](size_t task) {
      if (task == 0) {
        for (std::string& text : made) {
          out << text;
          text.clear();
        }
      } else if (first + task <= rows.batches.size()) {
        // Neighbouring strings share a cache line.
        std::string text = std::move(making[task - 1]);
        append(text, rows.batches[first + task - 1]);
        making[task - 1] = std::move(text);
      }
    };
    CheckInterruption();
    ParallelFor(is_parallel ? threads : nullptr, made.size() + 1, work);
    std::swap(made, making);
  }
}

void WriteJsonObjects(std::ostream& out, const RowSet& rows, std::string_view separator,
                      ThreadPool* threads) {
  const Type row_type = Type::Struct(rows.schema);
  const Batch* first = std::to_address(std::ranges::find_if(rows.batches, &Batch::size));
  WriteBatches(out, rows, threads, [&](std::string& text, const Batch& batch) {
    const Column objects = Column::Struct(row_type, batch.size, batch.columns);
    for (size_t row = 0; row < batch.size; ++row) {
      if (row > 0 || first != &batch) text += separator;
      AppendCellJson(text, objects, row);
    }
  });
}

}  // namespace

void WriteCsv(std::ostream& out, const RowSet& rows, CsvStyle style, ThreadPool* threads) {
  const CsvWriter writer(rows.schema, style);
  std::string header;
  writer.AppendHeader(header);
  WriteBatches(out << header, rows, threads,
               [&](std::string& text, const Batch& batch) { writer.AppendRows(text, batch); });
}

void WriteJsonArray(std::ostream& out, const RowSet& rows, ThreadPool* threads) {
  WriteJsonObjects(out << '[', rows, ",\n ", threads);
  out << "]\n";
}

void WriteJsonLines(std::ostream& out, const RowSet& rows, ThreadPool* threads) {
  WriteJsonObjects(out, rows, "\n", threads);
  if (rows.CountRows() > 0) out << '\n';
}

}  // namespace bqemu
