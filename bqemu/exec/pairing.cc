#include "bqemu/exec/pairing.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <utility>

#include "bqemu/eval/filtering.h"
#include "bqemu/exec/operators.h"

namespace bqemu {
namespace {

// Yields the pairs of one batch of candidates.
class Pairer {
 public:
  Pairer(const Candidates& candidates, const PairingRules& rules, const Scheduler& scheduler,
         EvalContext& context, Sink sink)
      : in_(candidates),
        rules_(rules),
        scheduler_(scheduler),
        context_(context),
        sink_(sink),
        pads_in_place_(rules.keeps_left && rules.conjuncts.empty()) {
    if (rules.left_only || (rules.keeps_left && !pads_in_place_))
      left_matched_.resize(in_.left.size, 0);
  }

  bool Run() {
    if (rules_.left_only && rules_.conjuncts.empty()) {
      for (size_t row = 0; row < in_.left.size; ++row)
        left_matched_[row] = in_.runs[row].length > 0;
    } else if (!EmitPairs()) {
      return false;
    }
    if (left_matched_.empty()) return true;
    Vector<RowIndex> rows;
    rows.reserve(in_.left.size);
    for (RowIndex row = 0; row < in_.left.size; ++row) {
      if ((left_matched_[row] != 0) == rules_.left_only) rows.push_back(row);
    }
    if (rows.empty()) return true;
    Batch batch = in_.left.Select(rows);
    if (!rules_.left_only) {
      for (const Column& column : in_.right.columns)
        batch.columns.push_back(Column::Null(column.type(), batch.size));
      if (rules_.with_offset) batch.columns.push_back(Column::Null(TypeKind::kInt64, batch.size));
    }
    return sink_(std::move(batch));
  }

 private:
  bool EmitPairs() {
    const size_t capacity = scheduler_.batch_rows();
    const bool may_slice =
        in_.order == nullptr && left_matched_.empty() && rules_.right_matched == nullptr;
    size_t remaining = 0;
    for (const ArrayCell run : in_.runs)
      remaining += std::max<size_t>(run.length, pads_in_place_ ? 1 : 0);
    RowIndex row = 0;
    RowIndex taken = 0;  // Of the current row's run.
    while (remaining > 0) {
      CheckInterruption();
      const size_t rest_of_run = in_.runs[row].length - taken;
      if (rules_.left_only && left_matched_[row] != 0) {
        remaining -= rest_of_run;
        ++row;
        taken = 0;
        continue;
      }
      const bool slices = may_slice && rest_of_run >= std::max<size_t>(capacity / 4, 1);
      const size_t count = std::min(capacity, slices ? rest_of_run : remaining);
      if (!(slices ? EmitSlice(row, taken, count) : EmitSelection(row, taken, count))) return false;
      remaining -= count;
    }
    return true;
  }

  // Part of one long run, which needs no copy of either side.
  bool EmitSlice(RowIndex& row, RowIndex& taken, size_t count) {
    Batch batch{count};
    batch.columns.reserve(in_.left.columns.size() + in_.right.columns.size() + 1);
    for (const Column& column : in_.left.columns)
      batch.columns.push_back(column.Repeat(row, count));
    batch.Extend(in_.right.Slice(in_.runs[row].offset + taken, count));
    if (rules_.with_offset)
      batch.columns.push_back(Column::Sequence(in_.first_offset + taken, count));
    taken += static_cast<RowIndex>(count);
    if (taken == in_.runs[row].length) {
      ++row;
      taken = 0;
    }
    return Filter(std::move(batch), {}, {});
  }

  bool EmitSelection(RowIndex& row, RowIndex& taken, size_t count) {
    Vector<RowIndex> left(count);
    Vector<RowIndex> right(count);
    const bool padded = Fill(row, taken, left, right);
    Vector<int64_t> offsets(rules_.with_offset ? count : 0);
    for (size_t i = 0; i < offsets.size(); ++i)
      offsets[i] = in_.first_offset + right[i] - in_.runs[left[i]].offset;
    if (in_.order != nullptr) {
      for (RowIndex& entry : right) entry = entry == kNoRow ? kNoRow : in_.order[entry];
    }
    const auto is_range = [](const Vector<RowIndex>& rows) {
      return std::ranges::adjacent_find(rows, [](RowIndex a, RowIndex b) { return a + 1 != b; }) ==
             rows.end();
    };
    Batch batch = is_range(left) ? in_.left.Slice(left[0], count) : in_.left.Select(left);
    Vector<uint8_t> missing(padded && rules_.with_offset ? count : 0);
    if (padded) {
      for (const Column& column : in_.right.columns)
        batch.columns.push_back(column.GatherOrNull(right));
      for (size_t i = 0; i < missing.size(); ++i) missing[i] = right[i] == kNoRow;
    } else {
      batch.Extend(is_range(right) ? in_.right.Slice(right[0], count) : in_.right.Select(right));
    }
    if (rules_.with_offset)
      batch.columns.push_back(
          Column::Of(TypeKind::kInt64, offsets, missing.empty() ? Buffer() : missing.buffer()));
    return Filter(std::move(batch), left, right);
  }

