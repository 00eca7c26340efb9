#include <algorithm>
#include <utility>

#include "bqemu/analyzer/expressions.h"
#include "bqemu/analyzer/grouping.h"
#include "bqemu/analyzer/queries.h"
#include "bqemu/base/text.h"
#include "bqemu/plan/walk.h"
#include "bqemu/syntax/repeated_names.h"

// SELECT, and the pipe operators that are parts of it. Every clause is first resolved over the rows
// of FROM, with aggregate and window calls standing as columns; the operators are then stacked in
// the order that SQL applies them, and the expressions restated over each.

namespace bqemu::analysis {
namespace {

bool IsLiteral(const Expr& e) {
  return e.value() != nullptr ||
         (e.As<expr::MakeStruct>() != nullptr &&
          std::ranges::all_of(e.arguments, [](const ExprPtr& field) { return IsLiteral(*field); }));
}

class SelectBuilder {
 public:
  SelectBuilder(Analyzer& analyzer, Relation input, const Scope& outer,
                std::span<const ast::NamedWindow> windows = {})
      : analyzer_(analyzer),
        input_(std::move(input)),
        from_(outer, &input_.names, analyzer.level()),
        aliases_(from_, &items_, analyzer.level()),
        windowing_{windows} {
    aliases_.MergeEqualColumns();
  }

  Relation Select(const ast::Select& select, const ast::OrderBy& order_by, bool is_pipe) {
    if (select.where != nullptr) {
      input_.plan.Stack(
          op::Filter{{ResolveCondition({analyzer_, from_, "WHERE clause"}, *select.where)}});
    }
    AddItems(select.items, is_pipe ? "pipe SELECT" : "SELECT list", !is_pipe);
    const bool has_group_by = select.group_by_all || !select.group_by.empty();
    const bool is_grouped = has_group_by || !aggregation_.empty();
    const GroupKeys keys = select.group_by_all
                               ? InferKeys(select.position)
                               : ResolveGroupBy(select.group_by, [&](const ast::SelectItem& item) {
                                   return ResolveKey(*item.expr);
                                 });
    if (select.having != nullptr) {
      having_ =
          ResolveCondition({analyzer_, aliases_, "HAVING clause", &aggregation_}, *select.having);
      if (!has_group_by && aggregation_.empty())
        FailAt(select.having->position,
               "The HAVING clause requires GROUP BY or aggregation to be present");
      if (UsesAny(*having_, windowing_.results))
        FailAt(select.having->position, "Analytic function not allowed in HAVING clause");
    }
    Aggregation* later = is_grouped || having_ != nullptr ? &aggregation_ : nullptr;
    if (select.qualify != nullptr) {
      qualify_ = ResolveCondition({analyzer_, aliases_, "QUALIFY clause", later, &windowing_},
                                  *select.qualify);
      if (windowing_.results.empty())
        FailAt(select.qualify->position,
               "The QUALIFY clause requires analytic function to be present");
    }
    AddOrder(order_by, {analyzer_, aliases_, "ORDER BY clause", later, &windowing_},
             items_.columns);

    if (later != nullptr) Aggregate(keys);
    ComputeVolatileItems();
    if (having_ != nullptr) input_.plan.Stack(op::Filter{{having_}});
    StackWindows();
    if (qualify_ != nullptr) {
      ComputeItems([](const Expr& e) { return e.is_volatile; });
      input_.plan.Stack(op::Filter{{qualify_}});
    }
    if (select.distinct) {
      const Restater distinct = Deduplicate(analyzer_, input_.plan, input_.names, items_.columns,
                                            "SELECT DISTINCT", select.position);
      for (SortKey& key : order_) key.value = distinct.Apply(key.value, "ORDER BY clause");
    }
    StackSort();
    return Finish(select);
  }

