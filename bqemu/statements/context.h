#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include "bqemu/analyzer/analyze.h"
#include "bqemu/base/statistics.h"
#include "bqemu/exec/stream.h"
#include "bqemu/metadata/transfer.h"

namespace bqemu {

struct RunSettings {
  Granularity granularity;
  bool optimizes = true;
  bool dry_run = false;  // Statements report their cost, and read and write no rows.
  bool explains = false;
  bool lists_tables = false;
  std::optional<int64_t> maximum_bytes_billed;
  std::shared_ptr<const FileSupport> files;
};

// What has been planned for the statements of a loop, by their syntax nodes.
class PlanCache {
 public:
  // Null if it has not been planned, or not since a schema changed.
  template <typename Prepared>
  const Prepared* Find(const void* node, const Workspace& workspace) {
    ForgetIfOutdated(workspace);
    const auto found = entries_.find(node);
    return found == entries_.end() ? nullptr : static_cast<const Prepared*>(found->second.get());
  }

  template <typename Prepared>
  std::shared_ptr<const Prepared> Get(const void* node, const Workspace& workspace,
                                      absl::FunctionRef<Prepared()> prepare) {
    ForgetIfOutdated(workspace);
    std::shared_ptr<const void>& entry = entries_[node];
    if (entry == nullptr) entry = std::make_shared<const Prepared>(prepare());
    return std::static_pointer_cast<const Prepared>(entry);
  }

  void Clear() { entries_.clear(); }

 private:
  void ForgetIfOutdated(const Workspace& workspace) {
    if (permanent_ == workspace.permanent.schema_identity() &&
        temporary_ == workspace.temporary.schema_identity())
      return;
    permanent_ = workspace.permanent.schema_identity();
    temporary_ = workspace.temporary.schema_identity();
    Clear();
  }
  std::shared_ptr<const void> permanent_;
  std::shared_ptr<const void> temporary_;
  absl::flat_hash_map<const void*, std::shared_ptr<const void>> entries_;
};

// What one statement runs with, and where it reports.
struct StatementContext {
  Workspace& workspace;  // A copy for the statement to change. The caller commits it.
  const NameDefaults& defaults;
  const RunContext& run;
  const RunSettings& settings;
  const VariableScope* variables;
  const QueryParameters* parameters;
  const ScriptPtr& script;
  PlanCache* cache;  // Null outside loops.
  Statistics& statistics;

  AnalysisInput analysis() const { return {workspace, defaults, run, variables, parameters}; }
  Timestamp now() const { return run.environment.now; }
  void NoteDdl(ObjectName target, std::string_view operation) const {
    statistics.target = std::move(target);
    statistics.ddl_operation = operation;
  }

  template <typename Prepared>
  std::shared_ptr<const Prepared> Prepare(const void* node,
                                          absl::FunctionRef<Prepared()> prepare) const {
    return cache != nullptr ? cache->Get(node, workspace, prepare)
                            : std::make_shared<const Prepared>(prepare());
  }
};

}  // namespace bqemu
