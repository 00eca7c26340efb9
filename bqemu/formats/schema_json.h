#pragma once

#include <string>

#include "bqemu/formats/document.h"
#include "bqemu/metadata/descriptions.h"

// Schemas as BigQuery's schema files and REST API have them.

namespace bqemu {

// Takes the list of fields, or a map with it under "fields". A type may also be spelled as in SQL.
Schema ReadSchema(const Document& written);

// SQL's name for a type that the API calls INTEGER, FLOAT, BOOLEAN or RECORD. Another stays as it
// is.
std::string SqlTypeName(std::string name);

// Writes {"fields":[...]}.
void AppendSchemaJson(std::string& out, const Schema& schema);

}  // namespace bqemu
