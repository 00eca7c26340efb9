#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "bqemu/functions/accumulator.h"
#include "bqemu/functions/math/families.h"
#include "bqemu/functions/results.h"
#include "bqemu/types/numeric.h"

// Variance, standard deviation, covariance and correlation.

namespace bqemu {
namespace {

double Difference(double a, double b) { return a - b; }

double Difference(Numeric a, Numeric b) {
  const std::optional<Numeric> exact = Subtract(a, b);
  if (!exact) return ToDouble(a) - ToDouble(b);
  const auto narrow = static_cast<int64_t>(exact->scaled);
  return (narrow == exact->scaled ? static_cast<double>(narrow)
                                  : static_cast<double>(exact->scaled)) /
         kNumericOne;
}

double Difference(const BigNumeric& a, const BigNumeric& b) {
  const std::optional<BigNumeric> exact = Subtract(a, b);
  return exact ? ToDouble(*exact) : ToDouble(a) - ToDouble(b);
}

// Sums of the distances of pairs (x, y) from an early one. Measuring from there keeps the digits
// that large, close values share out of the sums, and needs no division for each row.
template <typename T>
struct Moments {
  static constexpr double kRowsToSettle = 64;

  void Add(const T& x, const T& y) {
    if (count == 0) {
      x_origin = x;
      y_origin = y;
    } else if (count == kRowsToSettle) [[unlikely]] {
      *this = MeasuredFrom(Nearer(x_origin, x, x_sum), Nearer(y_origin, y, y_sum));
    }
    const double dx = Difference(x, x_origin);
    const double dy = Difference(y, y_origin);
    count += 1;
    x_sum += dx;
    y_sum += dy;
    product_sum += dx * dy;
  }

  void Merge(Moments later) {
    if (later.count == 0) return;
    later = count == 0 ? later : later.MeasuredFrom(x_origin, y_origin);
    *this = {later.x_origin,      later.y_origin,      count + later.count,
             x_sum + later.x_sum, y_sum + later.y_sum, product_sum + later.product_sum};
  }

  Moments MeasuredFrom(const T& x, const T& y) const {
    const double dx = Difference(x_origin, x);
    const double dy = Difference(y_origin, y);
    return {x,
            y,
            count,
            x_sum + count * dx,
            y_sum + count * dy,
            product_sum + dx * y_sum + dy * x_sum + count * dx * dy};
  }

  // To the mean. An origin far from it, as a first row that is an outlier, would lose digits.
  T Nearer(const T& origin, const T& other, double sum) const {
    const double mean = sum / count;
    return std::abs(Difference(other, origin) - mean) < std::abs(mean) ? other : origin;
  }

  // The sum of the products of the distances from the means.
  double Comoment() const {
    const bool overflowed = std::isinf(product_sum) && std::isfinite(x_sum) && std::isfinite(y_sum);
    return overflowed ? product_sum : product_sum - x_sum * (y_sum / count);
  }

  T x_origin{};
  T y_origin{};
  double count = 0;
  double x_sum = 0;
  double y_sum = 0;
  double product_sum = 0;
};

enum class Statistic : uint8_t { kVariance, kDeviation, kCovariance, kCorrelation };
using enum Statistic;

// A variance is a covariance of x with itself, and a correlation takes three covariances.
template <typename T>
class MomentAccumulator final : public Accumulator {
 public:
  MomentAccumulator(Statistic statistic, bool of_sample)
      : statistic_(statistic), of_sample_(of_sample), width_(statistic == kCorrelation ? 3 : 1) {}

  void Resize(size_t groups) override { moments_.resize(groups * width_, {}); }

