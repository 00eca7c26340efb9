#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>
#include <nlohmann/json.hpp>

#include "bqemu/server/option_fields.h"
#include "bqemu/server/routes.h"

// What the JSON of all kinds of resources shares.

namespace bqemu::server {

using Json = nlohmann::json;

Response Respond(const Json& body);

// With its "etag".
Json Tagged(Json resource);

// Fails if the call has an If-Match that `current` does not meet.
void CheckTag(const Call& call, const Json& current);

// One page of a list, as the member `key`, in the order of the items' ids. Its token is an id, so
// that items may come and go between pages.
Json Page(const Call& call, std::string_view kind, const char* key, size_t count,
          absl::FunctionRef<std::string(size_t)> id, absl::FunctionRef<Json(size_t)> item);

// As a patch does. tables.cc and routines.cc have them.
void Patch(const Document& body, TableInfo& table);
void Patch(const Document& body, RoutineInfo& routine);

std::string Millis(Timestamp moment);
Json ReferenceJson(const DatasetName& name);
Json ReferenceJson(const ObjectName& name, const char* id_key = "tableId");
Json SchemaJson(const Schema& schema);

void WriteFields(const OptionValues& options, std::span<const OptionField> fields, Json& resource);

}  // namespace bqemu::server
