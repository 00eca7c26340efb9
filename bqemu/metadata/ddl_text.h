#pragma once

#include <string>

#include "bqemu/metadata/descriptions.h"

// The statements that would create these objects.

namespace bqemu {

std::string DdlText(const DatasetInfo& dataset);
std::string DdlText(const TableInfo& table);
std::string DdlText(const RoutineInfo& routine);

// `project.dataset.name`, in backticks.
std::string PathText(const ObjectName& name);

}  // namespace bqemu
