#include <algorithm>
#include <utility>

#include "bqemu/analyzer/assignments.h"
#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/eval/compiler.h"
#include "bqemu/plan/walk.h"

// DML becomes an ordinary query that says, for each row, what to do and with which values.
// UPDATE and DELETE are the case of a MERGE with one clause.

namespace bqemu {
namespace analysis {
namespace {

using Action = ast::MergeClause::Action;
using Match = ast::MergeClause::Match;

AnalyzedDml Finish(Analyzer& analyzer, AnalyzedDml dml, Operator plan, const Exprs& outputs) {
  NamedColumns columns;
  columns.reserve(outputs.size());
  for (const ExprPtr& output : outputs) columns.push_back({"", output});
  Relation projected = Project(analyzer, std::move(plan), std::move(columns));
  dml.plan = std::move(analyzer.plan);
  dml.plan.root = std::move(projected.plan);
  for (const NamedColumn& column : projected.names.columns)
    dml.plan.outputs.push_back({IdOf(column.value), column.value->type});
  return dml;
}

// A statement that changes rows which are already there.
class Modification {
 public:
  Modification(const AnalysisInput& input, const ast::TableExpr& written) : analyzer_(input) {
    const ast::Path& path = written.As<ast::TableName>()->path;
    dml_.table = FindWritableTable(path, input)->definition;
    target_ = ScanTable(analyzer_, dml_.table);
    SetAlias(target_, written.alias ? written.alias : path.back());
    const PlanColumn location = analyzer_.NewColumn({});
    scan().location = location.id;
    dml_.partition_column = scan().partition_column;
    location_ = MakeRef(location);
  }

  AnalyzedDml Delete(const ast::Delete& deletion) {
    dml_.delete_condition = Condition(target_.names, *deletion.where, "WHERE clause");
    AddAction(Action::kDelete, {});
    scan().rewrites = true;
    target_.plan.Stack(op::Filter{{dml_.delete_condition}});
    return Finish(std::move(target_.plan), MakeConstant(Value(0)));
  }

  AnalyzedDml Update(const ast::Update& update) {
    scan().rewrites = true;
    Names names = target_.names;
    Operator plan = std::move(target_.plan);
    if (update.from != nullptr) {
      Relation from = ResolveTable(analyzer_, *update.from, analyzer_.root());
      AppendNames(names, std::move(from.names), update.from->position);
      plan = MakeJoin({}, std::move(plan), std::move(from.plan));
      dml_.rejects_repeated_match = true;
    }
    plan.Stack(op::Filter{{Condition(names, *update.where, "WHERE clause")}});
    const Scope scope(analyzer_.root(), &names, 0);
    AddAction(Action::kUpdate, ResolveUpdates({analyzer_, scope, "UPDATE clause"}, *dml_.table,
                                              target_.names, update.assignments));
    return Finish(std::move(plan), MakeConstant(Value(0)));
  }