  // Lists the next pairs, and returns whether any is a left row without a match.
  bool Fill(RowIndex& next_row, RowIndex& next_taken, std::span<RowIndex> left,
            std::span<RowIndex> right) const {
    const ArrayCell* runs = in_.runs.data();
    const bool pads = pads_in_place_;
    bool padded = false;
    RowIndex row = next_row;
    RowIndex taken = next_taken;
    for (size_t filled = 0; filled < left.size();) {
      const ArrayCell run = runs[row];
      if (run.length <= 1) {
        left[filled] = row++;
        right[filled] = run.length == 0 ? kNoRow : run.offset;
        padded |= run.length == 0;
        filled += run.length | (pads ? 1 : 0);
        continue;
      }
      for (; taken < run.length && filled < left.size(); ++filled) {
        left[filled] = row;
        right[filled] = run.offset + taken++;
      }
      if (taken == run.length) {
        ++row;
        taken = 0;
      }
    }
    next_row = row;
    next_taken = taken;
    return padded && pads;
  }

  // Applies the conjuncts and notes the matches.
  bool Filter(Batch batch, Rows left, Rows right) {
    const bool all = rules_.conjuncts.empty();
    const Vector<RowIndex> passed =
        all ? Vector<RowIndex>() : FilterRows(rules_.conjuncts, batch, context_);
    const size_t count = all ? batch.size : passed.size();
    if (!left_matched_.empty()) {
      for (const RowIndex pair : passed) left_matched_[left[pair]] = 1;
    }
    for (size_t i = 0; rules_.right_matched != nullptr && i < count; ++i) {
      const RowIndex row = right[all ? i : passed[i]];
      if (row != kNoRow)
        std::atomic_ref(rules_.right_matched[row]).store(1, std::memory_order_relaxed);
    }
    return rules_.left_only || count == 0 ||
           sink_(count == batch.size ? std::move(batch) : batch.Select(passed));
  }

  const Candidates& in_;
  const PairingRules& rules_;
  const Scheduler& scheduler_;
  EvalContext& context_;
  Sink sink_;
  bool pads_in_place_;
  Vector<uint8_t> left_matched_;  // Empty unless the end needs to know.
};

// Cuts `whole` into parts of about `limit` pairs. A left row's run may be cut too, if `cuts_runs`.
void Divide(const Candidates& whole, size_t limit, bool cuts_runs, std::vector<Candidates>& parts) {
  const auto add = [&](size_t row, std::span<const ArrayCell> runs, int64_t first_offset) {
    Candidates& part = parts.emplace_back(
        Candidates{whole.left.Slice(row, runs.size()), whole.right, {}, whole.order, first_offset});
    part.runs.append(runs);
  };
  const auto is_cut = [&](size_t row) { return cuts_runs && whole.runs[row].length > limit; };
  for (size_t begin = 0, end = 1; begin < whole.left.size; begin = end++) {
    const ArrayCell run = whole.runs[begin];
    if (is_cut(begin)) {
      for (size_t taken = 0; taken < run.length; taken += limit) {
        const ArrayCell part{static_cast<RowIndex>(run.offset + taken),
                             static_cast<RowIndex>(std::min(limit, run.length - taken))};
        add(begin, {&part, 1}, static_cast<int64_t>(taken));
      }
      continue;
    }
    for (size_t pairs = run.length; end < whole.left.size && pairs < limit && !is_cut(end); ++end)
      pairs += whole.runs[end].length;
    add(begin, std::span(whole.runs).subspan(begin, end - begin), 0);
  }
}

}  // namespace

Stream PairRows(const Scheduler& scheduler, Stream left, RandomKey random, FindCandidates find,
                const PairingRules& rules, size_t fan_out, size_t few_rows) {
  if (left.EstimateRows() > few_rows) {
    constexpr size_t kMostEstimated = size_t{1} << 40;
    for (Stream::Piece& piece : left.pieces)
      piece.rows = std::min<UInt128>(UInt128{piece.rows} * fan_out, kMostEstimated);
    return MapBatches(
        std::move(left), scheduler.run(), random,
        [&scheduler, find = std::move(find), rules](Batch batch, EvalContext& context, Sink sink) {
          return Pairer(find(std::move(batch), context), rules, scheduler, context, sink).Run();
        });
  }
  auto parts = std::make_shared<std::vector<Candidates>>();
  EvalContext finding(scheduler.run(), random);
  const bool cuts_runs = !rules.left_only && (!rules.keeps_left || rules.conjuncts.empty());
  for (Batch& batch : scheduler.Collect(left))
    Divide(find(std::move(batch), finding), scheduler.piece_rows(), cuts_runs, *parts);
  Stream paired;
  for (const Candidates& part : *parts) {
    size_t pairs = 0;
    for (const ArrayCell run : part.runs)
      pairs += std::max<size_t>(run.length, rules.keeps_left ? 1 : 0);
    paired.pieces.push_back({pairs});
  }
  // `find` owns what the candidates point into.
  paired.run = [&scheduler, parts, find = std::move(find), rules, random](size_t piece, Sink sink) {
    EvalContext context(scheduler.run(), random.Derive(piece));
    return Pairer((*parts)[piece], rules, scheduler, context, sink).Run();
  };
  return paired;
}

}  // namespace bqemu
