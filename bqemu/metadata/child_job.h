#pragma once

#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "bqemu/base/position.h"

namespace bqemu {

// A statement, or an expression that reads tables: what BigQuery runs as a job of its own.
struct ChildJob {
  std::string id;
  std::string_view sql;  // Of the whole statement.
  Position position;
  bool is_in_script = false;  // Otherwise it is all of the job.
  bool is_expression = false;
  std::string transaction_id;  // Empty outside one.
  absl::Status status;
};

}  // namespace bqemu
