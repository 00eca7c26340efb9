#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "bqemu/functions/arguments.h"
#include "bqemu/functions/results.h"

// Makes an overload of a function that handles one row:
//
//   RowResult<int64_t> Div(Call& call, int64_t x, int64_t y);    // `call` may be left out
//   registry.AddScalar("DIV", {Lift<Div>()});
//
// The C++ types give the SQL signature; arguments.h and results.h list them.

namespace bqemu {

template <auto kFunction, bool kTakesCall, typename Result, typename... Args>
struct Lifted {
  using Value = typename ResultValue<Result>::type;

  static Overload Declare() {
    return {.parameters = {ArgumentReader<Args>::Declare()...},
            .result = SqlType<Value>::Pattern(),
            .kernel = Run,
            .can_fail = std::is_same_v<Result, RowResult<Value>>};
  }

  static Column Run(Call& call) { return Loop(call, std::index_sequence_for<Args...>()); }

  template <size_t... kIndex>
  static Column Loop(Call& call, std::index_sequence<kIndex...> /*indices*/) {
    // The last parameter's bit carries on through any repetitions of it.
    constexpr uint64_t kSeesNull =
        (0 | ... |
         (!ArgumentReader<Args>::kSeesNull
              ? 0
              : (kIndex + 1 == sizeof...(Args) ? UINT64_MAX : 1) << kIndex));
    ResultWriter<Value> out(call, call.NullRows(kSeesNull));
    [[maybe_unused]] std::tuple<ArgumentReader<Args>...> readers{
        ArgumentReader<Args>(call.arguments(), kIndex)...};
    const uint8_t* nulls = out.initial_nulls();
    for (size_t row = 0, size = call.size(); row < size; ++row) {
      if (nulls != nullptr && nulls[row] != 0) continue;
      if (!(std::get<kIndex>(readers).Load(call, row) && ...)) {
        out.SetNull(row);
      } else if constexpr (kTakesCall) {
        out.Set(row, kFunction(call, std::get<kIndex>(readers).Get(row)...));
      } else {
        out.Set(row, kFunction(std::get<kIndex>(readers).Get(row)...));
      }
    }
    return out.Finish();
  }
};

template <auto kFunction, typename Result, typename... Args>
Lifted<kFunction, true, Result, std::remove_cvref_t<Args>...> DeduceLifted(Result (*)(Call&,
                                                                                      Args...));

template <auto kFunction, typename Result, typename... Args>
Lifted<kFunction, false, Result, std::remove_cvref_t<Args>...> DeduceLifted(Result (*)(Args...));

template <auto kFunction>
using LiftedFunction = decltype(DeduceLifted<kFunction>(kFunction));

template <auto kFunction>
Overload Lift() {
  return LiftedFunction<kFunction>::Declare();
}

}  // namespace bqemu
