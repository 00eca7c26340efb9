#include "bqemu/plan/print.h"

#include <array>

#include "bqemu/base/limits.h"
#include "bqemu/base/overloaded.h"
#include "bqemu/base/text.h"
#include "bqemu/plan/walk.h"

namespace bqemu {
namespace {

using absl::StrFormat;

std::string PrintId(ColumnId id) { return StrFormat("#%d", id); }

std::string PrintAll(const Exprs& exprs, std::string_view separator = ", ") {
  return Join(exprs, separator, [](const ExprPtr& e) { return PrintExpr(*e); });
}

std::string PrintIds(const PlanColumns& columns) {
  return Join(columns, ", ", [](const PlanColumn& column) { return PrintId(column.id); });
}

std::string PrintAssignments(const std::vector<Assignment>& assignments) {
  return Join(assignments, ", ", [](const Assignment& each) {
    const std::string value = PrintExpr(*each.value);
    return value == PrintId(each.id) ? value : PrintId(each.id) + " := " + value;
  });
}

std::string PrintSortKeys(const std::vector<SortKey>& keys) {
  return Join(keys, ", ", [](const SortKey& key) {
    return PrintExpr(*key.value) + (key.order.descending ? " DESC" : "");
  });
}

std::string PrintCall(const AggregateCall& call) {
  const std::optional<size_t>& limit = call.modifiers.limit;
  return StrFormat("#%d := %s(%s%s%s)", call.result.id, call.function->name,
                   call.modifiers.distinct ? "DISTINCT " : "", PrintAll(call.inputs),
                   limit ? StrFormat(" LIMIT %d", *limit) : "");
}

std::string Clause(std::string_view keyword, const std::string& text) {
  return text.empty() ? "" : StrFormat(" %s %s", keyword, text);
}

std::string PrintJoin(const op::Join& join) {
  constexpr std::array kKinds = {"Inner", "Left", "Right", "Full", "Semi"};
  const std::string keys = Join(join.keys, ", ", [](const op::Join::Key& key) {
    return PrintExpr(*key.left) + " = " + PrintExpr(*key.right);
  });
  return StrFormat("%sJoin%s%s", kKinds[static_cast<size_t>(join.kind)], Clause("hashed on", keys),
                   Clause("where", PrintAll(join.conjuncts, " AND ")));
}

class PlanPrinter {
 public:
  PlanPrinter(const Plan& plan, absl::FunctionRef<std::string(const op::Scan&)> annotate)
      : plan_(plan), annotate_(annotate), cte_shown_(plan.ctes.size()) {}

  std::string Print() {
    Print(plan_.root, 0);
    return out_;
  }

 private:
  std::string PrintScan(const op::Scan& scan) const {
    size_t index = 0;
    const std::string columns = Join(scan.columns, ", ", [&](const PlanColumn& column) {
      return PrintId(column.id) + " " +
             std::ranges::find(scan.table->columns, scan.slots[index++], &ColumnSchema::slot)->name;
    });
    return StrFormat("Scan %s (%s)%s", scan.table->name.ToPath(), columns, annotate_(scan));
  }

  std::string Describe(const Operator& node) const {
    return std::visit(
        Overloaded{
            [](const op::Values& x) {
              return StrFormat("Values (%s), %d rows", PrintIds(x.columns), x.rows);
            },
            [&](const op::Scan& x) { return PrintScan(x); },
            [](const op::Filter& x) { return "Filter " + PrintAll(x.conjuncts, " AND "); },
            [](const op::Project& x) {
              return (x.keeps_input ? "Extend " : "Project ") + PrintAssignments(x.assignments);
            },
            [](const op::Unnest& x) {
              return StrFormat("%sUnnest #%d := %s%s", x.outer ? "Outer" : "", x.element.id,
                               PrintExpr(*x.array),
                               Clause("where", PrintAll(x.conjuncts, " AND ")));
            },
            [](const op::Join& x) { return PrintJoin(x); },
            [](const op::Aggregate& x) {
              return "Aggregate" + Clause("by", PrintAssignments(x.keys)) +
                     Clause("computing", Join(x.calls, ", ", PrintCall));
            },
            [](const op::Window& x) {
              return "Window " +
                     Join(x.calls, ", ",
                          [](const WindowCall& each) { return PrintCall(each.call); }) +
                     Clause("by", PrintAll(x.partition_by)) +
                     Clause("in order of", PrintSortKeys(x.order_by));
            },
            [](const op::Sort& x) {
              return (x.wanted ? StrFormat("Top %d by ", *x.wanted) : "Sort ") +
                     PrintSortKeys(x.keys);
            },
            [](const op::Limit& x) { return StrFormat("Limit %d offset %d", x.count, x.offset); },
            [](const op::UnionAll& x) { return "UnionAll " + PrintIds(x.columns); },
            [](const op::Recursion& x) { return "Recursion " + PrintIds(x.all.columns); },
            [](const op::LastTurn& x) { return "LastTurn " + PrintIds(x.columns); },
            [](const op::CteScan& x) {
              return StrFormat("SharedCte %d (%s)", x.cte, PrintIds(x.columns));
            },
            [](const op::Parameters& x) {
              return StrFormat("Parameters (%s) of row #%d", PrintIds(x.columns), x.parent);
            }},
        node.node);
  }

