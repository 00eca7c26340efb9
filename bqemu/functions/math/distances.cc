#include <algorithm>
#include <cmath>
#include <vector>

#include "bqemu/column/compare.h"
#include "bqemu/functions/lift.h"
#include "bqemu/functions/math/families.h"

// COSINE_DISTANCE and EUCLIDEAN_DISTANCE, between dense or sparse vectors.

namespace bqemu {
namespace {

using enum TypeKind;

struct Cosine {
  void Add(double x, double y) {
    product += x * y;
    x_squares += x * x;
    y_squares += y * y;
  }
  RowResult<double> Finish(Call& call) const {
    if (x_squares == 0 || y_squares == 0)
      return call.Fail("Cannot compute cosine distance against zero vector.");
    return 1 - product / (std::sqrt(x_squares) * std::sqrt(y_squares));
  }

  double product = 0;
  double x_squares = 0;
  double y_squares = 0;
};

struct Euclidean {
  void Add(double x, double y) { squares += (x - y) * (x - y); }
  RowResult<double> Finish(Call& /*call*/) const { return std::sqrt(squares); }

  double squares = 0;
};

template <typename Metric>
RowResult<double> DenseDistance(Call& call, Array<double> x, Array<double> y) {
  if (x.size() != y.size())
    return call.Fail("Array length mismatch: %d and %d.", x.size(), y.size());
  Metric metric;
  for (size_t i = 0; i < x.size(); ++i) {
    if (x.IsNull(i) || y.IsNull(i)) return call.Fail("NULL array element.");
    metric.Add(x[i], y[i]);
  }
  return metric.Finish(call);
}

// The entries of one row's ARRAY<STRUCT<dimension, magnitude>>, in the order of their dimensions.
class SparseVector {
 public:
  explicit SparseVector(const Column& arrays)
      : arrays_(arrays),
        dimensions_(arrays.elements().Field(0)),
        magnitudes_(arrays.elements().Field(1)) {}

  // What is wrong with the row's vector, or null.
  const char* Load(size_t row) {
    const ArrayCell array = arrays_.Get<ArrayCell>(row);
    entries_.clear();
    for (size_t i = array.offset; i < array.offset + array.length; ++i) {
      if (dimensions_.IsNull(i) || magnitudes_.IsNull(i)) return "NULL struct field.";
      entries_.push_back(i);
    }
    const auto less = [&](size_t a, size_t b) {
      return CompareRows(dimensions_, a, dimensions_, b) < 0;
    };
    std::ranges::sort(entries_, less);
    if (std::ranges::adjacent_find(entries_, std::not_fn(less)) == entries_.end()) return nullptr;
    return "Duplicate index found in the input array.";
  }

  bool empty() const { return entries_.empty(); }
  int CompareLast(const SparseVector& other) const {
    if (empty() || other.empty()) return empty() ? -1 : 1;
    return CompareRows(dimensions_, entries_.back(), other.dimensions_, other.entries_.back());
  }
  double TakeLast() {
    const double magnitude = magnitudes_.Get<double>(entries_.back());
    entries_.pop_back();
    return magnitude;
  }

 private:
  const Column& arrays_;
  Column dimensions_;
  Column magnitudes_;
  std::vector<size_t> entries_;
};

template <typename Metric>
RowResult<double> SparseDistance(Call& call, size_t row, SparseVector& x, SparseVector& y) {
  if (call.argument(0).IsNull(row) || call.argument(1).IsNull(row)) return std::nullopt;
  for (SparseVector* vector : {&x, &y}) {
    if (const char* problem = vector->Load(row)) return call.Fail("%s", problem);
  }
  Metric metric;
  while (!x.empty() || !y.empty()) {
    const int order = x.CompareLast(y);
    metric.Add(order >= 0 ? x.TakeLast() : 0, order <= 0 ? y.TakeLast() : 0);
  }
  return metric.Finish(call);
}

template <typename Metric>
Column SparseDistances(Call& call) {
  SparseVector x(call.argument(0));
  SparseVector y(call.argument(1));
  ResultWriter<double> out(call);
  for (size_t row = 0; row < call.size(); ++row)
    out.Set(row, SparseDistance<Metric>(call, row, x, y));
  return out.Finish();
}

template <typename Metric>
void AddDistance(FunctionRegistry& registry, std::string_view name) {
  registry.AddScalar(name, {Lift<DenseDistance<Metric>>()});
  for (const TypeKind dimension : {kInt64, kString}) {
    const Type vector = Type::Array(Type::Struct({{"", dimension}, {"", kFloat64}}));
    registry.AddScalar(name, {Columnwise({{vector}, {vector}}, kFloat64, SparseDistances<Metric>)});
  }
}

}  // namespace

void RegisterDistances(FunctionRegistry& registry) {
  AddDistance<Cosine>(registry, "COSINE_DISTANCE");
  AddDistance<Euclidean>(registry, "EUCLIDEAN_DISTANCE");
}

}  // namespace bqemu
