#include <algorithm>
#include <functional>
#include <numeric>

#include "bqemu/column/compare.h"
#include "bqemu/functions/comparison.h"
#include "bqemu/functions/dense.h"
#include "bqemu/functions/registry.h"

// Comparison, logical and bitwise operators.

namespace bqemu {
namespace {

using enum TypeKind;

template <typename Op, typename Cell>
bool QuickCompare(Cell x, Cell y, uint64_t& /*doubt*/) {
  return Op()(x, y);
}

// Long texts that begin alike are taken to be equal, for now.
bool QuickEquals(TextCell x, TextCell y, uint64_t& doubt) {
  const uint64_t same_head = x.head() == y.head() ? 1 : 0;
  const uint64_t same_tail = x.tail() == y.tail() ? 1 : 0;
  const uint64_t is_long = x.is_inline() ? 0 : 1;
  doubt |= same_head & is_long;
  return (same_head & (same_tail | is_long)) != 0;
}

Buffer NullsOf(const Column& column) {
  if (column.is_flat()) return column.null_buffer();
  return column.IsNull(0) ? Buffer::Filled(column.size(), 1) : Buffer();
}

template <typename Op>
Column CompareScalars(const Column& a, const Column& b) {
  const size_t size = a.size();
  Vector<bool> out(size);
  VisitScalarCell(a.type().kind(), [&]<typename Cell>(Cell) {
    const CellReader<Cell> x = a.Read<Cell>();
    const CellReader<Cell> y = b.Read<Cell>();
    if constexpr (std::is_same_v<Cell, int64_t> || std::is_same_v<Cell, double>) {
      DenseLoop<QuickCompare<Op, Cell>>(out.data(), size, x, y);
    } else if constexpr (std::is_same_v<Cell, TextCell> && std::is_same_v<Op, std::equal_to<>>) {
      if (DenseLoop<QuickEquals>(out.data(), size, x, y) == 0) return;
      for (const RowIndex row : TrueRows(Column::Of(kBool, out))) out[row] = x[row] == y[row];
    } else {
      for (size_t row = 0; row < size; ++row) out[row] = Op()(x[row], y[row]);
    }
  });
  return Column::Of(kBool, out, UnionOfNulls(NullsOf(a), NullsOf(b), size));
}

Column Not(const Column& x) {
  const CellReader<uint8_t> values = x.Read<uint8_t>();
  Vector<uint8_t> out(x.size());
  if (x.is_flat()) {
    std::transform(values.cells, values.cells + x.size(), out.data(),
                   [](uint8_t v) { return v ^ 1; });
  } else {
    std::ranges::fill(out, values[0] ^ 1);
  }
  return Column::Of(kBool, out, NullsOf(x));
}

template <typename Op, size_t kLeft>
Overload Ordering() {
  return Columnwise({{kT}, {kT}}, kBool,
                    [](Call& call) {
                      return CompareScalars<Op>(call.argument(kLeft), call.argument(1 - kLeft));
                    })
      .Requires(Requirement::kOrdering)
      .NeverFails();
}

Column IsNull(Call& call) {
  Buffer nulls = NullsOf(call.argument(0));
  if (!nulls) return Column::Constant(Value(false), call.size());
  return Column::Flat(kBool, call.size(), std::move(nulls));
}

Column IsDistinctFrom(Call& call) {
  Vector<RowIndex> rows(call.size());
  std::ranges::iota(rows, 0);
  Vector<uint8_t> differs(call.size(), 0);
  MarkDifferent(call.argument(0), call.argument(1), rows, differs.data());
  return Column::Of(kBool, differs);
}

bool IsTrue(Nullable<bool> x) { return x.value_or(false); }
bool IsFalse(Nullable<bool> x) { return !x.value_or(true); }
bool IsUnknown(Nullable<bool> x) { return !x.has_value(); }

template <typename Op>
int64_t BitwiseInt64(int64_t x, int64_t y) {
  return Op()(x, y);
}

template <typename Op>
RowResult<Bytes> BitwiseBytes(Call& call, Bytes x, Bytes y) {
  if (x.size() != y.size()) {
    return call.Fail(
        "Bitwise binary operator for BYTES requires equal length of the inputs. Got %d "
        "bytes on the left hand side and %d bytes on the right hand side.",
        x.size(), y.size());
  }
  std::string& out = call.scratch().assign(x);
  std::ranges::transform(x, y, out.begin(), Op());
  return Bytes(out);
}

int64_t InvertInt64(int64_t x) { return ~x; }

Bytes InvertBytes(Call& call, Bytes x) {
  std::string& out = call.scratch().assign(x);
  std::ranges::transform(x, out.begin(), std::bit_not());
  return Bytes(out);
}

template <bool kLeft>
RowResult<int64_t> ShiftInt64(Call& call, int64_t x, int64_t bits) {
  if (bits < 0) return call.Fail("Bitwise shift by negative offset.");
  if (bits >= 64) return 0;
  return static_cast<int64_t>(kLeft ? static_cast<uint64_t>(x) << bits
                                    : static_cast<uint64_t>(x) >> bits);
}

template <bool kLeft>
RowResult<Bytes> ShiftBytes(Call& call, Bytes x, int64_t bits) {
  if (bits < 0) return call.Fail("Bitwise shift by negative offset.");
  const auto byte = [&](int64_t i) {
    return i >= 0 && i < std::ssize(x) ? static_cast<uint8_t>(x[i]) : 0;
  };
  std::string& out = call.scratch();
  for (int64_t i = 0; i < std::ssize(x); ++i) {
    Pace(i);
    const int64_t high = kLeft ? i + bits / 8 : i - bits / 8 - 1;
    const int pair = byte(high) << 8 | byte(high + 1);
    out += static_cast<char>(pair >> (kLeft ? 8 - bits % 8 : bits % 8));
  }
  return Bytes(out);
}

template <typename Op>
std::vector<Overload> Bitwise() {
  return {Lift<BitwiseInt64<Op>>(), Lift<BitwiseBytes<Op>>()};
}

}  // namespace

Column Equals(const Column& a, const Column& b) {
  if (!a.type().is_struct()) return CompareScalars<std::equal_to<>>(a, b);
  const size_t size = a.size();
  Vector<bool> equal(size, true);
  Vector<uint8_t> unknown(size, 0);
  for (size_t i = 0; i < a.type().fields().size(); ++i) {
    const Column field = Equals(a.Field(i), b.Field(i));
    for (size_t row = 0; row < size; ++row) {
      unknown[row] |= field.IsNull(row) ? 1 : 0;
      equal[row] = equal[row] && (field.IsNull(row) || field.Get<bool>(row));
    }
  }
  for (size_t row = 0; row < size; ++row) {
    unknown[row] = (unknown[row] != 0 && equal[row]) || a.IsNull(row) || b.IsNull(row);
  }
  return Column::Of(kBool, equal, unknown.buffer());
}

Buffer NeverEqualRows(const Column& column) {
  const Column flat = column.Flattened();
  Buffer flags = flat.HasNull() ? flat.null_buffer() : Buffer();
  if (flat.type().is_struct()) {
    for (const Column& field : flat.field_slots())
      flags = UnionOfNulls(flags, NeverEqualRows(field), flat.size());
  } else if (flat.type().is(kFloat64)) {
    Vector<uint8_t> nans(flat.size());
    for (size_t row = 0; row < nans.size(); ++row)
      nans[row] = std::isnan(flat.cells<double>()[row]);
    if (std::ranges::contains(nans, 1)) flags = UnionOfNulls(flags, nans.buffer(), flat.size());
  }
  return flags;
}

void RegisterOperators(FunctionRegistry& registry) {
  const auto equality = [](Kernel kernel, Requirement requirement = Requirement::kEquality) {
    return Columnwise({{kT}, {kT}}, kBool, kernel).Requires(requirement).NeverFails();
  };
  registry.AddScalar(
      "=", {equality([](Call& call) { return Equals(call.argument(0), call.argument(1)); })});
  registry.AddScalar(
      "!=", {equality([](Call& call) { return Not(Equals(call.argument(0), call.argument(1))); })});
  registry.AddScalar("IS DISTINCT FROM", {equality(IsDistinctFrom, Requirement::kGrouping)});
  registry.AddScalar("<", {Ordering<std::less<>, 0>()});
  registry.AddScalar(">", {Ordering<std::less<>, 1>()});
  registry.AddScalar("<=", {Ordering<std::less_equal<>, 0>()});
  registry.AddScalar(">=", {Ordering<std::less_equal<>, 1>()});

  registry.AddScalar("NOT", {Columnwise({{kBool}}, kBool, [](Call& call) {
                               return Not(call.argument(0));
                             }).NeverFails()});
  registry.AddScalar("IS NULL", {Columnwise({{kAnyType}}, kBool, IsNull).NeverFails()});
  registry.AddScalar("IS TRUE", {Lift<IsTrue>()});
  registry.AddScalar("IS FALSE", {Lift<IsFalse>()});
  registry.AddScalar("IS UNKNOWN", {Lift<IsUnknown>()});

  registry.AddScalar("&", Bitwise<std::bit_and<>>());
  registry.AddScalar("|", Bitwise<std::bit_or<>>());
  registry.AddScalar("^", Bitwise<std::bit_xor<>>());
  registry.AddScalar("~", {Lift<InvertInt64>(), Lift<InvertBytes>()});
  registry.AddScalar("<<", {Lift<ShiftInt64<true>>(), Lift<ShiftBytes<true>>()});
  registry.AddScalar(">>", {Lift<ShiftInt64<false>>(), Lift<ShiftBytes<false>>()});
}

}  // namespace bqemu
