#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "bqemu/types/scalars.h"
#include "bqemu/types/type.h"

namespace bqemu {

// One SQL value with its type: a literal, a parameter, or a cell of a result.
class Value {
 public:
  Value() = default;  // A NULL INT64.
  explicit Value(bool x) : type_(TypeKind::kBool), data_(x) {}
  explicit Value(int x) : Value(int64_t{x}) {}
  explicit Value(int64_t x) : data_(x) {}
  explicit Value(double x) : type_(TypeKind::kFloat64), data_(x) {}
  explicit Value(Numeric x) : type_(TypeKind::kNumeric), data_(x) {}
  explicit Value(BigNumeric x) : type_(TypeKind::kBigNumeric), data_(x) {}
  explicit Value(Date x) : type_(TypeKind::kDate), data_(x.days) {}
  explicit Value(Time x) : type_(TypeKind::kTime), data_(x.micros) {}
  explicit Value(Datetime x) : type_(TypeKind::kDatetime), data_(x.micros) {}
  explicit Value(Timestamp x) : type_(TypeKind::kTimestamp), data_(x.micros) {}
  explicit Value(Interval x) : type_(TypeKind::kInterval), data_(x) {}
  explicit Value(const char* text) : Value(std::string(text)) {}
  explicit Value(std::string text) : type_(TypeKind::kString), data_(std::move(text)) {}
  explicit Value(Bytes x) : type_(TypeKind::kBytes), data_(std::string(x)) {}

  static Value Null(Type type) { return {std::move(type), std::monostate()}; }
  static Value Array(Type element, std::vector<Value> elements);
  static Value Struct(Type type, std::vector<Value> fields);

  // Dates and times are held as int64_t; STRING, BYTES and JSON as std::string.
  using Children = std::shared_ptr<const std::vector<Value>>;
  using Data = std::variant<std::monostate, bool, int64_t, double, Numeric, BigNumeric, Interval,
                            Range, std::string, Children>;
  Value(Type type, Data data) : type_(std::move(type)), data_(std::move(data)) {}

  const Type& type() const { return type_; }
  const Data& data() const { return data_; }
  bool is_null() const { return data_.index() == 0; }
  bool is_true() const { return type_.is(TypeKind::kBool) && !is_null() && as_bool(); }

  // Each requires a value of that type, other than NULL.
  bool as_bool() const { return std::get<bool>(data_); }
  int64_t as_int64() const { return std::get<int64_t>(data_); }
  double as_float64() const { return std::get<double>(data_); }
  Numeric as_numeric() const { return std::get<Numeric>(data_); }
  BigNumeric as_bignumeric() const { return std::get<BigNumeric>(data_); }
  Date as_date() const { return {as_int64()}; }
  Time as_time() const { return {as_int64()}; }
  Datetime as_datetime() const { return {as_int64()}; }
  Timestamp as_timestamp() const { return {as_int64()}; }
  Interval as_interval() const { return std::get<Interval>(data_); }
  Range as_range() const { return std::get<Range>(data_); }
  const std::string& as_string() const { return std::get<std::string>(data_); }   // Or BYTES, JSON.
  std::span<const Value> children() const { return *std::get<Children>(data_); }  // ARRAY, STRUCT.

  // For people to read: 2024-06-15, [a, b], NULL.
  std::string ToString() const;

  // As a SQL literal: DATE "2024-06-15", ["a", "b"], NULL.
  std::string ToSql() const;

  // The size that BigQuery bills for.
  int64_t LogicalBytes() const;

  // Identity rather than SQL's equality: NULL is NULL, and NaN is NaN.
  friend bool operator==(const Value& a, const Value& b);
  friend std::ostream& operator<<(std::ostream& out, const Value& value);

 private:
  Type type_;
  Data data_;
};

// What each non-NULL scalar of this kind is billed for, apart from its text.
int64_t FixedLogicalBytes(TypeKind kind);

}  // namespace bqemu
