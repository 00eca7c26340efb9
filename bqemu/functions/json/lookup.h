#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "bqemu/types/scalars.h"

// Finds values inside a JSON value. Its text is known to be canonical, so these need not read
// each token as a Cursor does: they look at the punctuation alone, a block of bytes at a time.

namespace bqemu::json {

std::optional<Json> FindMember(Json object, String name);
std::optional<Json> FindElement(Json array, int64_t index);

}  // namespace bqemu::json
