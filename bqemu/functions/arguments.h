#pragma once

#include <bit>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>

#include <absl/status/statusor.h>

#include "bqemu/base/text.h"
#include "bqemu/functions/call.h"
#include "bqemu/functions/function.h"

// The C++ types that a per-row function may take, and how each is read from a column.
//
//   bool, int64_t, double, and the types of scalars.h   that SQL type; a NULL makes the result NULL
//   DatePart                                            a keyword such as MONTH
//   Array<T>                                            ARRAY<T>, for a scalar T
//   Prepared<P>, Prepared<P, Bytes>                     text that P::Prepare parses once
//   TimeZone                                            an optional zone, by default the script's
//   AnyValue                                            a value of any type, which may be NULL
//   Nullable<T>                                         T, but NULL reaches the function
//   Optional<T>                                         T, but the caller may leave it out
//   Repeated<T>                                         all remaining arguments

namespace bqemu {

template <typename T>
struct SqlType;

template <TypeKind kKind, typename StoredAs>
struct ScalarSqlType {
  using Cell = StoredAs;
  static TypePattern Pattern() { return kKind; }
};

template <>
struct SqlType<bool> : ScalarSqlType<TypeKind::kBool, bool> {};
template <>
struct SqlType<int64_t> : ScalarSqlType<TypeKind::kInt64, int64_t> {};
template <>
struct SqlType<double> : ScalarSqlType<TypeKind::kFloat64, double> {};
template <>
struct SqlType<Numeric> : ScalarSqlType<TypeKind::kNumeric, Numeric> {};
template <>
struct SqlType<BigNumeric> : ScalarSqlType<TypeKind::kBigNumeric, BigNumeric> {};
template <>
struct SqlType<String> : ScalarSqlType<TypeKind::kString, TextCell> {};
template <>
struct SqlType<Bytes> : ScalarSqlType<TypeKind::kBytes, TextCell> {};
template <>
struct SqlType<Json> : ScalarSqlType<TypeKind::kJson, TextCell> {};
template <>
struct SqlType<Date> : ScalarSqlType<TypeKind::kDate, int64_t> {};
template <>
struct SqlType<Time> : ScalarSqlType<TypeKind::kTime, int64_t> {};
template <>
struct SqlType<Datetime> : ScalarSqlType<TypeKind::kDatetime, int64_t> {};
template <>
struct SqlType<Timestamp> : ScalarSqlType<TypeKind::kTimestamp, int64_t> {};
template <>
struct SqlType<Interval> : ScalarSqlType<TypeKind::kInterval, Interval> {};

template <>
struct SqlType<Range> {
  using Cell = Range;
  static TypePattern Pattern() { return kRangeOfT; }
};

template <>
struct SqlType<DatePart> {
  using Cell = int64_t;
  static TypePattern Pattern() { return TypePattern::Kind::kDatePart; }
};

template <typename T>
using CellOf = typename SqlType<T>::Cell;

template <typename T>
T FromCell(const CellOf<T>& cell) {
  if constexpr (std::is_same_v<CellOf<T>, TextCell>) {
    return T(cell.view());
  } else {
    return std::bit_cast<T>(cell);
  }
}

template <typename T>
class Array {
 public:
  Array(const Column& elements, ArrayCell run) : elements_(elements.Read<CellOf<T>>()), run_(run) {}

  size_t size() const { return run_.length; }
  bool IsNull(size_t index) const { return elements_.IsNull(run_.offset + index); }
  T operator[](size_t index) const { return FromCell<T>(elements_[run_.offset + index]); }

 private:
  CellReader<CellOf<T>> elements_;
  ArrayCell run_;
};

// P has `static absl::StatusOr<P> Prepare(Text text)`, whose error fails the row. Threads share it.
template <typename P, typename Text = String>
struct Prepared {
  const P& value;
  const P* operator->() const { return &value; }
};

struct AnyValue {
  const Column& column;
  size_t row;

  const Type& type() const { return column.type(); }
  bool is_null() const { return column.IsNull(row); }
};

template <typename T>
struct Nullable : std::optional<T> {
  using std::optional<T>::optional;
};

template <typename T>
struct Optional : std::optional<T> {
  using std::optional<T>::optional;
};

// For a scalar T or AnyValue.
template <typename T>
class Repeated {
 public:
  Repeated(std::span<const Column> columns, size_t row) : columns_(columns), row_(row) {}

  size_t size() const { return columns_.size(); }
  T operator[](size_t index) const {
    if constexpr (std::is_same_v<T, AnyValue>) {
      return {columns_[index], row_};
    } else {
      return FromCell<T>(columns_[index].template Get<CellOf<T>>(row_));
    }
  }

 private:
  std::span<const Column> columns_;
  size_t row_;
};

// A batch of short values is soon done. One of long values checks for an interruption at each.
inline constexpr size_t kLongTextBytes = 512;
inline constexpr size_t kLongArrayLength = 64;

// Reads argument `index` row by row. Load comes before Get, and is false if the row has failed.
template <typename T>
class ArgumentReader {
 public:
  static constexpr bool kSeesNull = false;
  static Parameter Declare() { return {SqlType<T>::Pattern()}; }

  ArgumentReader(std::span<const Column> arguments, size_t index)
      : cells_(arguments[index].Read<CellOf<T>>()) {}
  bool Load(Call& /*call*/, [[maybe_unused]] size_t row) {
    if constexpr (std::is_same_v<CellOf<T>, TextCell>) {
      if (cells_[row].size() >= kLongTextBytes) [[unlikely]]
        CheckInterruption();
    }
    return true;
  }
  T Get(size_t row) const { return FromCell<T>(cells_[row]); }

