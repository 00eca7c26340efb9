#include "bqemu/analyzer/assignments.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/base/text.h"

namespace bqemu::analysis {
namespace {

ExprPtr ResolveDefault(Analyzer& analyzer, const ColumnSchema& column) {
  const ast::Expr* written = column.default_value.expr;
  if (written == nullptr) return MakeConstant(Value::Null(column.type.WithoutParameters()));
  const Surroundings none;
  const ExprPtr value = Resolve({analyzer, Scope(none, 0), "a column's default value"}, *written);
  if (value->has_subquery)
    FailAt(written->position, "A column default value expression must not contain a subquery");
  if (!Coerces(*value, column.type)) {
    FailAt(written->position,
           "Column default value of type %s cannot be assigned to %s, which has type %s",
           value->type.ToString(), column.name, column.type.ToString());
  }
  return Convert(analyzer, value, column.type);
}

void FillDefaults(Analyzer& analyzer, const TableDefinition& table, Exprs& values) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] == nullptr) values[i] = ResolveDefault(analyzer, table.columns[i]);
  }
}

void CheckCount(size_t given, size_t listed, Position position) {
  if (given != listed)
    FailAt(position, "Inserted row has wrong column count; Has %d, expected %d", given, listed);
}

// One item of SET: the column, then the fields within it.
struct Update {
  std::vector<size_t> path;
  ExprPtr value;
};

// `updates` are sorted, and agree in their first `depth` steps, which lead to `old`.
ExprPtr Apply(Analyzer& analyzer, const ExprPtr& old, std::span<const Update> updates,
              size_t depth) {
  if (updates[0].path.size() == depth) return updates[0].value;
  Exprs fields;
  for (size_t i = 0; i < old->type.fields().size(); ++i) {
    const auto own = std::ranges::equal_range(
        updates, i, {}, [&](const Update& update) { return update.path[depth]; });
    fields.push_back(own.empty() ? MakeGetField(old, i)
                                 : Apply(analyzer, MakeGetField(old, i), own, depth + 1));
  }
  const ExprPtr refusal =
      MakeCall("ERROR", {MakeConstant(Value("Cannot set field of NULL " + old->type.ToString()))});
  return MakeIf(MakeCall("IS NULL", {old}), Convert(analyzer, refusal, old->type),
                MakeExpr(old->type, expr::MakeStruct(), std::move(fields)));
}

std::vector<size_t> ResolveTargetPath(const Context& context, const Names& target, size_t columns,
                                      const ast::Expr& written) {
  const Surroundings none;
  const Scope root(none, 0);
  ExprPtr e = Resolve({context.analyzer, Scope(root, &target, 0), "UPDATE clause"}, written);
  std::vector<size_t> path;
  for (; e->As<expr::GetField>() != nullptr; e = e->arguments[0])
    path.insert(path.begin(), e->As<expr::GetField>()->index);
  const size_t column =
      std::ranges::find_if(target.columns,
                           [&](const NamedColumn& each) { return SameExpr(*each.value, *e); }) -
      target.columns.begin();
  if (column >= columns)
    FailAt(written.position,
           "UPDATE ... SET does not support updating this expression; name a column or a field");
  path.insert(path.begin(), column);
  return path;
}

}  // namespace

std::vector<size_t> ResolveInsertColumns(const TableDefinition& table, const ast::Path& listed,
                                         Position position) {
  if (listed.empty() && table.by_ingestion_time()) {
    FailAt(position,
           "Omitting INSERT target column list is unsupported for ingestion-time partitioned table "
           "%s.%s",
           table.name.in.dataset, table.name.name);
  }
  std::vector<size_t> indices(listed.empty() ? table.columns.size() : 0);
  std::ranges::iota(indices, 0);
  for (const ast::Identifier& name : listed) {
    const ColumnSchema* column = table.FindColumn(name.name);
    if (column == nullptr)
      FailAt(name.position, "Column %s is not present in table %s", name.name, table.name.ToPath());
    const size_t index = column - table.columns.data();
    if (std::ranges::contains(indices, index))
      FailAt(name.position, "INSERT has columns with duplicate name: %s", name.name);
    indices.push_back(index);
  }
  return indices;
}

