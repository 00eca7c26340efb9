#pragma once

#include <optional>

#include "bqemu/statements/context.h"

namespace bqemu {

// Evaluates OPTIONS for an object of `kind`, or for a column if that is empty. NULL clears one.
void ApplyOptions(const ast::Options& written, std::optional<ObjectKind> kind,
                  const StatementContext& context, OptionValues& options);

void ApplyExportOptions(const ast::Options& written, const StatementContext& context,
                        OptionValues& options);

void CheckIndexColumnOptions(const ast::Options& written, const StatementContext& context);

// "CREATE" and a materialized view give "CREATE_MATERIALIZED_VIEW".
std::string StatementType(std::string_view verb, ObjectKind kind);

}  // namespace bqemu
