#include <utility>

#include "bqemu/analyzer/analyze.h"
#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/types/numeric.h"

namespace bqemu {
namespace {

using enum TypeKind;

TypeModifiers ResolveParameters(const Type& type, const ast::TypeName& name) {
  const std::vector<int64_t>& given = name.parameters;
  const Position position = name.name.position;
  const std::string kind = type.ToString();
  if (given.empty()) return {};
  if (type.is(kString) || type.is(kBytes)) {
    if (given.size() > 1)
      FailAt(position, "%s type can only have one parameter. Found %d parameters", kind,
             given.size());
    if (given[0] == 0) FailAt(position, "%s length must be more than 0", kind);
    return {.max_length = given[0]};
  }
  if (!type.is(kNumeric) && !type.is(kBigNumeric))
    FailAt(position, "%s does not support type parameters", kind);
  if (given.size() > 2)
    FailAt(position, "%s type can only have 1 or 2 parameters. Found %d parameters", kind,
           given.size());
  const int most_scale = type.is(kNumeric) ? kNumericScale : kBigNumericScale;
  const int most_digits = type.is(kNumeric) ? kNumericIntegerDigits : kBigNumericIntegerDigits;
  const int64_t scale = given.size() == 2 ? given[1] : 0;
  if (scale > most_scale)
    FailAt(position, "In %s(P, S), S must be between 0 and %d", kind, most_scale);
  if (given[0] < std::max<int64_t>(scale, 1) || given[0] > scale + most_digits) {
    FailAt(position, "In %s(P, %d), P must be between %d and %d", kind, scale,
           std::max<int64_t>(scale, 1), scale + most_digits);
  }
  return {.precision = static_cast<int>(given[0]), .scale = static_cast<int>(scale)};
}

Type ResolveScalar(const ast::TypeName& name) {
  const std::optional<Type> type = Type::FromName(name.name.name);
  if (!type) {
    if (EqualsIgnoreCase(name.name.name, "GEOGRAPHY"))
      NotImplemented("GEOGRAPHY", name.name.position);
    const std::vector<std::string> known{"INT64",    "FLOAT64", "NUMERIC",   "BIGNUMERIC",
                                         "BOOL",     "STRING",  "BYTES",     "DATE",
                                         "DATETIME", "TIME",    "TIMESTAMP", "JSON"};
    FailAt(name.name.position, "Type not found: %s%s", name.name.name,
           DidYouMean(name.name.name, known));
  }
  TypeModifiers modifiers = ResolveParameters(*type, name);
  if (name.collation != nullptr) {
    if (!type->is(kString))
      FailAt(name.collation->position, "COLLATE can only be applied to the type STRING");
    modifiers.collation = ResolveCollation(*name.collation);
  }
  return type->With(std::move(modifiers));
}

}  // namespace

Type ResolvePlainType(const ast::TypeName& name, std::string_view place) {
  Type type = ResolveType(name);
  if (type.HasParameters())
    FailAt(name.name.position, "Parameterized types are not allowed in %s", place);
  return type;
}

Type ResolveType(const ast::TypeName& name) {
  CheckStack();
  if (name.name.name == "STRUCT") {
    std::vector<Field> fields;
    for (const ast::ColumnDefinition& member : name.members)
      fields.push_back({member.name.name, ResolveType(member.type)});
    return Type::Struct(std::move(fields));
  }
  if (name.members.empty()) return ResolveScalar(name);
  Type element = ResolveType(name.members[0].type);
  if (name.name.name == "ARRAY") {
    if (element.is_array()) FailAt(name.name.position, "Arrays of arrays are not supported");
    return Type::Array(std::move(element));
  }
  if (!element.is(kDate) && !element.is(kDatetime) && !element.is(kTimestamp)) {
    FailAt(name.name.position, "Unsupported type: RANGE<%s> is not supported", element.ToString());
  }
  return Type::Range(std::move(element));
}

std::string ResolveCollation(const ast::Expr& specification) {
  const auto* literal = specification.As<ast::Literal>();
  if (literal == nullptr || literal->kind != ast::Literal::Kind::kString) {
    FailAt(specification.position, "COLLATE must be followed by a string literal");
  }
  if (!literal->text.empty() && literal->text != "und:ci") {
    FailAt(specification.position,
           "Collation '%s' in collate function is not supported; use 'und:ci' or ''",
           literal->text);
  }
  return literal->text;
}

}  // namespace bqemu
