#include "bqemu/analyzer/scope.h"

#include <algorithm>
#include <utility>

#include "bqemu/base/text.h"
#include "bqemu/plan/rewrite.h"

namespace bqemu::analysis {
namespace {

constexpr size_t kIndexedFrom = 32;

void Consider(const NamedColumn& candidate, const ast::Identifier& name, bool merges_equal,
              const NamedColumn*& found) {
  if (found != nullptr && !(merges_equal && SameExpr(*found->value, *candidate.value))) {
    FailAt(name.position, "Column name %s is ambiguous", name.name);
  }
  found = &candidate;
}

const NamedColumn* Search(const NamedColumns& columns, const ast::Identifier& name,
                          bool merges_equal) {
  const NamedColumn* found = nullptr;
  for (const NamedColumn& column : columns) {
    if (EqualsIgnoreCase(column.name, name.name)) Consider(column, name, merges_equal, found);
  }
  return found;
}

}  // namespace

const RangeVariable* Scope::FindRange(std::string_view name) const {
  if (names_ == nullptr) return nullptr;
  const auto found = std::ranges::find_if(names_->ranges, [&](const RangeVariable& range) {
    return EqualsIgnoreCase(range.name, name);
  });
  return found == names_->ranges.end() ? nullptr : &*found;
}

const NamedColumn* Scope::FindColumn(const ast::Identifier& name) const {
  if (names_ == nullptr) return nullptr;
  if (names_->columns.size() < kIndexedFrom) return Search(names_->columns, name, merges_equal_);
  if (index_.empty()) {
    for (const NamedColumn& column : names_->columns)
      index_.emplace_back(AsciiLower(column.name), &column);
    std::ranges::sort(index_);
  }
  const NamedColumn* found = nullptr;
  for (const auto& [key, column] : std::ranges::equal_range(index_, AsciiLower(name.name), {},
                                                            &decltype(index_)::value_type::first)) {
    Consider(*column, name, merges_equal_, found);
  }
  return found;
}

CommonTable* Scope::FindTable(std::string_view name) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    for (CommonTable& table : scope->tables_) {
      if (EqualsIgnoreCase(table.name, name)) return &table;
    }
  }
  return nullptr;
}

std::vector<std::string> Scope::VisibleNames() const {
  std::vector<std::string> names;
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    if (scope->names_ == nullptr) continue;
    for (const NamedColumn& column : scope->names_->columns) names.push_back(column.name);
    for (const RangeVariable& range : scope->names_->ranges) names.push_back(range.name);
  }
  if (surroundings_.variables != nullptr)
    std::ranges::move(surroundings_.variables->Names(), std::back_inserter(names));
  return names;
}

CommonTable& Scope::AddTable(const ast::Identifier& name) {
  return tables_.emplace_back(CommonTable{name.name});
}

const NamedColumn* FindColumn(const NamedColumns& columns, const ast::Identifier& name) {
  return Search(columns, name, false);
}

NamedColumns VisibleColumns(const NamedColumns& columns) {
  NamedColumns visible = columns;
  std::erase_if(visible, std::mem_fn(&NamedColumn::hidden));
  return visible;
}

NamedColumns ColumnsOfValue(const ExprPtr& value, std::string name) {
  if (!value->type.is_struct()) return {{std::move(name), value}};
  NamedColumns columns;
  for (const Field& field : value->type.fields())
    columns.push_back({field.name, MakeGetField(value, columns.size())});
  return columns;
}

ExprPtr MakeStructOf(const NamedColumns& columns) {
  std::vector<Field> fields;
  Exprs values;
  for (const NamedColumn& column : columns) {
    if (column.hidden) continue;
    fields.push_back({column.name, column.value->type});
    values.push_back(column.value);
  }
  return MakeExpr(Type::Struct(std::move(fields)), expr::MakeStruct(), std::move(values));
}

void SetAlias(Relation& relation, const ast::Identifier& alias) {
  relation.names.ranges.clear();
  if (!alias) return;
  if (relation.value != nullptr && !relation.value->type.is_struct())
    relation.names.columns[0].name = alias.name;
  relation.names.ranges.push_back({alias.name, relation.names.columns, relation.value});
}

}  // namespace bqemu::analysis
