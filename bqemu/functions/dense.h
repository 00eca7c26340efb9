#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "bqemu/base/vectorized.h"
#include "bqemu/functions/lift.h"

// Loops without a branch, for the few operations that cost less than one. Their operation is
//
//   Out Quick(In... arguments, uint64_t& doubt);
//
// which is safe on any bits, NULL rows' included, and sets bits of `doubt` if its result may be
// wrong. A batch with any doubt goes to the ordinary, careful function instead.

namespace bqemu {

template <auto kQuick, typename Out, typename In>
BQEMU_VECTORIZED uint64_t DenseLoop(Out* __restrict out, size_t size, const In* x) {
  uint64_t doubt = 0;
  for (size_t i = 0; i < size; ++i) out[i] = kQuick(x[i], doubt);
  return doubt;
}

template <auto kQuick, typename Out, typename In>
BQEMU_VECTORIZED uint64_t DenseLoop(Out* __restrict out, size_t size, CellReader<In> x,
                                    CellReader<In> y) {
  uint64_t doubt = 0;
  const In* xs = x.cells;
  const In* ys = y.cells;
  if (x.mask != 0 && y.mask != 0) {
    for (size_t i = 0; i < size; ++i) out[i] = kQuick(xs[i], ys[i], doubt);
  } else if (x.mask != 0) {
    for (size_t i = 0; i < size; ++i) out[i] = kQuick(xs[i], *ys, doubt);
  } else if (y.mask != 0) {
    for (size_t i = 0; i < size; ++i) out[i] = kQuick(*xs, ys[i], doubt);
  } else {
    std::fill_n(out, size, kQuick(*xs, *ys, doubt));
  }
  return doubt;
}

template <auto kQuick, Kernel kCareful, typename Out, typename... In>
Column RunDense(Call& call, Out (* /*quick*/)(In...)) {
  using Cell = std::tuple_element_t<0, std::tuple<In...>>;
  Buffer cells = Buffer::Of<Out>(call.size());
  uint64_t doubt = 0;
  if constexpr (sizeof...(In) == 2) {
    if (call.argument(0).is_constant()) return kCareful(call);
    doubt = DenseLoop<kQuick>(cells.data<Out>(), call.size(), call.argument(0).cells<Cell>());
  } else {
    doubt = DenseLoop<kQuick>(cells.data<Out>(), call.size(), call.argument(0).Read<Cell>(),
                              call.argument(1).Read<Cell>());
  }
  if (doubt != 0) return kCareful(call);
  return Column::Flat(call.result_type(), call.size(), std::move(cells), call.NullRows());
}

template <auto kCareful, auto kQuick>
Overload LiftDense() {
  Overload overload = Lift<kCareful>();
  overload.kernel = [](Call& call) {
    return RunDense<kQuick, LiftedFunction<kCareful>::Run>(call, kQuick);
  };
  return overload;
}

}  // namespace bqemu
