#pragma once

#include <optional>
#include <string_view>

#include "bqemu/storage/partition_spec.h"

namespace bqemu {

// The reverse of PartitionSpec::IdOf. Empty if no partition can have that id.
std::optional<PartitionKey> ParsePartitionId(const PartitionSpec& spec, std::string_view id);

}  // namespace bqemu