  // |> AGGREGATE: the keys, and then the aggregates.
  Relation PipeAggregate(const ast::PipeSelect& pipe) {
    NamedColumns columns;
    const GroupKeys keys = ResolveGroupBy(pipe.select.group_by, [&](const ast::SelectItem& item) {
      const Context context{analyzer_, from_, "GROUP BY"};
      const NamedColumn* numbered = FindByOrdinal(*item.expr, VisibleInput(), "GROUP BY");
      NamedColumn key = numbered != nullptr
                            ? *numbered
                            : NamedColumn{ImplicitAlias(*item.expr), Resolve(context, *item.expr)};
      if (item.alias) key.name = item.alias.name;
      const auto is_same = [&](const NamedColumn& other) {
        return SameExpr(*other.value, *key.value) && other.name == key.name;
      };
      if (std::ranges::none_of(columns, is_same)) columns.push_back({key.name, key.value});
      if (item.order || pipe.order_by_groups)
        order_.push_back(MakeSortKey(key.value, item.order.value_or(ast::OrderItem{item.expr})));
      return key.value;
    });
    for (const ast::SelectItem& item : pipe.select.items) {
      AddItem(item, {analyzer_, from_, "pipe AGGREGATE", &aggregation_});
      const ExprPtr& value = items_.columns.back().value;
      if (!UsesAny(*value, aggregation_.results))
        FailAt(item.position, "Pipe AGGREGATE cannot include non-aggregate expressions");
      if (item.order) order_.push_back(MakeSortKey(value, *item.order));
    }
    items_.columns.insert(items_.columns.begin(), columns.begin(), columns.end());
    if (items_.columns.empty())
      FailAt(pipe.select.position,
             "Pipe AGGREGATE cannot have both an empty aggregate list and an empty GROUP BY");
    Aggregate(keys);
    StackSort();
    return Finish(pipe.select);
  }

  // |> EXTEND.
  Relation PipeExtend(const ast::Select& select) {
    AddItems(select.items, "pipe EXTEND", false);
    StackWindows();
    std::vector<Assignment> added;
    for (NamedColumn& column : items_.columns) {
      std::erase_if(input_.names.ranges, [&](const RangeVariable& range) {
        return EqualsIgnoreCase(range.name, column.name);
      });
      const PlanColumn own = analyzer_.NewColumn(column.value->type);
      added.push_back({own.id, column.value});
      input_.names.columns.push_back({column.name, MakeRef(own, column.value->position)});
    }
    input_.plan.Stack(op::Project{std::move(added), true});
    input_.value = nullptr;
    return std::move(input_);
  }

  Relation Where(const ast::Expr& condition) {
    const ExprPtr resolved =
        ResolveCondition({analyzer_, from_, "WHERE clause", nullptr, &windowing_}, condition);
    StackWindows();
    input_.plan.Stack(op::Filter{{resolved}});
    return std::move(input_);
  }

  Relation OrderBy(const ast::OrderBy& order_by) {
    AddOrder(order_by, {analyzer_, from_, "ORDER BY clause", nullptr, &windowing_}, VisibleInput());
    StackWindows();
    StackSort();
    return std::move(input_);
  }

 private:
  const NamedColumns& VisibleInput() {
    return visible_input_ = VisibleColumns(input_.names.columns);
  }

  void AddItems(std::span<const ast::SelectItem> items, std::string_view clause,
                bool may_aggregate) {
    items_.columns.reserve(items.size());
    for (const ast::SelectItem& item : items)
      AddItem(item,
              {analyzer_, from_, clause, may_aggregate ? &aggregation_ : nullptr, &windowing_});
  }

  void AddItem(const ast::SelectItem& item, const Context& context) {
    if (!item.star) {
      const ExprPtr value = Resolve(context, *item.expr);
      items_.columns.push_back({item.alias ? item.alias.name : ImplicitAlias(*item.expr), value,
                                false, IsLiteral(*value) ? value : nullptr});
      return;
    }
    NamedColumns columns = item.expr != nullptr ? ExpandStar(context, *item.expr)
                                                : VisibleColumns(input_.names.columns);
    if (columns.empty()) FailAt(item.position, "SELECT * must have a FROM clause");
    for (const ast::Identifier& name : item.except) {
      if (std::erase_if(columns, [&](const NamedColumn& column) {
            return EqualsIgnoreCase(column.name, name.name);
          }) == 0) {
        FailAt(name.position, "Column %s in SELECT * EXCEPT list does not exist or appears twice",
               name.name);
      }
    }
    if (columns.empty())
      FailAt(item.position, "SELECT * expands to zero columns after applying EXCEPT");
    for (NamedColumn& column : columns) column.literal = nullptr;
    std::vector<bool> replaced(columns.size());
    for (const ast::NamedExpr& replacement : item.replace) {
      const NamedColumn* found = FindColumn(columns, replacement.name);
      if (found == nullptr)
        FailAt(replacement.name.position, "Column %s in SELECT * REPLACE list does not exist",
               replacement.name.name);
      const size_t index = found - columns.data();
      if (replaced[index])
        FailAt(replacement.name.position, "Duplicate column %s in SELECT * REPLACE list",
               replacement.name.name);
      replaced[index] = true;
      const ExprPtr value = Resolve(context, *replacement.expr);
      columns[index] = {replacement.name.name, value, false, IsLiteral(*value) ? value : nullptr};
    }
    std::ranges::move(columns, std::back_inserter(items_.columns));
  }

