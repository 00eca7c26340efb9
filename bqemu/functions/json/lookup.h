#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "bqemu/types/scalars.h"

// Finds values inside a JSON value. Its text is known to be canonical, so these need not read
// each token as a Cursor does: they look at the punctuation alone, a block of bytes at a time.

namespace bqemu::json {

std::optional<Json> FindMember(Json object, String name);
std::optional<Json> FindElement(Json array, int64_t index);

// Visits each element of an array, or member of an object with its key, until `visit` is false.
void VisitItems(Json container, absl::FunctionRef<bool(std::string_view item)> visit);

}  // namespace bqemu::json
