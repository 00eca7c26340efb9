#pragma once

#include <string>
#include <vector>

#include "bqemu/base/coverage.h"
#include "bqemu/testing/test_run.h"

namespace bqemu::testing {

std::string JunitXml(const std::vector<FileRecord>& files);

std::string LcovText(const Coverage& coverage);

// A line for each script, with the lines of what never ran.
std::string CoverageSummary(const Coverage& coverage);

}  // namespace bqemu::testing
