#include "bqemu/functions/extremes.h"

#include <cmath>
#include <functional>

#include "bqemu/functions/lift_aggregate.h"
#include "bqemu/functions/text/collation.h"

namespace bqemu {
namespace {

using enum TypeKind;

// MIN or MAX. NaN wins either.
template <typename Cell, typename Better>
class Extreme final : public Accumulator {
 public:
  explicit Extreme(const Type& type) : text_(type) {}

  void Resize(size_t groups) override {
    if constexpr (std::is_same_v<Cell, int64_t>) {
      best_.resize(groups, std::max(INT64_MIN, INT64_MAX, Better()));
    } else {
      best_.resize(groups, Cell{});
    }
    empty_.resize(groups, 1);
  }

  void Update(Rows groups, std::span<const Column> arguments) override {
    const CellReader<Cell> values = arguments[0].Read<Cell>();
    if constexpr (std::is_same_v<Cell, int64_t>) {
      // Every group starts at the worst value, so that no row needs a branch.
      if (values.nulls == nullptr) {
        int64_t* best = best_.data();
        uint8_t* empty = empty_.data();
        for (size_t row = 0; row < groups.size(); ++row) {
          const RowIndex group = groups[row];
          best[group] = std::min(best[group], values[row], Better());
          empty[group] = 0;
        }
        return;
      }
    }
    for (size_t row = 0; row < groups.size(); ++row) {
      if (!values.IsNull(row)) Offer(groups[row], values[row], true);
    }
  }

  void Merge(Accumulator& source, Rows from, Rows to) override {
    const auto& other = static_cast<Extreme&>(source);
    for (size_t i = 0; i < from.size(); ++i) {
      if (other.empty_[from[i]] == 0) Offer(to[i], other.best_[from[i]], &other != this);
    }
  }

  Column Finish(Call& call) override {
    return Column::Flat(call.result_type(), call.size(), best_.buffer(), empty_.buffer(),
                        text_.text());
  }

 private:
  void Offer(RowIndex group, const Cell& cell, [[maybe_unused]] bool foreign) {
    bool wins = empty_[group] != 0 || Better()(cell, best_[group]);
    if constexpr (std::is_same_v<Cell, double>) wins = wins || std::isnan(cell);
    if (!wins) return;
    empty_[group] = 0;
    best_[group] = cell;
    if constexpr (std::is_same_v<Cell, TextCell>) {
      if (foreign) best_[group] = text_.Keep(cell.view());
    }
  }

  Vector<Cell> best_;
  Vector<uint8_t> empty_;
  ColumnBuilder text_;
};

template <typename Better>
struct Collated {
  bool operator()(const TextCell& a, const TextCell& b) const {
    return Better()(CompareCollated(a.view(), b.view()), 0);
  }
};

template <typename Better>
Overload CollatedExtremeOverload() {
  return {.parameters = {{kString}},
          .result = kString,
          .make_accumulator = [](std::span<const Type> arguments) -> std::unique_ptr<Accumulator> {
            return std::make_unique<Extreme<TextCell, Collated<Better>>>(arguments[0]);
          }};
}

template <typename Better>
Overload ExtremeOverload() {
  return {.parameters = {{kT}},
          .result = kT,
          .make_accumulator =
              [](std::span<const Type> arguments) {
                return VisitScalarCell(
                    arguments[0].kind(), [&]<typename Cell>(Cell) -> std::unique_ptr<Accumulator> {
                      return std::make_unique<Extreme<Cell, Better>>(arguments[0]);
                    });
              },
          .requirement = Requirement::kOrdering};
}

}  // namespace

void RegisterExtremes(FunctionRegistry& registry) {
  constexpr uint32_t kDistinct = Function::kDistinct;
  registry.AddAggregate("MIN", {ExtremeOverload<std::less<>>()}, kDistinct);
  registry.AddAggregate("MAX", {ExtremeOverload<std::greater<>>()}, kDistinct);
  registry.AddAggregate("$COLLATED_MIN", {CollatedExtremeOverload<std::less<>>()}, kDistinct);
  registry.AddAggregate("$COLLATED_MAX", {CollatedExtremeOverload<std::greater<>>()}, kDistinct);
}

}  // namespace bqemu