  const NamedColumn* FindByOrdinal(const ast::Expr& e, const NamedColumns& columns,
                                   std::string_view clause) const {
    const auto* literal = e.As<ast::Literal>();
    if (literal == nullptr || literal->kind != ast::Literal::Kind::kInteger) return nullptr;
    const int64_t ordinal = ResolveLiteral(*literal, e.position)->value()->as_int64();
    if (ordinal < 1 || ordinal > std::ssize(columns)) {
      FailAt(e.position, "%s is out of SELECT column number range: %d", clause, ordinal);
    }
    return &columns[ordinal - 1];
  }

  ExprPtr ResolveKey(const ast::Expr& e) {
    const NamedColumn* item = FindByOrdinal(e, items_.columns, "GROUP BY");
    const auto* name = e.As<ast::Name>();
    if (name != nullptr && name->path.size() == 1) item = aliases_.FindColumn(name->path[0]);
    if (item == nullptr && e.As<ast::Literal>() != nullptr)
      FailAt(e.position, "Cannot GROUP BY literal values");
    if (item == nullptr) return Resolve({analyzer_, from_, "GROUP BY"}, e);
    if (UsesAny(*item->value, aggregation_.results) || UsesAny(*item->value, windowing_.results)) {
      FailAt(e.position, "Column %s contains an %s function, which is not allowed in GROUP BY",
             item->name, UsesAny(*item->value, aggregation_.results) ? "aggregation" : "analytic");
    }
    return item->value;
  }

  // GROUP BY ALL: the items that use a column of FROM, and no aggregate or window function.
  GroupKeys InferKeys(Position position) const {
    const ColumnSet from = IdsOf(OutputColumns(input_.plan));
    GroupKeys keys;
    for (const NamedColumn& item : items_.columns) {
      const Expr& value = *item.value;
      if (!UsesAny(value, from) || UsesAny(value, aggregation_.results) ||
          UsesAny(value, windowing_.results))
        continue;
      if (!FollowsFromOtherItems(item.value, from, true))
        keys.Add(item.value, "Grouping by", position);
    }
    return keys;
  }

  // Whether `e` uses FROM only through paths that are items of their own.
  bool FollowsFromOtherItems(const ExprPtr& e, const ColumnSet& from, bool is_whole_item) const {
    if (!UsesAny(*e, from)) return true;
    const bool is_path = e->As<expr::ColumnRef>() != nullptr || e->As<expr::GetField>() != nullptr;
    if (!is_whole_item && is_path &&
        std::ranges::any_of(items_.columns,
                            [&](const NamedColumn& item) { return SameExpr(*item.value, *e); }))
      return true;
    return !e->arguments.empty() && std::ranges::all_of(e->arguments, [&](const ExprPtr& argument) {
      return FollowsFromOtherItems(argument, from, false);
    });
  }

  void AddOrder(const ast::OrderBy& order_by, const Context& context,
                const NamedColumns& numbered) {
    for (const ast::OrderItem& item : order_by.items) {
      const NamedColumn* column = FindByOrdinal(*item.expr, numbered, "ORDER BY");
      order_.push_back(
          MakeSortKey(column != nullptr ? column->value : Resolve(context, *item.expr), item));
    }
  }

  // Restates every expression that is still to be evaluated.
  void Restate(const Restater& restater) {
    for (NamedColumn& item : items_.columns) item.value = restater.Apply(item.value, "SELECT list");
    if (having_ != nullptr) having_ = restater.Apply(having_, "HAVING clause");
    if (qualify_ != nullptr) qualify_ = restater.Apply(qualify_, "QUALIFY clause");
    for (SortKey& key : order_) key.value = restater.Apply(key.value, "ORDER BY clause");
    for (op::Window& window : windowing_.windows) {
      Operator holder{std::move(window)};
      ForEachExpr(holder, [&](ExprPtr& e) { e = restater.Apply(e, "Window"); });
      window = std::move(*holder.As<op::Window>());
    }
  }

  void Aggregate(const GroupKeys& keys) {
    Restate(Group(analyzer_, input_.plan, input_.names, keys, std::move(aggregation_)));
    for (NamedColumn& item : items_.columns) {
      if (keys.sets && item.value != item.literal) item.literal = nullptr;
    }
  }

