#include "bqemu/functions/row_pattern.h"

#include <algorithm>
#include <vector>

#include "bqemu/column/grouped_rows.h"
#include "bqemu/functions/call.h"
#include "bqemu/functions/window_rows.h"

// A pass from the last row to the first finds how far a match can get from each state. A match
// then takes the most preferred edge that leads anywhere, so it never backtracks.

namespace bqemu {
namespace {

using enum TypeKind;

constexpr size_t kFirstCondition = 3;
constexpr size_t kMostEdges = size_t{1} << 22;
constexpr size_t kMostStatesTimesRows = size_t{1} << 30;

[[noreturn]] void FailAsTooLarge() {
  FailAs(Reason::kResourcesExceeded,
         "Resources exceeded during query execution: the MATCH_RECOGNIZE pattern is too complex");
}

// State 0 is the start, and each other is that of having just taken one symbol of the pattern.
struct Automaton {
  static constexpr RowIndex kAccept = 0;

  struct Edge {
    RowIndex to;
    bool only_at_start;
    bool only_at_end;
  };

  std::vector<size_t> symbols{0};
  std::vector<std::vector<Edge>> edges;  // From each state, the most preferred first.
};

Automaton Determine(const Column& program) {
  const size_t length = program.size() / 2;
  const auto kind_of = [&](size_t step) {
    return static_cast<PatternStep>(program.Get<int64_t>(2 * step));
  };
  const auto operand_of = [&](size_t step) {
    return static_cast<RowIndex>(program.Get<int64_t>(2 * step + 1));
  };
  Automaton automaton;
  std::vector<RowIndex> states(length + 1, Automaton::kAccept);
  std::vector<RowIndex> entries{0};
  for (RowIndex step = 0; step < length; ++step) {
    if (kind_of(step) != PatternStep::kSymbol) continue;
    states[step] = static_cast<RowIndex>(entries.size());
    entries.push_back(step + 1);
    automaton.symbols.push_back(operand_of(step));
  }
  std::vector<RowIndex> visited_from(4 * (length + 1), kNoRow);  // By step and anchors passed.
  size_t total = 0;
  for (const RowIndex entry : entries) {
    std::vector<Automaton::Edge>& edges = automaton.edges.emplace_back();
    for (std::vector<Automaton::Edge> pending{{entry, false, false}}; !pending.empty();) {
      const auto [step, at_start, at_end] = pending.back();
      pending.pop_back();
      if (std::exchange(visited_from[4 * step + (at_start ? 2 : 0) + (at_end ? 1 : 0)], entry) ==
          entry)
        continue;
      if (++total > kMostEdges) FailAsTooLarge();
      const PatternStep kind = step == length ? PatternStep::kSymbol : kind_of(step);
      if (kind == PatternStep::kSymbol) {
        edges.push_back({states[step], at_start, at_end});
        continue;
      }
      // What is pushed last is tried first.
      if (kind == PatternStep::kGoOnOrJump) pending.push_back({operand_of(step), at_start, at_end});
      if (kind != PatternStep::kJump)
        pending.push_back({step + 1, at_start || kind == PatternStep::kStart,
                           at_end || kind == PatternStep::kEnd});
      if (kind == PatternStep::kJump || kind == PatternStep::kJumpOrGoOn)
        pending.push_back({operand_of(step), at_start, at_end});
    }
  }
  return automaton;
}

class Matcher {
 public:
  explicit Matcher(Call& call)
      : call_(call),
        automaton_(Determine(call.argument(0).ElementsAt(0))),
        overlaps_(call.argument(1).Get<bool>(0)),
        longest_(call.argument(2).GetValue(0).is_true()),
        members_(call.result_type().element()) {}

  void MatchPartition(RowIndex begin, RowIndex end) {
    begin_ = begin;
    end_ = end;
    const size_t states = automaton_.edges.size();
    if (states * (end - begin) > kMostStatesTimesRows) FailAsTooLarge();
    reach_.resize(states * (end - begin + 1));
    for (RowIndex row = end + 1; row-- > begin;) {
      CheckInterruption();
      for (RowIndex state = 0; state < states; ++state) {
        RowIndex furthest = 0;
        for (const Automaton::Edge& edge : automaton_.edges[state])
          furthest = std::max(furthest, ReachBy(edge, row));
        reach_[(row - begin) * states + state] = furthest;
      }
    }
    int64_t number = 0;
    for (RowIndex row = begin; row < end;) {
      CheckInterruption();
      const RowIndex after = Reach(0, row) == 0 ? row : Follow(row, ++number);
      row = overlaps_ ? row + 1 : std::max(row + 1, after);
    }
  }

  Column Finish() {
    const GroupedRows grouped = GroupRows(rows_, call_.size());
    return Column::Array(call_.result_type(), call_.size(), grouped.groups.buffer(),
                         members_.Finish().Gather(grouped.rows));
  }

 private:
  // One more than the furthest end of a match that is in `state` before `row`; 0 if there is none.
  RowIndex Reach(RowIndex state, RowIndex row) const {
    return reach_[(row - begin_) * automaton_.edges.size() + state];
  }

  RowIndex ReachBy(const Automaton::Edge& edge, RowIndex row) const {
    if ((edge.only_at_start && row != begin_) || (edge.only_at_end && row != end_)) return 0;
    if (edge.to == Automaton::kAccept) return row + 1;
    const Column& holds = call_.argument(kFirstCondition + automaton_.symbols[edge.to]);
    return row < end_ && !holds.IsNull(row) && holds.Get<bool>(row) ? Reach(edge.to, row + 1) : 0;
  }

  // Lists the match that starts at `first`, and returns its end.
  RowIndex Follow(RowIndex first, int64_t number) {
    const RowIndex needed = longest_ ? Reach(0, first) : 1;
    for (RowIndex row = first, state = 0;; ++row) {
      state = std::ranges::find_if(automaton_.edges[state], [&](const Automaton::Edge& edge) {
                return ReachBy(edge, row) >= needed;
              })->to;
      const bool accepts = state == Automaton::kAccept;
      if (accepts && row > first) return row;
      if (rows_.size() >= kNoRow / 4) FailAsTooLarge();
      rows_.push_back(row);
      members_.field(0).Add(number);
      members_.field(1).Add(int64_t{row - first + 1});
      accepts ? members_.field(2).AddNull()
              : members_.field(2).Add(static_cast<int64_t>(automaton_.symbols[state]));
      members_.CloseStruct();
      if (accepts) return row;
    }
  }

  Call& call_;
  Automaton automaton_;
  bool overlaps_;
  bool longest_;
  RowIndex begin_ = 0;
  RowIndex end_ = 0;
  Vector<RowIndex> reach_;
  Vector<RowIndex> rows_;  // Of each member.
  ColumnBuilder members_;
};

Column Match(Call& call, const WindowRows& rows) {
  Matcher matcher(call);
  ForEachRun(rows.partitions,
             [&](RowIndex begin, RowIndex end) { matcher.MatchPartition(begin, end); });
  return matcher.Finish();
}

}  // namespace

void RegisterRowPatterns(FunctionRegistry& registry) {
  const Type member = Type::Struct({{"match", kInt64}, {"row", kInt64}, {"symbol", kInt64}});
  registry.AddWindow(
      "$MATCH", {WindowOverload(
                    {{Type::Array(kInt64)}, {kBool}, {kBool}, {kBool, Parameter::Count::kRepeated}},
                    Type::Array(member), Match)});
}

}  // namespace bqemu
