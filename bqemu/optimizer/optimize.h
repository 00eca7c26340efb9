#pragma once

#include "bqemu/catalog/workspace.h"
#include "bqemu/eval/evaluator.h"
#include "bqemu/plan/operator.h"

namespace bqemu {

struct OptimizerSettings {
  // Tables' sizes guide the order of joins. They never affect a result.
  const Workspace& workspace;

  // For folding constants, which may depend on the time zone.
  const RunContext& run;

  // If false, only what a plan needs in order to run at all is done, to check the rest against.
  bool enabled = true;
};

void Optimize(Plan& plan, const OptimizerSettings& settings);

}  // namespace bqemu
