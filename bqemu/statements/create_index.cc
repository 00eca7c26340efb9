#include <algorithm>
#include <array>
#include <utility>

#include "bqemu/base/text.h"
#include "bqemu/statements/options.h"
#include "bqemu/statements/statements.h"
#include "bqemu/statements/table_edit.h"
#include "bqemu/statements/table_schema.h"

// Search and vector indexes, which are checked and recorded but never built.

namespace bqemu {
namespace {

using enum TypeKind;

void CheckSearchIndex(const ast::CreateIndex& create, const TableDefinition& table,
                      const OptionValues& options) {
  const Value* listed = FindOption(options, "data_types");
  const auto is_indexed = [&](TypeKind kind) {
    if (listed == nullptr) return kind == kString;
    return std::ranges::any_of(listed->children(), [&](const Value& name) {
      return EqualsIgnoreCase(name.ToString(), KindName(kind));
    });
  };
  const auto is_searchable = [&](const ColumnSchema& column) {
    return column.type.Contains(kJson) ||
           std::ranges::any_of(std::array{kString, kInt64, kTimestamp}, [&](TypeKind kind) {
             return is_indexed(kind) && column.type.Contains(kind);
           });
  };
  if (create.columns.empty() && std::ranges::none_of(table.visible_columns(), is_searchable))
    FailAt(create.table[0].position,
           "Table %s has no column of a type that the search index covers", table.name.ToString());
  for (const ast::Identifier& name : create.columns) {
    if (!is_searchable(GetColumn(table, name)))
      FailAt(name.position, "Column %s has no field of a type that the search index covers",
             name.name);
  }
}

void CheckVectorIndex(const ast::CreateIndex& create, const TableDefinition& table,
                      const OptionValues& options) {
  const Position position = create.creation.name[0].position;
  if (create.columns.size() != 1) FailAt(position, "A vector index must be on exactly one column");
  const Type& type = GetColumn(table, create.columns[0]).type;
  const Type& vector = type.is_struct() && !type.fields().empty() ? type.fields()[0].type : type;
  if (vector != Type::Array(kFloat64))
    FailAt(create.columns[0].position,
           "The column of a vector index must be an ARRAY<FLOAT64>, not %s", type.ToString());
  if (!options.contains("index_type"))
    FailAt(position, "A vector index needs the option index_type");
}

}  // namespace

void Run(const ast::CreateIndex& create, const StatementContext& context) {
  const ast::Creation& creation = create.creation;
  context.statistics.statement_type = StatementType("CREATE", creation.kind);
  const TablePtr table = FindWritableTable(create.table, context.analysis());
  TableDefinition definition = *table->definition;
  OptionValues options;
  ApplyOptions(creation.options, creation.kind, context, options);
  CheckIndexColumnOptions(create.column_options, context);
  for (const ast::Identifier& column : create.other_columns) GetColumn(definition, column);
  (creation.kind == ObjectKind::kSearchIndex ? CheckSearchIndex : CheckVectorIndex)(
      create, definition, options);

  // A table has at most one index of each kind, and no two of one name.
  const IndexDefinition index{creation.kind, ast::PathText(creation.name)};
  for (const IndexDefinition& old : definition.indexes) {
    if (old.kind != index.kind && old.name != index.name) continue;
    if (old.kind != index.kind || old.name != index.name ||
        !(creation.if_not_exists || creation.or_replace))
      FailAs(Reason::kDuplicate, "Already Exists: %s %s on table %s", ObjectKindName(old.kind),
             old.name, definition.name.ToString());
    return;
  }
  definition.indexes.push_back(index);
  Redefine(table, std::move(definition), table->data, context);
}

}  // namespace bqemu
