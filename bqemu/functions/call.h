#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "bqemu/base/error.h"
#include "bqemu/base/random.h"
#include "bqemu/column/builder.h"
#include "bqemu/types/time_zone.h"

namespace bqemu {

// What holds for a whole statement and a function may depend on.
struct Environment {
  Timestamp now;
  TimeZone zone;
};

// One call of a function in a plan: what all its batches and threads share.
class CallSite {
 public:
  CallSite(Type result_type, bool safe, std::string collation = "")
      : result_type_(std::move(result_type)), safe_(safe), collation_(std::move(collation)) {}

  // What `prepare` makes of the text of argument `index`, remembered from earlier rows.
  std::shared_ptr<const void> Prepared(
      size_t index, std::string_view text,
      absl::FunctionRef<std::shared_ptr<const void>()> prepare) const;

 private:
  friend class Call;

  Type result_type_;
  bool safe_;
  std::string collation_;
  mutable std::mutex mutex_;
  mutable absl::flat_hash_map<std::pair<size_t, std::string>, std::shared_ptr<const void>>
      prepared_;
};

// What Call::Fail returns.
struct RowFailure {};

// A value, NULL, or a failure. Under SAFE a failure is NULL, and otherwise Fail has thrown.
template <typename T>
struct RowResult : std::optional<T> {
  using std::optional<T>::optional;
  RowResult(RowFailure /*failure*/) {}  // NOLINT(google-explicit-constructor)
};

// A function's view of one batch. No argument is a dictionary.
class Call {
 public:
  Call(const CallSite& site, const Environment& environment, std::span<const Column> arguments,
       size_t size)
      : site_(site), environment_(environment), arguments_(arguments), size_(size) {}

  size_t size() const { return size_; }
  std::span<const Column> arguments() const { return arguments_; }
  const Column& argument(size_t index) const { return arguments_[index]; }
  const Type& result_type() const { return site_.result_type_; }
  bool safe() const { return site_.safe_; }
  std::string_view collation() const { return site_.collation_; }  // Of the STRING arguments.
  const CallSite& site() const { return site_; }
  const Environment& environment() const { return environment_; }
  const TimeZone& zone() const { return environment_.zone; }

  // For a volatile function: row i draws from random() at index first_draw() + i.
  RandomKey random() const { return random_; }
  uint64_t first_draw() const { return first_draw_; }
  void SetRandom(RandomKey key, uint64_t first_draw) {
    random_ = key;
    first_draw_ = first_draw;
  }

  // Fails the statement, or under SAFE just the row, and then formats nothing.
  template <typename... Args>
  RowFailure Fail(const absl::FormatSpec<Args...>& format, const Args&... args) const {
    if (!safe()) bqemu::Fail(format, args...);
    return {};
  }

  // An empty string to build a row's text in. The adapter copies the result out of it.
  std::string& scratch() {
    scratch_.clear();
    return scratch_;
  }

  // The elements of an ARRAY result; see ArrayWriter.
  ColumnBuilder& elements();

  // Flags the rows in which any argument is NULL, leaving out those whose bit is set in `except`.
  // Empty if there are none.
  Buffer NullRows(uint64_t except = 0) const;

 private:
  const CallSite& site_;
  const Environment& environment_;
  std::span<const Column> arguments_;
  size_t size_;
  RandomKey random_;
  uint64_t first_draw_ = 0;
  std::string scratch_;
  std::unique_ptr<ColumnBuilder> elements_;
};

}  // namespace bqemu
