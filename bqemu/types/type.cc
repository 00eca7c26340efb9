#include "bqemu/types/type.h"

#include <algorithm>
#include <array>
#include <utility>

#include <absl/strings/str_format.h>

#include "bqemu/base/limits.h"
#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"

namespace bqemu {

using enum TypeKind;

struct Type::Details {
  Type element;
  std::vector<Field> fields;
  TypeModifiers modifiers;
};

namespace {

template <typename Predicate>
bool AnyPart(const Type& type, Predicate holds) {
  if (holds(type)) return true;
  if (type.is_array()) return AnyPart(type.element(), holds);
  if (!type.is_struct()) return false;
  CheckStack();
  return std::ranges::any_of(type.fields(),
                             [&](const Field& field) { return AnyPart(field.type, holds); });
}

bool Same(const Type& a, const Type& b, bool compare_names) {
  if (a.kind() != b.kind()) return false;
  if (a.is_array() || a.is(kRange)) return Same(a.element(), b.element(), compare_names);
  if (!a.is_struct() || a.fields().data() == b.fields().data()) return true;
  CheckStack();
  return std::ranges::equal(a.fields(), b.fields(), [&](const Field& x, const Field& y) {
    return (!compare_names || x.name == y.name) && Same(x.type, y.type, compare_names);
  });
}

}  // namespace

std::string_view KindName(TypeKind kind) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"BOOL", "INT64", "NUMERIC", "BIGNUMERIC", "FLOAT64", "STRING", "BYTES", "DATE", "TIME",
       "DATETIME", "TIMESTAMP", "INTERVAL", "JSON", "RANGE", "ARRAY", "STRUCT"});
  return kNames[static_cast<size_t>(kind)];
}

Type::Type(TypeKind kind, Details details)
    : kind_(kind), details_(std::make_shared<const Details>(std::move(details))) {}

Type Type::Array(Type element) { return {kArray, {.element = std::move(element)}}; }
Type Type::Range(Type element) { return {kRange, {.element = std::move(element)}}; }
Type Type::Struct(std::vector<Field> fields) { return {kStruct, {.fields = std::move(fields)}}; }

std::optional<Type> Type::FromName(std::string_view name) {
  for (auto i = static_cast<int>(kBool); i <= static_cast<int>(kJson); ++i) {
    const auto kind = static_cast<TypeKind>(i);
    if (EqualsIgnoreCase(name, KindName(kind))) return kind;
  }
  static constexpr auto kAliases =
      std::to_array<std::pair<std::string_view, TypeKind>>({{"INT", kInt64},
                                                            {"SMALLINT", kInt64},
                                                            {"INTEGER", kInt64},
                                                            {"BIGINT", kInt64},
                                                            {"TINYINT", kInt64},
                                                            {"BYTEINT", kInt64},
                                                            {"BOOLEAN", kBool},
                                                            {"DECIMAL", kNumeric},
                                                            {"BIGDECIMAL", kBigNumeric}});
  for (const auto& [alias, kind] : kAliases) {
    if (EqualsIgnoreCase(name, alias)) return kind;
  }
  return std::nullopt;
}

const Type& Type::element() const { return details_->element; }

std::span<const Field> Type::fields() const {
  return details_ == nullptr ? std::span<const Field>() : details_->fields;
}

const TypeModifiers& Type::modifiers() const {
  static const TypeModifiers kNone;
  return details_ == nullptr ? kNone : details_->modifiers;
}

Type Type::With(TypeModifiers modifiers) const {
  if (modifiers == TypeModifiers{}) return kind_;
  return {kind_, {.modifiers = std::move(modifiers)}};
}

Type Type::WithCollation(std::string_view collation) const {
  TypeModifiers changed = modifiers();
  changed.collation = collation;
  return With(std::move(changed));
}

bool Type::HasParameters() const {
  return details_ != nullptr &&
         AnyPart(*this, [](const Type& part) { return part.modifiers().has_parameters(); });
}

bool Type::HasCollation() const {
  return details_ != nullptr &&
         AnyPart(*this, [](const Type& part) { return !part.collation().empty(); });
}

bool Type::Contains(TypeKind kind) const {
  return AnyPart(*this, [&](const Type& part) { return part.is(kind); });
}

Type Type::WithoutParameters() const {
  if (!HasParameters()) return *this;
  if (is_array()) return Array(element().WithoutParameters());
  if (!is_struct()) return With({.collation = collation()});
  std::vector<Field> plain = details_->fields;
  for (Field& field : plain) field.type = field.type.WithoutParameters();
  return Struct(std::move(plain));
}

std::string Type::ToString() const {
  CheckStack();
  const std::string_view name = KindName(kind_);
  if (is_array() || is(kRange)) return absl::StrFormat("%s<%s>", name, element().ToString());
  if (is_struct()) {
    return absl::StrFormat("STRUCT<%s>", Join(fields(), ", ", [](const Field& field) {
                             return (field.name.empty() ? "" : IdentifierText(field.name) + " ") +
                                    field.type.ToString();
                           }));
  }
  const TypeModifiers& m = modifiers();
  if (m.max_length) return absl::StrFormat("%s(%d)", name, *m.max_length);
  if (!m.precision) return std::string(name);
  if (m.scale == 0) return absl::StrFormat("%s(%d)", name, *m.precision);
  return absl::StrFormat("%s(%d, %d)", name, *m.precision, m.scale);
}

bool Type::Equivalent(const Type& other) const { return Same(*this, other, false); }
bool operator==(const Type& a, const Type& b) { return Same(a, b, true); }

}  // namespace bqemu
