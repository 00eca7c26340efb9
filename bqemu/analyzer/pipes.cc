#include <algorithm>
#include <utility>

#include "bqemu/analyzer/grouping.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/base/text.h"

namespace bqemu::analysis {
namespace {

class PipeApplier {
 public:
  PipeApplier(Analyzer& analyzer, Piped& piped, std::deque<Scope>& scopes, Position position)
      : analyzer_(analyzer),
        piped_(piped),
        relation_(piped.relation),
        scopes_(scopes),
        scope_(scopes.back()),
        position_(position) {}

  void operator()(const ast::PipeSelect& pipe) {
    relation_ = ResolvePipeSelect(analyzer_, std::move(relation_), pipe, scope_);
  }
  void operator()(const ast::PipeWhere& pipe) {
    ApplyWhere(analyzer_, relation_, *pipe.condition, scope_);
  }
  void operator()(const ast::PipeAlias& pipe) { SetAlias(relation_, pipe.alias); }
  void operator()(const ast::OrderBy& pipe) { ApplyOrderBy(analyzer_, relation_, pipe, scope_); }
  void operator()(const ast::Limit& pipe) { ApplyLimit(analyzer_, relation_, pipe, scope_); }
  void operator()(const ast::WithClause& pipe) { DefineCommonTables(analyzer_, pipe, scopes_); }
  void operator()(const ast::TableExpr* pipe) {
    relation_ = ResolveTable(analyzer_, *pipe, scope_, &piped_);
  }

  void operator()(const ast::SetOperation& pipe) {
    std::vector<Relation> inputs;
    inputs.push_back(Seal(analyzer_, std::move(relation_)));
    for (const ast::Query* input : pipe.inputs)
      inputs.push_back(ResolveQuery(analyzer_, *input, scope_));
    relation_ = Combine(analyzer_, pipe.op, std::move(inputs), position_);
  }

  // An EXTEND, whose new columns then take the places of the old.
  void operator()(const ast::PipeSet& pipe) {
    ast::PipeSelect extend{ast::PipeSelect::Kind::kExtend};
    std::vector<size_t> targets;
    for (const ast::NamedExpr& assignment : pipe.assignments) {
      targets.push_back(IndexOf(assignment.name, "SET", targets));
      extend.select.items.push_back({assignment.expr->position, assignment.expr, assignment.name});
    }
    (*this)(extend);
    NamedColumns& columns = relation_.names.columns;
    const size_t first_new = columns.size() - targets.size();
    for (size_t i = 0; i < targets.size(); ++i)
      columns[targets[i]] = std::move(columns[first_new + i]);
    columns.resize(first_new);
  }

  void operator()(const ast::PipeDrop& pipe) {
    for (const ast::Identifier& name : pipe.columns) {
      const auto is_named = [&](const auto& each) {
        return EqualsIgnoreCase(each.name, name.name);
      };
      if (std::erase_if(relation_.names.columns, is_named) == 0)
        FailAt(name.position, "Column name in pipe DROP not found in input table: %s", name.name);
      std::erase_if(relation_.names.ranges, is_named);
    }
    if (VisibleColumns(relation_.names.columns).empty())
      FailAt(position_, "Pipe DROP dropped all columns in the input table");
    relation_.value = nullptr;
  }

  void operator()(const ast::PipeRename& pipe) {
    std::vector<size_t> targets;
    for (const auto& [from, to] : pipe.columns) targets.push_back(IndexOf(from, "RENAME", targets));
    for (size_t i = 0; i < targets.size(); ++i)
      relation_.names.columns[targets[i]].name = pipe.columns[i].second.name;
    relation_.value = nullptr;
  }

  // Table aliases stay, so the columns that they reach count as well.
  void operator()(const ast::PipeDistinct& /*pipe*/) {
    Names& names = relation_.names;
    NamedColumns columns = OutputsOf(relation_);
    const Restater distinct =
        Deduplicate(analyzer_, relation_.plan, names, columns, "pipe DISTINCT", position_);
    const auto survives = [&](ExprPtr& value) {
      try {
        value = distinct.Apply(value, "");
        return true;
      } catch (const Error& error) {
        if (!error.catchable()) throw;
        return false;
      }
    };
    const auto restate = [&](NamedColumns list) {
      NamedColumns kept;
      for (NamedColumn& column : list) {
        if (survives(column.value)) kept.push_back(std::move(column));
      }
      return kept;
    };
    Names after{restate(names.columns)};
    for (RangeVariable range : names.ranges) {
      if (range.value != nullptr && !survives(range.value)) range.value = nullptr;
      after.ranges.push_back({range.name, restate(range.columns), range.value});
    }
    if (relation_.value != nullptr) relation_.value = columns[0].value;
    names = std::move(after);
  }

 private:
  size_t IndexOf(const ast::Identifier& name, std::string_view verb,
                 const std::vector<size_t>& earlier) const {
    const NamedColumn* column = FindColumn(relation_.names.columns, name);
    if (column == nullptr)
      FailAt(name.position, "Column name in pipe %s not found in input table: %s", verb, name.name);
    const size_t index = column - relation_.names.columns.data();
    if (std::ranges::contains(earlier, index))
      FailAt(name.position, "Duplicate column name in pipe %s: %s", verb, name.name);
    return index;
  }

  Analyzer& analyzer_;
  Piped& piped_;
  Relation& relation_;
  std::deque<Scope>& scopes_;
  const Scope& scope_;
  Position position_;
};

}  // namespace

void ApplyPipe(Analyzer& analyzer, Piped& piped, const ast::PipeOperator& pipe,
               std::deque<Scope>& scopes) {
  std::visit(PipeApplier(analyzer, piped, scopes, pipe.position), pipe.node);
}

}  // namespace bqemu::analysis