  void Update(Rows groups, std::span<const Column> arguments) override {
    const CellReader<T> xs = arguments.front().Read<T>();
    const CellReader<T> ys = arguments.back().Read<T>();
    const auto add = [&](Moments<T>* moments, CellReader<T> as, CellReader<T> bs) {
      if (moments_.size() == width_ && xs.nulls == nullptr && ys.nulls == nullptr) {
        Moments<T> only = *moments;  // A local can live in registers.
        for (size_t row = 0; row < groups.size(); ++row) only.Add(as[row], bs[row]);
        *moments = only;
        return;
      }
      for (size_t row = 0; row < groups.size(); ++row) {
        if (!xs.IsNull(row) && !ys.IsNull(row)) moments[groups[row] * width_].Add(as[row], bs[row]);
      }
    };
    for (size_t i = 0; i < width_ && !groups.empty(); ++i)
      add(&moments_[i], i == 2 ? ys : xs, i == 1 ? xs : ys);
  }

  void Merge(Accumulator& source, Rows from, Rows to) override {
    const Vector<Moments<T>>& others = static_cast<MomentAccumulator&>(source).moments_;
    for (size_t i = 0; i < from.size(); ++i) {
      for (size_t j = 0; j < width_; ++j)
        moments_[to[i] * width_ + j].Merge(others[from[i] * width_ + j]);
    }
  }

  Column Finish(Call& call) override {
    ResultWriter<double> out(call);
    for (size_t group = 0; group < call.size(); ++group)
      out.Set(group, Result(&moments_[group * width_]));
    return out.Finish();
  }

 private:
  std::optional<double> Result(const Moments<T>* moments) const {
    const double freedom = moments->count - (of_sample_ ? 1 : 0);
    if (freedom < 1) return std::nullopt;
    const double comoment = moments->Comoment();
    if (statistic_ == kCorrelation) {
      const double x = moments[1].Comoment();
      const double y = moments[2].Comoment();
      const double scale = std::isnormal(x * y) ? std::sqrt(x * y) : std::sqrt(x) * std::sqrt(y);
      return std::clamp(comoment / scale, -1.0, 1.0);
    }
    if (statistic_ == kCovariance) return comoment / freedom;
    const double variance = std::max(comoment / freedom, 0.0);
    return statistic_ == kVariance ? variance : std::sqrt(variance);
  }

  Statistic statistic_;
  bool of_sample_;
  size_t width_;
  Vector<Moments<T>> moments_;
};

template <typename T, Statistic kStatistic, bool kOfSample>
Overload MomentOverload() {
  return {.parameters =
              std::vector<Parameter>(kStatistic >= kCovariance ? 2 : 1, {SqlType<T>::Pattern()}),
          .result = TypeKind::kFloat64,
          .make_accumulator = [](std::span<const Type>) -> std::unique_ptr<Accumulator> {
            return std::make_unique<MomentAccumulator<T>>(kStatistic, kOfSample);
          }};
}

template <Statistic kStatistic, bool kOfSample>
void AddStatistic(FunctionRegistry& registry, std::string_view name) {
  registry.AddAggregate(name,
                        {MomentOverload<double, kStatistic, kOfSample>(),
                         MomentOverload<Numeric, kStatistic, kOfSample>(),
                         MomentOverload<BigNumeric, kStatistic, kOfSample>()},
                        kStatistic >= kCovariance ? 0 : uint32_t{Function::kDistinct});
}

}  // namespace

void RegisterStatistics(FunctionRegistry& registry) {
  AddStatistic<kVariance, false>(registry, "VAR_POP");
  AddStatistic<kVariance, true>(registry, "VAR_SAMP");
  AddStatistic<kDeviation, false>(registry, "STDDEV_POP");
  AddStatistic<kDeviation, true>(registry, "STDDEV_SAMP");
  AddStatistic<kCovariance, false>(registry, "COVAR_POP");
  AddStatistic<kCovariance, true>(registry, "COVAR_SAMP");
  AddStatistic<kCorrelation, true>(registry, "CORR");
  registry.AddAlias("VARIANCE", "VAR_SAMP");
  registry.AddAlias("STDDEV", "STDDEV_SAMP");
}

}  // namespace bqemu