  void PrintSubqueries(const Expr& e, size_t depth) {
    if (const auto* subquery = e.As<expr::Subquery>()) {
      out_ += std::string(2 * depth, ' ') + "Subquery\n";
      Print(*subquery->plan, depth + 1);
    }
    for (const ExprPtr& argument : e.arguments) {
      if (argument->has_subquery) PrintSubqueries(*argument, depth);
    }
  }

  void Print(const Operator& node, size_t depth) {
    CheckStack();
    out_ += std::string(2 * depth, ' ') + Describe(node) + "\n";
    ForEachExpr(node, [&](const ExprPtr& e) { PrintSubqueries(*e, depth + 1); });
    for (const Operator& input : node.inputs) Print(input, depth + 1);
    if (const auto* scan = node.As<op::CteScan>(); scan != nullptr && !cte_shown_[scan->cte]) {
      cte_shown_[scan->cte] = true;
      Print(plan_.ctes[scan->cte].root, depth + 1);
    }
  }

  const Plan& plan_;
  absl::FunctionRef<std::string(const op::Scan&)> annotate_;
  std::vector<bool> cte_shown_;
  std::string out_;
};

}  // namespace

std::string PrintExpr(const Expr& e) {
  CheckStack();
  const auto as_call = [&](std::string_view name) {
    return StrFormat("%s(%s)", name, PrintAll(e.arguments));
  };
  const auto as_infix = [&](const std::string& symbol) {
    return "(" + PrintAll(e.arguments, " " + symbol + " ") + ")";
  };
  return std::visit(
      Overloaded{
          [](const expr::Constant& x) { return x.value.ToSql(); },
          [](const expr::ColumnRef& x) { return PrintId(x.id); },
          [](const expr::Variable& x) {
            return StrFormat("%s%d", x.slot.is_system ? "@@" : "$", x.slot.index);
          },
          [&](const expr::Call& x) {
            const std::string& name = x.function->name;
            if (name == "CAST")
              return StrFormat("CAST(%s AS %s)", PrintAll(e.arguments), e.type.ToString());
            return x.function->is_operator() && e.arguments.size() == 2 ? as_infix(name)
                                                                        : as_call(name);
          },
          [&](const expr::GetField& x) {
            return PrintAll(e.arguments) + "." + e.arguments[0]->type.fields()[x.index].name;
          },
          [&](const expr::MakeStruct&) { return as_call("STRUCT"); },
          [&](const expr::And&) { return as_infix("AND"); },
          [&](const expr::Or&) { return as_infix("OR"); },
          [&](const expr::Coalesce&) { return as_call("COALESCE"); },
          [&](const expr::Case&) { return as_call("CASE"); },
          [&](const expr::Let& x) { return as_call("LET[" + Join(x.ids, ", ", PrintId) + "]"); },
          [&](const expr::In&) { return as_call("IN"); },
          [&](const expr::Subquery&) { return as_call("SUBQUERY"); }},
      e.node);
}

std::string PrintPlan(const Plan& plan, absl::FunctionRef<std::string(const op::Scan&)> annotate) {
  return PlanPrinter(plan, annotate).Print();
}

}  // namespace bqemu
