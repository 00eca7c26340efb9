#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "bqemu/base/thread_pool.h"
#include "bqemu/column/batch.h"
#include "bqemu/functions/call.h"
#include "bqemu/plan/expr.h"

namespace bqemu {

class VariableValues {
 public:
  virtual ~VariableValues() = default;

  // One row. Several threads may call it at once.
  virtual Column Read(VariableSlot slot) const = 0;
};

// What one run of a statement shares.
struct RunContext {
  Environment environment;
  RandomKey random;
  const VariableValues* variables = nullptr;
  ThreadPool* threads = nullptr;         // Null where nothing else runs at the same time.
  std::optional<RandomKey> permutation;  // Of rows whose order BigQuery does not promise.
};

// What one thread carries through one piece of work.
class EvalContext {
 public:
  EvalContext(const RunContext& run, RandomKey random, bool has_all_rows = false)
      : run_(run), random_(random), has_all_rows_(has_all_rows) {}

  const RunContext& run() const { return run_; }
  bool has_all_rows() const { return has_all_rows_; }  // The operator will get no other batch.
  RandomKey RandomFor(uint64_t site) const { return random_.Derive(site); }

  // Reserves the next `count` draws of a call site, and returns the index of the first.
  uint64_t Draw(uint64_t site, size_t count) { return (draws_[site] += count) - count; }

 private:
  const RunContext& run_;
  RandomKey random_;
  bool has_all_rows_;
  absl::flat_hash_map<uint64_t, uint64_t> draws_;
};

// Some of a batch's rows, in order; never none.
struct Selection {
  size_t size;
  const RowIndex* rows = nullptr;  // Null for all.

  Selection(const Batch& all) : size(all.size) {}  // NOLINT(google-explicit-constructor)
  Selection(const Vector<RowIndex>& some)
      : size(some.size()), rows(some.data()) {}  // NOLINT(google-explicit-constructor)
};

// A compiled expression. Any number of threads may use it at once.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  // One value for each selected row, and never a dictionary. Other rows cannot make it fail.
  virtual Column Evaluate(const Batch& batch, Selection selection, EvalContext& context) const = 0;

  virtual bool is_light() const { return false; }  // See IsLightCondition.
};

using EvaluatorPtr = std::unique_ptr<const Evaluator>;

// A value that is computed when it is first needed.
template <typename T>
class Lazy {
 public:
  const T& Get(const RunContext& run, absl::FunctionRef<T()> compute) const {
    if (run.threads != nullptr) {
      run.threads->RunOnce(once_, [&] { value_.emplace(compute()); });
    } else if (!value_) {
      value_.emplace(compute());
    }
    return *value_;
  }

 private:
  mutable ThreadPool::Once once_;
  mutable std::optional<T> value_;
};

}  // namespace bqemu