 private:
  CellReader<CellOf<T>> cells_;
};

// For readers that need no more than the columns.
template <bool kPassesNull>
struct ColumnsReader {
  static constexpr bool kSeesNull = kPassesNull;

  ColumnsReader(std::span<const Column> arguments, size_t index)
      : columns(arguments.subspan(index)) {}
  bool Load(Call& /*call*/, size_t /*row*/) { return true; }

  std::span<const Column> columns;
};

template <typename T>
struct ArgumentReader<Array<T>> : ColumnsReader<false> {
  using ColumnsReader::ColumnsReader;
  static Parameter Declare() { return {Type::Array(SqlType<T>::Pattern().type)}; }
  bool Load(Call& /*call*/, size_t row) {
    if (columns[0].template Get<ArrayCell>(row).length >= kLongArrayLength) CheckInterruption();
    return true;
  }
  Array<T> Get(size_t row) const {
    return {columns[0].elements(), columns[0].template Get<ArrayCell>(row)};
  }
};

template <>
struct ArgumentReader<AnyValue> : ColumnsReader<true> {
  using ColumnsReader::ColumnsReader;
  static Parameter Declare() { return {kAnyType}; }
  AnyValue Get(size_t row) const { return {columns[0], row}; }
};

template <typename T>
struct ArgumentReader<Repeated<T>> : ColumnsReader<std::is_same_v<T, AnyValue>> {
  using ColumnsReader<std::is_same_v<T, AnyValue>>::ColumnsReader;
  static Parameter Declare() {
    return {ArgumentReader<T>::Declare().type, Parameter::Count::kRepeated};
  }
  Repeated<T> Get(size_t row) const { return {this->columns, row}; }
};

template <typename T>
class ArgumentReader<Nullable<T>> : public ArgumentReader<T> {
 public:
  static constexpr bool kSeesNull = true;

  ArgumentReader(std::span<const Column> arguments, size_t index)
      : ArgumentReader<T>(arguments, index), column_(arguments[index]) {}
  bool Load(Call& call, size_t row) {
    return column_.IsNull(row) || ArgumentReader<T>::Load(call, row);
  }
  Nullable<T> Get(size_t row) const {
    return column_.IsNull(row) ? Nullable<T>()
                               : Nullable<T>(std::in_place, ArgumentReader<T>::Get(row));
  }

 private:
  const Column& column_;
};

template <typename T>
class ArgumentReader<Optional<T>> {
 public:
  static constexpr bool kSeesNull = ArgumentReader<T>::kSeesNull;
  static Parameter Declare() {
    Parameter parameter = ArgumentReader<T>::Declare();
    parameter.count = Parameter::Count::kOptional;
    return parameter;
  }

  ArgumentReader(std::span<const Column> arguments, size_t index) {
    if (index < arguments.size()) given_.emplace(arguments, index);
  }
  bool Load(Call& call, size_t row) { return !given_ || given_->Load(call, row); }
  Optional<T> Get(size_t row) const {
    return given_ ? Optional<T>(std::in_place, given_->Get(row)) : Optional<T>();
  }

 private:
  std::optional<ArgumentReader<T>> given_;
};

template <typename P, typename Text>
class ArgumentReader<Prepared<P, Text>> {
 public:
  static constexpr bool kSeesNull = false;
  static Parameter Declare() { return {.type = SqlType<Text>::Pattern(), .prepared = true}; }

  ArgumentReader(std::span<const Column> arguments, size_t index)
      : texts_(arguments[index].Read<TextCell>()), index_(index) {}

  bool Load(Call& call, size_t row) {
    if (const TextCell& text = texts_[row]; loaded_ == nullptr || !(*loaded_ == text))
      Prepare(call, text);
    if (!prepared_->ok()) call.Fail("%s", prepared_->status().message());
    return prepared_->ok();
  }
  Prepared<P, Text> Get(size_t /*row*/) const { return {**prepared_}; }

 private:
  [[gnu::noinline]] void Prepare(Call& call, const TextCell& text) {
    CheckInterruption();
    loaded_ = &text;
    prepared_ = std::static_pointer_cast<const absl::StatusOr<P>>(call.site().Prepared(
        index_, text.view(),
        [&] { return std::make_shared<absl::StatusOr<P>>(P::Prepare(Text(text.view()))); }));
  }

  CellReader<TextCell> texts_;
  size_t index_;
  const TextCell* loaded_ = nullptr;
  std::shared_ptr<const absl::StatusOr<P>> prepared_;
};

struct NamedZone {
  static absl::StatusOr<NamedZone> Prepare(String name) {
    if (const std::optional<TimeZone> zone = TimeZone::Parse(name)) return NamedZone{*zone};
    return absl::InvalidArgumentError("Invalid time zone: " + std::string(name));
  }

  TimeZone zone;
};

template <>
class ArgumentReader<TimeZone> : public ArgumentReader<Optional<Prepared<NamedZone>>> {
  using Named = ArgumentReader<Optional<Prepared<NamedZone>>>;

 public:
  using Named::Named;
  bool Load(Call& call, size_t row) {
    default_ = &call.zone();
    return Named::Load(call, row);
  }
  const TimeZone& Get(size_t row) const {
    const Optional<Prepared<NamedZone>> named = Named::Get(row);
    return named ? named->value.zone : *default_;
  }

 private:
  const TimeZone* default_ = nullptr;
};

}  // namespace bqemu
