#pragma once

#include <string>

#include "bqemu/formats/document.h"
#include "bqemu/metadata/descriptions.h"

// Schemas as BigQuery's schema files and REST API have them.

namespace bqemu {

// Takes the list of fields, or a map with it under "fields". A type may also be spelled as in SQL.
Schema ReadSchema(const Document& written);

// Writes {"fields":[...]}.
void AppendSchemaJson(std::string& out, const Schema& schema);

}  // namespace bqemu
