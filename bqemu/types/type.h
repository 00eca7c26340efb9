#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bqemu {

enum class TypeKind : uint8_t {
  kBool,
  kInt64,
  kNumeric,
  kBigNumeric,
  kFloat64,
  kString,
  kBytes,
  kDate,
  kTime,
  kDatetime,
  kTimestamp,
  kInterval,
  kJson,
  kRange,
  kArray,
  kStruct,
};

// What may be written beside a scalar type. Types that differ only in these are the same type.
struct TypeModifiers {
  std::optional<int64_t> max_length;  // STRING(n), BYTES(n).
  std::optional<int> precision;       // NUMERIC(p, s), BIGNUMERIC(p, s).
  int scale = 0;
  bool round_half_even = false;
  std::string collation;  // Such as "und:ci"; empty for binary order.

  bool has_parameters() const { return max_length || precision; }
  friend bool operator==(const TypeModifiers&, const TypeModifiers&) = default;
};

struct Field;

// A SQL type: an immutable value that is cheap to copy.
class Type {
 public:
  // A scalar type. The default is that of a bare NULL.
  Type(TypeKind kind = TypeKind::kInt64) : kind_(kind) {}  // NOLINT(google-explicit-constructor)
  static Type Array(Type element);
  static Type Range(Type element);
  static Type Struct(std::vector<Field> fields);

  // The scalar type with this name or alias, in any letter case.
  static std::optional<Type> FromName(std::string_view name);

  TypeKind kind() const { return kind_; }
  bool is(TypeKind kind) const { return kind_ == kind; }
  bool is_array() const { return kind_ == TypeKind::kArray; }
  bool is_struct() const { return kind_ == TypeKind::kStruct; }
  bool is_number() const { return kind_ >= TypeKind::kInt64 && kind_ <= TypeKind::kFloat64; }

  const Type& element() const;            // Of an ARRAY or RANGE.
  std::span<const Field> fields() const;  // Of a STRUCT; empty for other types.

  const TypeModifiers& modifiers() const;
  const std::string& collation() const { return modifiers().collation; }
  Type With(TypeModifiers modifiers) const;
  Type WithCollation(std::string_view collation) const;

  // These look at every depth.
  bool HasParameters() const;
  bool HasCollation() const;
  bool Contains(TypeKind kind) const;
  Type WithoutParameters() const;

  bool SupportsEquality() const { return !Contains(TypeKind::kArray) && SupportsGrouping(); }
  bool SupportsGrouping() const { return !Contains(TypeKind::kJson); }
  bool SupportsOrdering() const { return !is_array() && !is_struct() && !is(TypeKind::kJson); }

  // As SQL spells it: "ARRAY<STRUCT<a INT64, b STRING(10)>>".
  std::string ToString() const;

  // The same but for the names of STRUCT fields.
  bool Equivalent(const Type& other) const;
  friend bool operator==(const Type& a, const Type& b);

 private:
  struct Details;

  Type(TypeKind kind, Details details);

  TypeKind kind_;
  std::shared_ptr<const Details> details_;
};

// A member of a STRUCT or a column of a result. The name may be empty.
struct Field {
  std::string name;
  Type type;
};

std::string_view KindName(TypeKind kind);

}  // namespace bqemu
