#pragma once

#include <vector>

#include "bqemu/exec/execution.h"
#include "bqemu/statements/context.h"

namespace bqemu {

void Optimize(Plan& plan, const StatementContext& context);

// One run of an optimized plan. Making it settles what will be read and adds the cost of that to
// the statement's statistics, which is all that a dry run does.
class PlanRun {
 public:
  PlanRun(const Plan& plan, const StatementContext& context);

  const Scheduler& scheduler() const { return execution_.scheduler(); }
  Stream Open() { return execution_.Open(); }

 private:
  std::vector<ScanInput> scans_;
  Execution execution_;
};

}  // namespace bqemu
