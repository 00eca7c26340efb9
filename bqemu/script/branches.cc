#include "bqemu/script/branches.h"

#include "bqemu/base/overloaded.h"

namespace bqemu {
namespace {

void List(const ast::Statements& statements, const std::string& script, Coverage& coverage) {
  const auto list = [&](const ast::Statements& body) { List(body, script, coverage); };
  const auto list_and_count_branches =
      Overloaded{[&](const ast::Branching& branching) {
                   for (const auto& [condition, body] : branching.branches) list(body);
                   list(branching.otherwise);
                   return branching.branches.size() + 1;
                 },
                 [&](const ast::Block& block) -> size_t {
                   list(block.body);
                   if (block.handler) list(*block.handler);
                   return block.handler ? 2 : 0;
                 },
                 [&](const ast::Merge& merge) { return merge.clauses.size(); },
                 [&](const ast::CreateRoutine& routine) -> size_t {
                   if (const auto* body = std::get_if<const ast::Statement*>(&routine.body))
                     list({*body});
                   return 0;
                 },
                 [&](const auto& other) -> size_t {
                   if constexpr (requires { other.body; }) list(other.body);
                   return requires { other.body; } ? 2 : 0;
                 }};
  for (const ast::Statement* statement : statements) {
    coverage.CountStatement(script, statement->position, 0);
    for (size_t i = std::visit(list_and_count_branches, statement->node); i-- > 0;)
      coverage.CountBranch(script, statement->position, i, 0);
  }
}

}  // namespace

void ListPlaces(const ast::Script& script, Coverage& coverage) {
  if (!script.name.empty()) List(script.statements, script.name, coverage);
}

}  // namespace bqemu
