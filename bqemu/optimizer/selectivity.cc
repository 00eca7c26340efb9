#include "bqemu/optimizer/selectivity.h"

#include <algorithm>

#include "bqemu/eval/compiler.h"
#include "bqemu/eval/filtering.h"
#include "bqemu/plan/walk.h"

namespace bqemu {
namespace {

// Evenly spaced rows of evenly spaced chunks.
std::vector<Batch> SampleRows(const TableData& data, const ColumnLayout& layout) {
  constexpr size_t kChunks = 4;
  constexpr size_t kRowsOfEach = 256;
  std::vector<Batch> sample;
  const Chunk* previous = nullptr;
  for (size_t i = 1; i < 2 * kChunks; i += 2) {
    const std::vector<ChunkPtr>& chunks =
        data.partition(data.partition_count() * i / (2 * kChunks))->chunks;
    const Chunk* chunk = chunks[chunks.size() * i / (2 * kChunks)].get();
    if (std::exchange(previous, chunk) == chunk) continue;
    Vector<RowIndex> rows(std::min(chunk->size, kRowsOfEach));
    // An odd step is less likely to fall in with a cycle in the data.
    const size_t step = (chunk->size / rows.size() - 1) | 1;
    for (size_t k = 0; k < rows.size(); ++k) rows[k] = static_cast<RowIndex>(k * step);
    sample.push_back(chunk->Read(layout).Select(rows));
  }
  return sample;
}

}  // namespace

double GuessSelectivity(const Exprs& conjuncts) {
  double share = 1;
  for (const ExprPtr& e : conjuncts) share *= e->IsCallOf("=") ? 0.1 : 0.4;
  return share;
}

double SampleSelectivity(const Exprs& conjuncts, const op::Scan& scan, const TableData& data,
                         const RunContext& run) {
  const ColumnSet stored = IdsOf(scan.columns);
  Exprs tried;
  Exprs guessed;
  for (const ExprPtr& e : conjuncts) {
    const bool needs_more =
        e->is_volatile || e->reads_state || e->has_subquery || !UsesOnly(*e, stored);
    (needs_more ? guessed : tried).push_back(e);
  }
  if (tried.empty() || data.row_count() == 0) return GuessSelectivity(conjuncts);
  ColumnLayout layout{scan.slots};
  for (const PlanColumn& column : scan.columns) layout.types.push_back(column.type);
  try {
    const std::vector<EvaluatorPtr> tests = ExprCompiler().Compile(tried, Layout(scan.columns));
    EvalContext context(run, run.random);
    double passed = 0.5;
    double seen = 0.5;
    for (const Batch& rows : SampleRows(data, layout)) {
      passed += static_cast<double>(FilterRows(tests, rows, context).size());
      seen += static_cast<double>(rows.size);
    }
    return passed / seen * GuessSelectivity(guessed);
  } catch (const Error& error) {
    if (!error.catchable()) throw;
    return GuessSelectivity(conjuncts);
  }
}

}  // namespace bqemu
