#include "bqemu/script/structure.h"

#include <algorithm>
#include <utility>

#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/syntax/repeated_names.h"

namespace bqemu {
namespace {

class StructureChecker {
 public:
  explicit StructureChecker(std::vector<std::string_view> variables)
      : variables_(std::move(variables)) {}

  void CheckBody(const ast::Statements& body, bool may_declare) {
    const size_t outer = variables_.size();
    for (const ast::Statement* statement : body) {
      const auto* declare = statement->As<ast::Declare>();
      // SET @@location must be a script's first statement, so it may come before them.
      const auto* set = statement->As<ast::Set>();
      may_declare =
          may_declare && (declare != nullptr || (set != nullptr && set->is_system &&
                                                 EqualsIgnoreCase(set->names[0].name, "location")));
      if (declare == nullptr) {
        Check(*statement);
      } else if (may_declare) {
        std::ranges::for_each(declare->names, [&](const ast::Identifier& name) { Declare(name); });
      } else {
        FailAt(statement->position,
               "Variable declarations are allowed only at the start of a block or script");
      }
    }
    variables_.resize(outer);
  }

 private:
  struct Enclosing {
    std::string_view label;
    bool is_loop;
  };

  void Declare(const ast::Identifier& name) {
    if (std::ranges::any_of(variables_, [&](std::string_view other) {
          return EqualsIgnoreCase(other, name.name);
        })) {
      FailAt(name.position, "Variable '%s' redeclaration", name.name);
    }
    variables_.emplace_back(name.name);
  }

  const Enclosing* FindLabel(std::string_view label) const {
    const auto found = std::ranges::find_if(
        enclosing_, [&](const Enclosing& each) { return EqualsIgnoreCase(each.label, label); });
    return found == enclosing_.end() ? nullptr : &*found;
  }

  void Check(const ast::Statement& statement) {
    if (const auto* jump = statement.As<ast::Jump>()) return CheckJump(*jump, statement.position);
    if (const auto* raise = statement.As<ast::Raise>();
        raise != nullptr && raise->message == nullptr && handlers_ == 0) {
      FailAt(statement.position,
             "Cannot re-raise an existing exception outside of an exception handler");
    }
    if (const auto* set = statement.As<ast::Set>(); set != nullptr && set->is_tuple)
      CheckDistinct(set->names);
    if (const auto* execute = statement.As<ast::ExecuteImmediate>()) CheckDistinct(execute->into);
    if (const auto* routine = statement.As<ast::CreateRoutine>();
        routine != nullptr && routine->creation.kind == ObjectKind::kProcedure) {
      std::vector<std::string_view> parameters;
      for (const ast::RoutineParameter& parameter : routine->parameters)
        parameters.emplace_back(parameter.name.name);
      return StructureChecker(std::move(parameters))
          .Check(*std::get<const ast::Statement*>(routine->body));
    }
    const bool is_loop =
        statement.As<ast::Loop>() != nullptr || statement.As<ast::ForLoop>() != nullptr;
    if (!is_loop && statement.As<ast::Block>() == nullptr &&
        statement.As<ast::Branching>() == nullptr)
      return;

    if (statement.label && FindLabel(statement.label.name) != nullptr)
      FailAt(statement.label.position, "Label %s already exists", statement.label.name);
    if (enclosing_.size() == kMaxScriptNesting) {
      FailAt(statement.position,
             "Script statement nesting level exceeds maximum supported limit of %d",
             kMaxScriptNesting);
    }
    enclosing_.push_back({statement.label.name, is_loop});
    CheckBodies(statement);
    enclosing_.pop_back();
  }

  void CheckBodies(const ast::Statement& statement) {
    if (const auto* block = statement.As<ast::Block>()) {
      CheckBody(block->body, true);
      ++handlers_;
      if (block->handler) CheckBody(*block->handler, false);
      --handlers_;
    } else if (const auto* branching = statement.As<ast::Branching>()) {
      for (const auto& [condition, body] : branching->branches) CheckBody(body, false);
      CheckBody(branching->otherwise, false);
    } else if (const auto* loop = statement.As<ast::ForLoop>()) {
      Declare(loop->variable);
      CheckBody(loop->body, false);
      variables_.pop_back();
    } else {
      CheckBody(statement.As<ast::Loop>()->body, false);
    }
  }

  static void CheckDistinct(const ast::Path& names) {
    if (const auto* twice = FindRepeatedName(names))
      FailAt(twice->position, "Assigning multiple values to variable: %s", twice->name);
  }

  void CheckJump(const ast::Jump& jump, Position position) const {
    if (jump.kind == ast::Jump::Kind::kReturn) return;
    const std::string keyword = AsciiUpper(jump.keyword);
    const bool continues = jump.kind == ast::Jump::Kind::kContinue;
    if (!jump.label) {
      if (std::ranges::any_of(enclosing_, &Enclosing::is_loop)) return;
      FailAt(position, "%s %sis only allowed inside of a loop body", keyword,
             continues ? "" : "without label ");
    }
    const Enclosing* target = FindLabel(jump.label.name);
    if (target == nullptr)
      FailAt(jump.label.position, "Label %s does not exist or is out of scope", jump.label.name);
    if (continues && !target->is_loop)
      FailAt(position, "%s with label must refer to a loop", keyword);
  }

  std::vector<std::string_view> variables_;
  std::vector<Enclosing> enclosing_;
  int handlers_ = 0;
};

}  // namespace

void CheckStructure(const ast::Statements& script, const VariableStack& existing) {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < existing.size(); ++i) names.emplace_back(existing[i].name);
  StructureChecker(std::move(names)).CheckBody(script, true);
}

bool IsMultiStatement(const ast::Statements& script) {
  if (script.empty()) return false;
  const ast::Statement& last = *script.back();
  if (script.size() == 1) return last.is_procedural() && last.As<ast::Assert>() == nullptr;
  return last.As<ast::QueryStatement>() == nullptr ||
         !std::all_of(script.begin(), script.end() - 1, [](const ast::Statement* statement) {
           return statement->As<ast::CreateRoutine>() != nullptr &&
                  statement->As<ast::CreateRoutine>()->creation.temporary;
         });
}

}  // namespace bqemu