Exprs ResolveInsertRow(const Context& context, const TableDefinition& table,
                       std::span<const size_t> listed, const ast::ValuesRow& row) {
  CheckCount(row.values.size(), listed.size(), row.position);
  Exprs values(table.columns.size());
  for (size_t i = 0; i < listed.size(); ++i) {
    if (row.values[i]->As<ast::Default>() != nullptr) continue;
    const ColumnSchema& column = table.columns[listed[i]];
    const ExprPtr value = Resolve(context, *row.values[i]);
    if (!Coerces(*value, column.type)) {
      FailAt(row.values[i]->position,
             "Value has type %s which cannot be inserted into column %s, which has type %s",
             value->type.ToString(), column.name, column.type.ToString());
    }
    values[listed[i]] = Convert(context.analyzer, value, column.type);
  }
  FillDefaults(context.analyzer, table, values);
  return values;
}

Exprs ResolveInsertFrom(Analyzer& analyzer, const TableDefinition& table,
                        std::span<const size_t> listed, const NamedColumns& source,
                        Position position) {
  CheckCount(source.size(), listed.size(), position);
  Exprs values(table.columns.size());
  for (size_t i = 0; i < listed.size(); ++i) {
    const ColumnSchema& column = table.columns[listed[i]];
    const ExprPtr& value = source[i].literal != nullptr ? source[i].literal : source[i].value;
    if (!Coerces(*value, column.type)) {
      FailAt(
          position,
          "Query column %d has type %s which cannot be inserted into column %s, which has type %s",
          i + 1, value->type.ToString(), column.name, column.type.ToString());
    }
    values[listed[i]] = Convert(analyzer, value, column.type);
  }
  FillDefaults(analyzer, table, values);
  return values;
}

Exprs ResolveUpdates(const Context& context, const TableDefinition& table, const Names& target,
                     std::span<const ast::Assignment> assignments) {
  std::vector<Update> updates;
  for (const ast::Assignment& assignment : assignments) {
    Update update{ResolveTargetPath(context, target, table.columns.size(), *assignment.target)};
    const std::string name = ImplicitAlias(*assignment.target);
    for (const Update& earlier : updates) {
      const auto [a, b] = std::ranges::mismatch(earlier.path, update.path);
      if (a != earlier.path.end() && b != update.path.end()) continue;
      FailAt(assignment.target->position, "Update item %s %s", name,
             earlier.path == update.path ? "assigned more than once" : "overlaps with another");
    }
    const ColumnSchema* field = &table.columns[update.path[0]];
    for (const size_t index : std::span(update.path).subspan(1)) field = &field->fields[index];
    update.value = assignment.value->As<ast::Default>() != nullptr
                       ? ResolveDefault(context.analyzer, *field)
                       : Resolve(context, *assignment.value);
    if (!Coerces(*update.value, field->type)) {
      FailAt(assignment.value->position,
             "Value of type %s cannot be assigned to %s, which has type %s",
             update.value->type.ToString(), name, field->type.ToString());
    }
    update.value = Convert(context.analyzer, update.value, field->type);
    updates.push_back(std::move(update));
  }
  std::ranges::sort(updates, {}, &Update::path);
  Exprs values(table.columns.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const auto own = std::ranges::equal_range(updates, i, {},
                                              [](const Update& update) { return update.path[0]; });
    if (!own.empty()) values[i] = Apply(context.analyzer, target.columns[i].value, own, 1);
  }
  return values;
}

}  // namespace bqemu::analysis

namespace bqemu {

void CheckDefault(const ColumnSchema& column, const AnalysisInput& input) {
  analysis::Analyzer analyzer(input);
  analysis::ResolveDefault(analyzer, column);
}

}  // namespace bqemu
