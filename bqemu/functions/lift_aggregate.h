#pragma once

#include <cstddef>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "bqemu/functions/accumulator.h"
#include "bqemu/functions/lift.h"

// Makes an aggregate of a class that holds the state of one group:
//
//   struct Sum {
//     void Add(int64_t x);                     // Rows with a NULL argument are skipped.
//     void Merge(const Sum& later);
//     RowResult<int64_t> Finish(Call& call) const;
//   };
//   registry.AddAggregate("SUM", {LiftAggregate<Sum>()});
//
// Add takes what a scalar function may, but for Prepared and TimeZone; text lasts for the call.
// A class may also have AddAll(std::span<const int64_t>), for a whole batch without NULLs.

namespace bqemu {

// In the memory pool, if they may be.
template <typename State>
auto MakeStates() {
  if constexpr (std::is_trivially_copyable_v<State>) {
    return Vector<State>();
  } else {
    return std::vector<State>();
  }
}

template <typename State, typename... Args>
class StateAccumulator final : public Accumulator {
 public:
  using Value = typename ResultValue<decltype(std::declval<const State&>().Finish(
      std::declval<Call&>()))>::type;

  static Overload Declare() {
    return {.parameters = {ArgumentReader<Args>::Declare()...},
            .result = SqlType<Value>::Pattern(),
            .make_accumulator = [](std::span<const Type>) -> std::unique_ptr<Accumulator> {
              return std::make_unique<StateAccumulator>();
            }};
  }

  void Resize(size_t groups) override {
    if constexpr (std::is_trivially_copyable_v<State>) {
      states_.resize(groups, State());
    } else {
      states_.resize(groups);
    }
  }

  void Update(Rows groups, std::span<const Column> arguments) override {
    Loop(groups, arguments, std::index_sequence_for<Args...>());
  }

  void Merge(Accumulator& source, Rows from, Rows to) override {
    const auto& others = static_cast<StateAccumulator&>(source).states_;
    for (size_t i = 0; i < from.size(); ++i) states_[to[i]].Merge(others[from[i]]);
  }

  Column Finish(Call& call) override {
    ResultWriter<Value> out(call);
    for (size_t group = 0; group < call.size(); ++group) {
      Pace(group);
      out.Set(group, states_[group].Finish(call));
    }
    return out.Finish();
  }

 private:
  template <size_t... kIndex>
  void Loop(Rows groups, [[maybe_unused]] std::span<const Column> arguments,
            std::index_sequence<kIndex...> /*indices*/) {
    const std::tuple<ArgumentReader<Args>...> readers{ArgumentReader<Args>(arguments, kIndex)...};
    const auto skips = [&]([[maybe_unused]] size_t row) {
      return ((!ArgumentReader<Args>::kSeesNull && kIndex < arguments.size() &&
               arguments[kIndex].IsNull(row)) ||
              ...);
    };
    const bool any_null =
        ((kIndex < arguments.size() && arguments[kIndex].nulls() != nullptr) || ...);
    if (states_.size() == 1 && !any_null) {
      if constexpr (requires { &State::AddAll; }) {
        if (arguments[0].is_flat())
          return states_[0].AddAll({arguments[0].cells<int64_t>(), groups.size()});
      }
      State state = std::move(states_[0]);  // A local can live in registers.
      for (size_t row = 0; row < groups.size(); ++row)
        state.Add(std::get<kIndex>(readers).Get(row)...);
      states_[0] = std::move(state);
      return;
    }
    State* states = states_.data();
    for (size_t row = 0; row < groups.size(); ++row) {
      if (!any_null || !skips(row)) states[groups[row]].Add(std::get<kIndex>(readers).Get(row)...);
    }
  }

  decltype(MakeStates<State>()) states_;
};

template <typename State, typename Base, typename... Args>
StateAccumulator<State, std::remove_cvref_t<Args>...> DeduceAccumulator(void (Base::*)(Args...));

template <typename State>
Overload LiftAggregate() {
  return decltype(DeduceAccumulator<State>(&State::Add))::Declare();
}

// An aggregate with an Accumulator of its own, which is constructed from the arguments' types.
template <typename Class>
Overload CustomAggregate(std::vector<Parameter> parameters, TypePattern result) {
  return {.parameters = std::move(parameters),
          .result = std::move(result),
          .make_accumulator = [](std::span<const Type> arguments) -> std::unique_ptr<Accumulator> {
            return std::make_unique<Class>(arguments);
          }};
}

}  // namespace bqemu