  // Computes the items that `matters` picks, so that later clauses use their values.
  void ComputeItems(absl::FunctionRef<bool(const Expr&)> matters) {
    Restater computed(input_.names, {}, "");
    op::Project project{.keeps_input = true};
    for (const NamedColumn& item : items_.columns) {
      if (!matters(*item.value)) continue;
      project.assignments.push_back({analyzer_.NewColumn(item.value->type).id, item.value});
      computed.Add(item.value, MakeRef(project.assignments.back().column()));
    }
    if (project.assignments.empty()) return;
    input_.plan.Stack(std::move(project));
    Restate(computed);
  }

  void ComputeVolatileItems() {
    if (having_ == nullptr && qualify_ == nullptr && order_.empty()) return;
    ComputeItems([&](const Expr& e) { return e.is_volatile && !UsesAny(e, windowing_.results); });
  }

  void StackWindows() {
    input_.is_ordered = input_.is_ordered && windowing_.windows.empty();
    for (op::Window& window : std::exchange(windowing_.windows, {}))
      input_.plan.Stack(std::move(window));
  }

  void StackSort() {
    if (order_.empty()) return;
    ComputeItems([&](const Expr& e) {
      return e.is_volatile || (e.size > 1 && !e.is_invariant() &&
                               std::ranges::any_of(order_, [&](const SortKey& key) {
                                 return SameExpr(*key.value, e);
                               }));
    });
    input_.plan.Stack(op::Sort{std::exchange(order_, {})});
    input_.is_ordered = sorted_ = true;
  }

  Relation Finish(const ast::Select& select) {
    using enum ast::Select::Shape;
    if (select.shape == kValue && items_.columns.size() != 1)
      FailAt(select.position, "SELECT AS VALUE query must have exactly one column");
    Relation result =
        select.shape == kValue
            ? ProjectValue(analyzer_, std::move(input_.plan), {"", items_.columns[0].value})
            : Project(analyzer_, std::move(input_.plan), std::move(items_.columns));
    if (select.shape == kStruct)
      result =
          ProjectValue(analyzer_, std::move(result.plan), {"", MakeStructOf(result.names.columns)});
    result.is_ordered = sorted_;
    return result;
  }

  Analyzer& analyzer_;
  Relation input_;
  Names items_;
  Scope from_;
  Scope aliases_;
  NamedColumns visible_input_;
  Aggregation aggregation_;
  Windowing windowing_;
  ExprPtr having_;
  ExprPtr qualify_;
  std::vector<SortKey> order_;
  bool sorted_ = false;
};

void CheckClausesNeedingFrom(const ast::Select& select) {
  if (select.where != nullptr)
    FailAt(select.where->position, "Query without FROM clause cannot have a WHERE clause");
  if (select.group_by_all || !select.group_by.empty())
    FailAt(select.position, "Query without FROM clause cannot have a GROUP BY clause");
  if (select.having != nullptr)
    FailAt(select.having->position, "Query without FROM clause cannot have a HAVING clause");
  if (select.qualify != nullptr)
    FailAt(select.qualify->position, "Query without FROM clause cannot have a QUALIFY clause");
}

}  // namespace

Relation ResolveSelect(Analyzer& analyzer, const ast::Select& select, const ast::OrderBy& order_by,
                       const Scope& scope) {
  if (select.from == nullptr) CheckClausesNeedingFrom(select);
  if (const auto* twice = FindRepeatedName(select.windows, &ast::NamedWindow::name))
    FailAt(twice->position, "Duplicate window alias %s", twice->name);
  Relation from = select.from != nullptr ? ResolveTable(analyzer, *select.from, scope) : Relation();
  return std::make_unique<SelectBuilder>(analyzer, std::move(from), scope, select.windows)
      ->Select(select, order_by, false);
}

Relation ResolvePipeSelect(Analyzer& analyzer, Relation input, const ast::PipeSelect& pipe,
                           const Scope& scope) {
  SelectBuilder builder(analyzer, std::move(input), scope, pipe.select.windows);
  if (pipe.kind == ast::PipeSelect::Kind::kAggregate) return builder.PipeAggregate(pipe);
  return pipe.kind == ast::PipeSelect::Kind::kExtend ? builder.PipeExtend(pipe.select)
                                                     : builder.Select(pipe.select, {}, true);
}

void ApplyWhere(Analyzer& analyzer, Relation& relation, const ast::Expr& condition,
                const Scope& scope) {
  relation = SelectBuilder(analyzer, std::move(relation), scope).Where(condition);
}

void ApplyOrderBy(Analyzer& analyzer, Relation& relation, const ast::OrderBy& order_by,
                  const Scope& scope) {
  relation = SelectBuilder(analyzer, std::move(relation), scope).OrderBy(order_by);
}

}  // namespace bqemu::analysis
