#include <algorithm>

#include "bqemu/base/limits.h"
#include "bqemu/functions/cast.h"
#include "bqemu/script/simple_statements.h"

// CALL.

namespace bqemu {
namespace {

using Mode = ast::RoutineParameter::Mode;

}  // namespace

RoutinePtr FindProcedure(const ast::CallProcedure& call, const Workspace& workspace,
                         const NameDefaults& defaults) {
  RoutinePtr procedure = workspace.FindRoutine(call.name, defaults);
  if (procedure == nullptr || procedure->kind() != ObjectKind::kProcedure) {
    FailAt(call.name[0].position, "Procedure is not found: %s", ast::PathText(call.name));
  }
  if (call.arguments.size() != procedure->parameter_types.size()) {
    FailAt(call.name[0].position, "Procedure %s expects %d argument(s), %d provided",
           ast::PathText(call.name), procedure->parameter_types.size(), call.arguments.size());
  }
  return procedure;
}

ProcedureCall::ProcedureCall(Job& job, const ast::CallProcedure& call) {
  SessionState& session = job.session();
  session.Refresh(session.ReadClock());
  procedure_ = FindProcedure(call, session.workspace(), session.defaults);
  if (job.depth() > kMaxProcedureFrames)
    Fail("Out of stack space due to deeply-nested procedure call to %s", ast::PathText(call.name));
  const std::vector<ast::RoutineParameter>& parameters = procedure_->syntax->parameters;
  VariableStack arguments;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const ast::Expr& written = *call.arguments[i];
    std::optional<Type> type = procedure_->parameter_types[i];
    if (parameters[i].mode != Mode::kIn) {
      const auto* name = written.As<ast::Name>();
      if (name == nullptr || name->path.size() != 1)
        FailAt(written.position, "Procedure OUT/INOUT argument must be a variable");
      const size_t variable = job.variables().Require(name->path[0]);
      if (std::ranges::contains(outputs_, variable, &std::pair<size_t, size_t>::second)) {
        FailAt(written.position,
               "A variable cannot be passed in multiple times as OUT/INOUT arguments: %s",
               name->path[0].name);
      }
      const Type& target = job.variables()[variable].type;
      if (!type) type = target;
      if (!CoercionCost({*type}, target))
        FailAt(written.position, "Cannot coerce OUT argument of type %s to variable of type %s",
               type->ToString(), target.ToString());
      outputs_.emplace_back(i, variable);
    }
    const Column value = parameters[i].mode == Mode::kOut
                             ? Column::Null(*type, 1)
                             : EvaluateAs(job, written, type ? &*type : nullptr);
    arguments.Declare(parameters[i].name.name, type.value_or(value.type()), value);
    if (!procedure_->parameter_types[i]) job.NoteInferredType(&parameters[i], arguments[i].type);
  }
  CallFrame& frame = job.PushFrame(procedure_->script);
  frame.procedure = procedure_;
  *frame.variables = std::move(arguments);
}

void ProcedureCall::Return(Job& job) const {
  const VariableStack finished = std::move(job.variables());
  job.UnwindTo(job.depth() - 1);
  VariableStack& variables = job.variables();
  for (const auto& [parameter, variable] : outputs_) {
    variables.Assign(variable, CastColumn(finished[parameter].value, variables[variable].type, {}));
  }
}

}  // namespace bqemu
