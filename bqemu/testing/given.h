#pragma once

#include "bqemu/testing/test_case.h"

namespace bqemu::testing {

// Makes one entry of `given` the whole content of its table, which takes the place of any view.
// Only `may_detect` may a table that is missing and has no schema be made from its rows.
void ApplyGiven(Database& database, const Document& given, const Conditions& conditions,
                const ReadOptions& options, bool may_detect);

}  // namespace bqemu::testing
