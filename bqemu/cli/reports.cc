#include "bqemu/cli/reports.h"

#include <chrono>

#include <absl/strings/str_format.h>

#include "bqemu/base/text.h"

namespace bqemu::cli {

std::string DescribeStatistics(const Statistics& statistics) {
  std::string line =
      absl::StrFormat("%s: %.3f ms, %s processed, %s billed, partitions: %d read, %d rewritten",
                      statistics.statement_type,
                      std::chrono::duration<double, std::milli>(statistics.elapsed).count(),
                      FormatBytes(statistics.bytes_processed), FormatBytes(statistics.bytes_billed),
                      statistics.partitions_read, statistics.partitions_rewritten);
  if (statistics.dml && statistics.statement_type != "SCRIPT") {
    absl::StrAppendFormat(&line, ", rows: %d inserted, %d updated, %d deleted",
                          statistics.dml->inserted, statistics.dml->updated,
                          statistics.dml->deleted);
  }
  return line + "\n";
}

std::string DescribeStatistics(const Result& result, std::string_view file) {
  const bool is_script = result.statistics().statement_type == "SCRIPT";
  return absl::StrFormat("%s%s: %s", file,
                         is_script ? "" : absl::StrFormat(":%d", result.position().line),
                         DescribeStatistics(result.statistics()));
}

}  // namespace bqemu::cli
