#pragma once

#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "bqemu/types/scalars.h"

// What the string functions need of JSON.

namespace bqemu {

std::string IndentedJson(Json json);

struct JsonScope {
  bool keys = false;
  bool values = false;
};

// Whether `matches` holds for a key or a scalar other than null, at any depth and without quotes.
bool AnyJsonText(Json json, JsonScope scope, absl::FunctionRef<bool(std::string_view)> matches);

}  // namespace bqemu
