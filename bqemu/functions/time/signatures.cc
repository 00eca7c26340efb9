#include "bqemu/functions/time/signatures.h"

#include <string>
#include <utility>
#include <vector>

namespace bqemu {

void AddForEachType(FunctionRegistry& registry, std::string_view pattern,
                    const OverloadsByType& overloads, GivenDate given_date, uint32_t traits) {
  const auto add = [&](std::string_view type, std::vector<Overload> in_order) {
    if (type != "DATE" && given_date == GivenDate::kWiden) in_order.pop_back();
    registry.AddScalar(std::string(pattern).replace(pattern.find('*'), 1, type),
                       std::move(in_order), traits);
  };
  add("DATE", {overloads.date, overloads.datetime, overloads.timestamp});
  add("DATETIME", {overloads.datetime, overloads.timestamp, overloads.date});
  add("TIMESTAMP", {overloads.timestamp, overloads.datetime, overloads.date});
}

}  // namespace bqemu