  AnalyzedDml Merge(const ast::Merge& merge) {
    Relation source = ResolveTable(analyzer_, *merge.source, analyzer_.root());
    const ExprPtr has_source = Extend(analyzer_, source.plan, MakeConstant(Value(true)));
    Names both = target_.names;
    AppendNames(both, source.names, merge.source->position);
    const ExprPtr on = Condition(both, *merge.on, "MERGE condition");

    const ExprPtr no_target = MakeCall("IS NULL", {location_});
    const ExprPtr no_source = MakeCall("IS NULL", {has_source});
    const std::array kinds = {MakeAnd({has_source, MakeCall("NOT", {no_target})}), no_target,
                              no_source};
    const std::array<const Names*, 3> visible = {&both, &source.names, &target_.names};
    Exprs choice;
    Exprs conditions;
    for (const ast::MergeClause& clause : merge.clauses) {
      const auto kind = static_cast<size_t>(clause.match);
      const ExprPtr& condition = conditions.emplace_back(
          clause.condition != nullptr ? Condition(*visible[kind], *clause.condition, "WHEN clause")
                                      : MakeConstant(Value(true)));
      choice.push_back(clause.condition != nullptr
                           ? MakeAnd({MakeCall("IS TRUE", {kinds[kind]}), condition})
                           : kinds[kind]);
      choice.push_back(MakeConstant(Value(std::ssize(dml_.actions))));
      AddAction(clause.action, ResolveValues(clause, *visible[kind]));
      scan().rewrites |= clause.action != Action::kInsert;
      dml_.rejects_repeated_match |=
          clause.match == Match::kMatched && clause.action == Action::kUpdate;
    }
    choice.push_back(MakeConstant(Value()));

    const auto has = [&](Match match) {
      return std::ranges::contains(merge.clauses, match, &ast::MergeClause::match);
    };
    const bool never_matches = on->is_invariant() && !on->reads_state && !on->can_fail &&
                               !EvaluateToValue(*on, analyzer_.run).is_true();
    if (never_matches || !has(Match::kNotByTarget))
      PruneByClauses(merge, conditions, never_matches);
    using Kind = op::Join::Kind;
    const Kind kind = has(Match::kNotBySource)
                          ? (has(Match::kNotByTarget) ? Kind::kFull : Kind::kLeft)
                          : (has(Match::kNotByTarget) ? Kind::kRight : Kind::kInner);
    Operator plan = MakeJoin({kind, {on}}, std::move(target_.plan), std::move(source.plan));
    const ExprPtr action = Extend(analyzer_, plan, MakeExpr({}, expr::Case(), std::move(choice)));
    return Finish(std::move(plan), action);
  }

 private:
  op::Scan& scan() { return *target_.plan.As<op::Scan>(); }

  ExprPtr Condition(const Names& names, const ast::Expr& written, std::string_view clause) {
    return ResolveCondition({analyzer_, Scope(analyzer_.root(), &names, 0), clause}, written);
  }

  Exprs ResolveValues(const ast::MergeClause& clause, const Names& names) {
    const Scope scope(analyzer_.root(), &names, 0);
    const Context context{analyzer_, scope, "MERGE"};
    const TableDefinition& table = *dml_.table;
    if (clause.action == Action::kDelete) return {};
    if (clause.action == Action::kUpdate)
      return ResolveUpdates(context, table, target_.names, clause.assignments);
    const std::vector<size_t> listed = ResolveInsertColumns(table, clause.columns, clause.position);
    return clause.row ? ResolveInsertRow(context, table, listed, *clause.row)
                      : ResolveInsertFrom(analyzer_, table, listed, VisibleColumns(names.columns),
                                          clause.position);
  }

  // A target row that no clause would take need not be read, unless its absence would make a
  // source row count as not matched.
  void PruneByClauses(const ast::Merge& merge, const Exprs& conditions, bool never_matches) {
    const ColumnSet own = IdsOf(scan().columns);
    Exprs alternatives;
    for (size_t i = 0; i < conditions.size(); ++i) {
      const Match match = merge.clauses[i].match;
      if (match == Match::kNotByTarget || (match == Match::kMatched && never_matches)) continue;
      Exprs conjuncts;
      SplitConjuncts(conditions[i], conjuncts);
      std::erase_if(conjuncts, [&](const ExprPtr& e) { return !UsesOnly(*e, own); });
      alternatives.push_back(MakeAnd(std::move(conjuncts)));
    }
    SplitConjuncts(MakeOr(std::move(alternatives)), scan().conditions);
  }

  void AddAction(Action kind, Exprs values) {
    AnalyzedDml::Action& action = dml_.actions.emplace_back(AnalyzedDml::Action{kind});
    values.resize(dml_.table->columns.size());
    for (size_t i = 0; kind == Action::kUpdate && i < values.size(); ++i) {
      if (values[i] != nullptr) action.columns.push_back(i);
    }
    // A row whose partition may change is written anew, and needs all its values.
    const std::optional<PartitionSpec>& spec = dml_.table->partitioning;
    action.moves_rows = spec && std::ranges::any_of(action.columns, [&](size_t i) {
                          return dml_.table->columns[i].slot == spec->slot;
                        });
    for (size_t i = 0; action.moves_rows && i < values.size(); ++i) {
      if (values[i] == nullptr) values[i] = target_.names.columns[i].value;
    }
    values_.push_back(std::move(values));
  }

