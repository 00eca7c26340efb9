#include <algorithm>

#include "bqemu/base/overloaded.h"
#include "bqemu/base/text.h"
#include "bqemu/script/simple_statements.h"

// The checks that CREATE PROCEDURE makes on a body.

namespace bqemu {
namespace {

// Analyzes each statement of a body, on every branch, without running any. DDL is tried on a copy
// of the workspace. After dynamic SQL, a load or a call there is no telling what exists, so it
// stops.
class BodyChecker final : private VariableScope, private VariableValues {
 public:
  BodyChecker(const StatementContext& outer, std::string_view own_name)
      : own_name_(own_name),
        workspace_(outer.workspace),
        settings_{.dry_run = true, .files = outer.settings.files},
        run_{outer.run.environment, outer.run.random, this},
        context_{workspace_, outer.defaults, run_,    settings_,  this,
                 nullptr,    outer.script,   nullptr, statistics_} {}

  void Declare(const std::string& name, const Type& type) { variables_.push_back({name, type}); }

  void Check(const ast::Statement& statement) {
    if (stopped_) return;
    const AnalysisInput input = context_.analysis();
    const auto check_condition = [&](const ast::Expr* e) {
      if (e != nullptr && !stopped_) AnalyzeExpression(*e, input);
    };
    const size_t outer = variables_.size();
    std::visit(
        Overloaded{[&](const ast::QueryStatement& x) { AnalyzeQuery(*x.query, input); },
                   [&](const ast::Declare& x) {
                     const Type type = x.type != nullptr
                                           ? ResolveType(*x.type)
                                           : AnalyzeExpression(*x.default_value, input).expr->type;
                     check_condition(x.default_value);
                     for (const ast::Identifier& name : x.names) Declare(name.name, type);
                   },
                   [&](const ast::Set& x) {
                     check_condition(x.value);
                     stopped_ = x.is_system;
                   },
                   [&](const ast::Assert& x) { check_condition(x.condition.expr); },
                   [&](const ast::Raise& x) { check_condition(x.message); },
                   [&](const ast::Block& x) {
                     CheckAll(x.body);
                     variables_.resize(outer);
                     if (x.handler) CheckAll(*x.handler);
                   },
                   [&](const ast::Branching& x) {
                     check_condition(x.operand);
                     for (const auto& [condition, body] : x.branches) {
                       check_condition(condition);
                       CheckAll(body);
                     }
                     CheckAll(x.otherwise);
                   },
                   [&](const ast::Loop& x) {
                     check_condition(x.while_condition);
                     CheckAll(x.body);
                     check_condition(x.until_condition);
                   },
                   [&](const ast::ForLoop& x) {
                     Declare(x.variable.name, Type::Struct(AnalyzeQuery(*x.query, input).schema));
                     CheckAll(x.body);
                     variables_.resize(outer);
                   },
                   [&](const ast::CallProcedure& x) {
                     if (x.name.back().name != own_name_)
                       FindProcedure(x, workspace_, context_.defaults);
                     stopped_ = true;
                   },
                   [&](const ast::ExecuteImmediate&) { stopped_ = true; },
                   [&](const ast::LoadData&) { stopped_ = true; },
                   [&](const ast::ExportData& x) { AnalyzeQuery(*x.query, input); },
                   [&](const auto& x) {
                     if constexpr (requires { AnalyzeDml(x, input); }) {
                       AnalyzeDml(x, input);
                     } else if constexpr (requires { Run(x, context_); }) {
                       TryDdl([&] { Run(x, context_); });
                     }
                   }},
        statement.node);
  }

 private:
  void CheckAll(const ast::Statements& body) {
    for (const ast::Statement* statement : body) Check(*statement);
  }

  // Whether DDL succeeds depends on what exists when it runs, and on values that are unknown now.
  void TryDdl(absl::FunctionRef<void()> run) {
    try {
      run();
    } catch (const Error&) {
      stopped_ = true;
    }
  }

  std::optional<Variable> Find(std::string_view name) const override {
    const auto found = std::ranges::find_if(
        variables_, [&](const Field& each) { return EqualsIgnoreCase(each.name, name); });
    if (found == variables_.end()) return std::nullopt;
    return Variable{{false, static_cast<uint32_t>(found - variables_.begin())},
                    found->type.WithoutParameters()};
  }
  std::optional<Variable> FindSystem(std::string_view name) const override {
    return FindSystemVariable(name);
  }
  std::vector<std::string> Names() const override { return {}; }
  Column Read(VariableSlot /*slot*/) const override { Fail("A variable has no value yet"); }

  std::string_view own_name_;  // A procedure may call itself.
  Workspace workspace_;
  RunSettings settings_;
  Statistics statistics_;
  RunContext run_;
  StatementContext context_;
  std::vector<Field> variables_;
  bool stopped_ = false;
};

}  // namespace

void CheckProcedure(const ast::CreateRoutine& create, const StatementContext& context) {
  if (create.creation.kind != ObjectKind::kProcedure) return;
  for (const ast::Option& option : create.creation.options) {
    if (EqualsIgnoreCase(option.name.name, "strict_mode") &&
        !EvaluateStandalone(*option.value, context.analysis()).is_true())
      return;
  }
  BodyChecker checker(context, create.creation.name.back().name);
  for (const ast::RoutineParameter& parameter : create.parameters) {
    if (parameter.type == nullptr) return;
    checker.Declare(parameter.name.name, ResolveType(*parameter.type));
  }
  try {
    checker.Check(*std::get<const ast::Statement*>(create.body));
  } catch (const Error& error) {
    // A feature that bqemu lacks is reported if and when the statement runs.
    if (!error.catchable()) return;
    FailAt(error.position(),
           "Error validating procedure body (add OPTIONS(strict_mode=false) to suppress): Query "
           "error: %s",
           error.message());
  }
}

}  // namespace bqemu
