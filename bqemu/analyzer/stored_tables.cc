#include <algorithm>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/base/text.h"
#include "bqemu/catalog/change_log.h"

// What a name in FROM means: a CTE, a table, a view, a wildcard or a view of INFORMATION_SCHEMA.

namespace bqemu::analysis {
namespace {

constexpr std::string_view kTableSuffix = "_TABLE_SUFFIX";

Relation ExpandView(Analyzer& analyzer, const TableDefinition& view, const Scope& scope,
                    Position position) {
  Relation relation;
  InDefinition(scope, view.name, false, position, [&](const Scope& root) {
    relation = ResolveQuery(analyzer, *view.view.query, root);
  });
  NamedColumns columns = std::move(relation.names.columns);
  if (view.names_view_columns) {
    if (columns.size() != view.columns.size())
      FailAt(position, "The query of view %s no longer has the columns that the view names",
             view.name.ToString());
    for (size_t i = 0; i < columns.size(); ++i) columns[i].name = view.columns[i].name;
  }
  return Project(analyzer, std::move(relation.plan), std::move(columns));
}

std::vector<TableDefinitionPtr> FindMatches(const Workspace& workspace, const ObjectName& pattern,
                                            std::string_view prefix) {
  std::vector<TableDefinitionPtr> matches;
  for (const TablePtr& table : workspace.For(pattern.in).GetDataset(pattern.in).tables) {
    const TableDefinition& definition = *table->definition;
    if (!definition.name.name.starts_with(prefix)) continue;
    if (definition.is_view())
      FailAs(Reason::kInvalid, "Views cannot be queried through prefix. First view %s.",
             definition.name.ToString());
    matches.push_back(table->definition);
  }
  if (matches.empty()) FailAs(Reason::kInvalid, "%s does not match any table.", pattern.ToString());
  return matches;
}

// A column that the table lacks is NULL. One of another type is an error, but only if it is read.
ExprPtr ReadAs(Analyzer& analyzer, const Relation& table, const NamedColumn& wanted) {
  const Type& type = wanted.value->type;
  const NamedColumn* own = FindColumn(table.names.columns, {wanted.name});
  if (own == nullptr)
    return MakeConstant(type.is_array() ? Value::Array(type.element(), {}) : Value::Null(type));
  if (own->value->type == type) return own->value;
  const std::string message =
      absl::StrFormat("Cannot read field of type %s as %s Field: %s", own->value->type.ToString(),
                      type.ToString(), wanted.name);
  return Convert(analyzer, MakeCall("ERROR", {MakeConstant(Value(message))}), type);
}

// The newest match gives the columns.
Relation ExpandWildcard(Analyzer& analyzer, const ObjectName& pattern) {
  const std::string prefix = pattern.name.substr(0, pattern.name.size() - 1);
  const std::vector<TableDefinitionPtr> matches = FindMatches(analyzer.workspace, pattern, prefix);
  NamedColumns shape =
      ScanTable(analyzer, *std::ranges::max_element(matches, {}, &TableDefinition::creation_order))
          .names.columns;
  std::vector<Relation> inputs;
  for (const TableDefinitionPtr& match : matches) {
    Relation table = ScanTable(analyzer, match);
    NamedColumns columns;
    for (const NamedColumn& wanted : shape)
      columns.push_back({wanted.name, ReadAs(analyzer, table, wanted)});
    columns.push_back(
        {std::string(kTableSuffix), MakeConstant(Value(match->name.name.substr(prefix.size())))});
    inputs.push_back(Project(analyzer, std::move(table.plan), std::move(columns)));
  }
  Relation all = Combine(analyzer, {}, std::move(inputs), {});
  for (size_t i = 0; i < all.names.columns.size(); ++i)
    all.names.columns[i].hidden = i == shape.size() || shape[i].hidden;
  return all;
}

ExprPtr ResolveMoment(const Context& context, const ast::Expr& written) {
  const ExprPtr moment = Resolve(context, written);
  if (!moment->is_invariant() || moment->has_subquery || !Coerces(*moment, TypeKind::kTimestamp)) {
    FailAt(written.position, "%s must be a constant expression of type TIMESTAMP", context.clause);
  }
  return Convert(context.analyzer, moment, TypeKind::kTimestamp);
}

}  // namespace

Relation ScanTable(Analyzer& analyzer, TableDefinitionPtr table) {
  ++analyzer.table_reads;
  Relation relation;
  op::Scan scan{std::move(table)};
  const TableDefinition& definition = *scan.table;
  scan.columns.reserve(definition.columns.size());
  scan.slots.reserve(definition.columns.size());
  relation.names.columns.reserve(definition.columns.size());
  for (const ColumnSchema& column : definition.columns) {
    const PlanColumn& read =
        scan.columns.emplace_back(analyzer.NewColumn(column.type.WithoutParameters()));
    scan.slots.push_back(column.slot);
    relation.names.columns.push_back({column.name, MakeRef(read), column.name == kPartitionTime});
    if (definition.partitioning && definition.partitioning->slot == column.slot)
      scan.partition_column = read.id;
  }
  if (definition.by_ingestion_time() && definition.partitioning->unit == DatePart::kDay) {
    const ExprPtr day =
        MakeCall("DATE", {relation.names.columns.back().value, MakeConstant(Value("UTC"))});
    relation.names.columns.push_back({std::string(kPartitionDate), day, true});
  }
  relation.plan = {std::move(scan)};
  return relation;
}

Relation ResolveTableName(Analyzer& analyzer, const ast::TableName& name, const Scope& scope) {
  const Position position = name.path[0].position;
  const NameDefaults& defaults = scope.surroundings().defaults;
  const auto reject_as_of = [&] {
    if (name.as_of != nullptr)
      FailAt(name.as_of->position, "FOR SYSTEM_TIME AS OF can only be used with a table");
  };
  if (CommonTable* common = name.path.size() == 1 ? scope.FindTable(name.path[0].name) : nullptr) {
    reject_as_of();
    return ReadCommonTable(analyzer, *common, position);
  }
  if (std::optional<MetadataView> metadata = MetadataView::Resolve(name.path, defaults)) {
    reject_as_of();
    Relation relation = ScanTable(analyzer, metadata->Definition());
    relation.plan.As<op::Scan>()->metadata = std::move(metadata);
    return relation;
  }
  const ObjectName object = analyzer.workspace.ResolveTable(name.path, defaults);
  if (object.name.ends_with('*')) {
    reject_as_of();
    return At(position, [&] { return ExpandWildcard(analyzer, object); });
  }
  const TablePtr table = At(position, [&] { return analyzer.workspace.GetTable(object); });
  if (table->definition->is_view()) {
    reject_as_of();
    return ExpandView(analyzer, *table->definition, scope, position);
  }
  if (table->definition->visible_columns().empty())
    FailAt(position, "Table %s does not have a schema.", object.ToString());
  if (table->definition->read_files) reject_as_of();
  Relation relation = ScanTable(analyzer, table->definition);
  if (name.as_of != nullptr)
    relation.plan.As<op::Scan>()->as_of =
        ResolveMoment({analyzer, scope, "FOR SYSTEM_TIME AS OF"}, *name.as_of);
  return relation;
}

Relation ResolveChanges(Analyzer& analyzer, std::string_view function, const ast::Call& call,
                        const Scope& scope, Position position) {
  const auto* written =
      call.arguments.empty() ? nullptr : call.arguments[0].expr->As<ast::TableArgument>();
  const auto fail_to_match = [&] {
    FailAt(position,
           "No matching signature for %s\n  Signature: %s(TABLE, [start_timestamp => TIMESTAMP], "
           "[end_timestamp => TIMESTAMP])",
           function, function);
  };
  if (written == nullptr || call.arguments.size() > 3) fail_to_match();
  const ObjectName name =
      analyzer.workspace.ResolveTable(written->path, scope.surroundings().defaults);
  const TableDefinitionPtr table =
      At(position, [&] { return analyzer.workspace.GetTable(name)->definition; });
  if (table->is_view())
    FailAt(position, "%s can only be used with a table, and %s is a view", function,
           name.ToString());
  const ExprPtr open = MakeConstant(Value::Null(TypeKind::kTimestamp));
  op::Scan::Changes changes{name, function == "APPENDS", open, open};
  if (!changes.only_inserts && analyzer.workspace.in_transaction)
    FailAt(position, "CHANGES cannot be used in a multi-statement transaction");
  if (!changes.only_inserts && !HasChangeHistory(*table))
    FailAt(position, "CHANGES needs the option enable_change_history on %s", name.ToString());
  for (size_t i = 1; i < call.arguments.size(); ++i) {
    const auto& [value, label] = call.arguments[i];
    const bool is_start = label ? EqualsIgnoreCase(label.name, "start_timestamp") : i == 1;
    if (label && !is_start && !EqualsIgnoreCase(label.name, "end_timestamp")) fail_to_match();
    (is_start ? changes.start : changes.end) =
        ResolveMoment({analyzer, scope, "A bound of change history"}, *value);
  }
  Relation relation = ScanTable(analyzer, DefineChanges(*table));
  relation.plan.As<op::Scan>()->changes =
      std::make_shared<const op::Scan::Changes>(std::move(changes));
  return relation;
}

}  // namespace bqemu::analysis