  // Each action's values are computed only for its own rows.
  AnalyzedDml Finish(Operator plan, const ExprPtr& action) {
    Exprs outputs;
    for (size_t c = 0; c < dml_.table->columns.size(); ++c) {
      const Type& type = target_.names.columns[c].value->type;
      Exprs branches;
      for (size_t i = 0; i < values_.size(); ++i) {
        if (values_[i][c] != nullptr)
          branches.insert(branches.end(),
                          {MakeCall("=", {action, MakeConstant(Value(static_cast<int64_t>(i)))}),
                           values_[i][c]});
      }
      branches.push_back(MakeConstant(Value::Null(type)));
      const bool is_certain = action->value() != nullptr && branches.size() > 1;
      outputs.push_back(is_certain             ? branches[1]
                        : branches.size() == 1 ? branches[0]
                                               : MakeExpr(type, expr::Case(), std::move(branches)));
    }
    outputs.insert(outputs.end(), {location_, action});
    return analysis::Finish(analyzer_, std::move(dml_), std::move(plan), outputs);
  }

  Analyzer analyzer_;
  AnalyzedDml dml_;
  Relation target_;
  ExprPtr location_;
  std::vector<Exprs> values_;  // For each action and column; null where it sets none.
};

}  // namespace
}  // namespace analysis

TablePtr FindWritableTable(const ast::Path& path, const AnalysisInput& input) {
  const ObjectName name = input.workspace.ResolveTable(path, input.defaults);
  if (name.name.ends_with('*'))
    FailAt(path[0].position, "DML over wildcard tables is not supported");
  TablePtr table = analysis::At(path[0].position, [&] { return input.workspace.GetTable(name); });
  if (table->definition->kind != ObjectKind::kTable) table->definition->RejectKind();
  return table;
}

AnalyzedDml AnalyzeDml(const ast::Insert& insert, const AnalysisInput& input) {
  analysis::Analyzer analyzer(input);
  AnalyzedDml dml{FindWritableTable(insert.table, input)->definition};
  const TableDefinition& table = *dml.table;
  const std::vector<size_t> listed =
      analysis::ResolveInsertColumns(table, insert.columns, insert.table[0].position);
  if (insert.query != nullptr) {
    analysis::Relation source = ResolveQuery(analyzer, *insert.query, analyzer.root());
    // A STRUCT value table fills a lone STRUCT column, and otherwise counts as its fields.
    const bool is_whole = listed.size() == 1 && source.value != nullptr &&
                          analysis::Coerces(*source.value, table.columns[listed[0]].type);
    const Exprs values = ResolveInsertFrom(analyzer, table, listed,
                                           is_whole ? OutputsOf(source) : source.names.columns,
                                           insert.query->position);
    return analysis::Finish(analyzer, std::move(dml), std::move(source.plan), values);
  }
  op::Values values{.rows = insert.rows.size()};
  values.cells.reserve(insert.rows.size() * table.columns.size());
  for (const ast::ValuesRow& row : insert.rows) {
    std::ranges::move(analysis::ResolveInsertRow({analyzer, analyzer.root(), "INSERT VALUES"},
                                                 table, listed, row),
                      std::back_inserter(values.cells));
  }
  for (const ColumnSchema& column : table.columns)
    values.columns.push_back(analyzer.NewColumn(column.type.WithoutParameters()));
  dml.plan = std::move(analyzer.plan);
  dml.plan.outputs = values.columns;
  dml.plan.root = {std::move(values)};
  return dml;
}

AnalyzedDml AnalyzeDml(const ast::Update& update, const AnalysisInput& input) {
  return analysis::Modification(input, *update.table).Update(update);
}
AnalyzedDml AnalyzeDml(const ast::Delete& deletion, const AnalysisInput& input) {
  return analysis::Modification(input, *deletion.table).Delete(deletion);
}
AnalyzedDml AnalyzeDml(const ast::Merge& merge, const AnalysisInput& input) {
  return analysis::Modification(input, *merge.table).Merge(merge);
}

}  // namespace bqemu
