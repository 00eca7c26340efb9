#include <vector>

#include "bqemu/column/hash.h"
#include "bqemu/functions/lift_aggregate.h"
#include "bqemu/functions/math/families.h"
#include "bqemu/functions/math/sketch.h"

// APPROX_COUNT_DISTINCT and the HLL_COUNT functions.

namespace bqemu {
namespace {

using enum TypeKind;

constexpr std::string_view kInvalidSketch = "Invalid or incompatible sketch in HLL_COUNT";

// Gives an estimate or a sketch, as the result's type says.
class SketchAccumulator : public Accumulator {
 public:
  explicit SketchAccumulator(std::span<const Type> /*arguments*/) {}

  void Resize(size_t groups) final { sketches_.resize(groups); }

  void Merge(Accumulator& source, Rows from, Rows to) final {
    const auto& others = static_cast<SketchAccumulator&>(source).sketches_;
    for (size_t i = 0; i < from.size(); ++i) {
      if (!sketches_[to[i]].Merge(others[from[i]])) Fail("%s", kInvalidSketch);
    }
  }

  Column Finish(Call& call) final {
    if (call.result_type().is(kInt64)) {
      ResultWriter<int64_t> out(call);
      for (size_t group = 0; group < call.size(); ++group)
        out.Set(group, sketches_[group].Estimate());
      return out.Finish();
    }
    ResultWriter<Bytes> out(call);
    for (size_t group = 0; group < call.size(); ++group) {
      std::string& bytes = call.scratch();
      sketches_[group].Serialize(bytes);
      sketches_[group].empty() ? out.SetNull(group) : out.Set(group, Bytes(bytes));
    }
    return out.Finish();
  }

 protected:
  std::vector<Sketch, BufferAllocator<Sketch>> sketches_;
};

int CheckedPrecision(const Value& precision) {
  if (precision.is_null() || precision.as_int64() < Sketch::kMinPrecision ||
      precision.as_int64() > Sketch::kMaxPrecision) {
    Fail("Argument 2 to HLL_COUNT.INIT must be between %d and %d", Sketch::kMinPrecision,
         Sketch::kMaxPrecision);
  }
  return static_cast<int>(precision.as_int64());
}

class SketchValues final : public SketchAccumulator {
 public:
  using SketchAccumulator::SketchAccumulator;

  void Update(Rows groups, std::span<const Column> arguments) override {
    if (groups.empty()) return;
    const Column& values = arguments[0];
    const int precision = arguments.size() > 1 ? CheckedPrecision(arguments[1].GetValue(0))
                                               : Sketch::kDefaultPrecision;
    const Vector<uint64_t> hashes = HashRows(arguments.first(1), groups.size());
    for (size_t row = 0; row < groups.size(); ++row) {
      if (values.IsNull(row)) continue;
      Sketch& sketch = sketches_[groups[row]];
      if (sketch.empty()) sketch = {values.type().kind(), precision};
      // A hash table's hash spreads a run of integers too evenly to pass for random.
      sketch.Add(MixBits(MixBits(hashes[row])));
    }
  }
};

class MergeSketches final : public SketchAccumulator {
 public:
  using SketchAccumulator::SketchAccumulator;

  void Update(Rows groups, std::span<const Column> arguments) override {
    for (size_t row = 0; row < groups.size(); ++row) {
      if (arguments[0].IsNull(row)) continue;
      const std::string_view sketch = arguments[0].GetText(row);
      if (sketch.size() >= kLongTextBytes) CheckInterruption();
      if (!sketches_[groups[row]].Merge(sketch)) Fail("%s", kInvalidSketch);
    }
  }
};

RowResult<int64_t> Extract(Call& call, Nullable<Bytes> bytes) {
  if (!bytes) return 0;
  if (Sketch sketch; sketch.Merge(*bytes)) return sketch.Estimate();
  return call.Fail("%s", kInvalidSketch);
}

void CheckCountable(std::span<const Argument> arguments) {
  const Type& type = arguments[0].operand.type;
  if (!type.SupportsOrdering() || type.is(kInterval))
    Fail("APPROX_COUNT_DISTINCT is not defined for arguments of type %s", type.ToString());
}

// The signatures alone would read a FLOAT64 literal as a NUMERIC.
void CheckInit(std::span<const Argument> arguments) {
  if (arguments[0].operand.type.is(kFloat64))
    Fail("No matching signature for aggregate function HLL_COUNT.INIT for argument type FLOAT64");
  if (arguments.size() > 1 && arguments[1].value != nullptr) CheckedPrecision(*arguments[1].value);
}

}  // namespace

void RegisterDistinctCounts(FunctionRegistry& registry) {
  constexpr uint32_t kTraits =
      Function::kNoOver | Function::kDistinct | Function::kRejectsCollation;
  registry.AddAggregate("APPROX_COUNT_DISTINCT",
                        {CustomAggregate<SketchValues>({{kAnyType}}, kInt64).Check(CheckCountable)},
                        kTraits);
  for (const TypeKind kind : {kInt64, kNumeric, kBigNumeric, kString, kBytes}) {
    registry.AddAggregate(
        "HLL_COUNT.INIT",
        {CustomAggregate<SketchValues>({{kind}, {kInt64, Parameter::Count::kOptional}}, kBytes)
             .Constant(1)
             .Check(CheckInit)},
        kTraits);
  }
  registry.AddAggregate("HLL_COUNT.MERGE", {CustomAggregate<MergeSketches>({{kBytes}}, kInt64)},
                        kTraits);
  registry.AddAggregate("HLL_COUNT.MERGE_PARTIAL",
                        {CustomAggregate<MergeSketches>({{kBytes}}, kBytes)}, kTraits);
  registry.AddScalar("HLL_COUNT.EXTRACT", {Lift<Extract>()});
}

}  // namespace bqemu
