#pragma once

#include <memory>
#include <span>
#include <vector>

#include "bqemu/eval/compiler.h"

// The evaluators that have files of their own, for compiler.cc.

namespace bqemu {

using Evaluators = std::vector<EvaluatorPtr>;

// conditionals.cc
EvaluatorPtr MakeConnectiveEvaluator(bool decisive,
                                     Evaluators operands);  // OR for true, AND for false.
EvaluatorPtr MakeCaseEvaluator(Type type, Evaluators arguments);
EvaluatorPtr MakeCoalesceEvaluator(Evaluators arguments);

// membership.cc
EvaluatorPtr CompileIn(ExprCompiler& compiler, const Expr& e, const Layout& layout);

// subqueries.cc
EvaluatorPtr CompileSubqueryExpr(ExprCompiler& compiler, const Expr& e, const Layout& layout);

}  // namespace bqemu
