#include <memory>

#include "bqemu/base/text.h"
#include "bqemu/statements/options.h"
#include "bqemu/statements/statements.h"
#include "bqemu/syntax/repeated_names.h"

namespace bqemu {
namespace {

using enum ObjectKind;

constexpr std::string_view kSignature = "the signature of a routine";

}  // namespace

void Run(const ast::CreateRoutine& create, const StatementContext& context) {
  const ast::Creation& creation = create.creation;
  const Position position = creation.name[0].position;
  context.statistics.statement_type = StatementType("CREATE", creation.kind);
  if (creation.temporary && creation.kind == kProcedure)
    FailAt(position, "CREATE TEMP PROCEDURE is not supported");
  if (creation.temporary && creation.name.size() > 1)
    FailAt(position, "Temporary function names must not be qualified");
  auto routine = std::make_shared<Routine>(Routine{
      .name = creation.temporary ? ObjectName::Temporary(AsciiLower(creation.name[0].name))
                                 : QualifyObject(creation.name, context.defaults, "Routine"),
      .syntax = &create,
      .script = context.script,
      .created = context.now()});
  Catalog& catalog = context.workspace.For(routine->name.in);
  if (creation.temporary) EnsureDataset(catalog, routine->name.in, context.now());
  routine->name.in = catalog.GetDataset(routine->name.in).definition->name;
  const RoutinePtr old = catalog.FindRoutine(routine->name);
  context.NoteDdl(routine->name, old == nullptr           ? "CREATE"
                                 : creation.if_not_exists ? "SKIP"
                                                          : "REPLACE");
  if (old != nullptr) {
    if (creation.if_not_exists) return;
    if (!creation.or_replace || old->kind() != creation.kind)
      FailAs(Reason::kDuplicate, "Already Exists: Routine %s", routine->name.ToString());
  }
  if (const auto* twice = FindRepeatedName(create.parameters, &ast::RoutineParameter::name))
    FailAt(twice->position, "Duplicate argument name %s", twice->name);
  for (const ast::RoutineParameter& parameter : create.parameters) {
    routine->parameter_types.push_back(
        parameter.type != nullptr ? std::optional(ResolvePlainType(*parameter.type, kSignature))
                                  : std::nullopt);
  }
  if (create.returns != nullptr)
    routine->result_type = ResolvePlainType(*create.returns, kSignature);
  ApplyOptions(creation.options, creation.kind, context, routine->options);
  if (creation.kind != kProcedure) CheckFunction(*routine, context.analysis());
  catalog.SetRoutine(routine->name, routine);
}

}  // namespace bqemu
