#pragma once

#include "bqemu/column/column.h"

namespace bqemu {

// a = b for each row, as SQL has it: NULL where that is unknown, and NaN equals nothing. A STRUCT
// with a NULL field is unequal to one that differs elsewhere. Neither column is a dictionary.
Column Equals(const Column& a, const Column& b);

// Flags the rows for which = is never TRUE, having NULL or NaN somewhere. Empty if there are none.
Buffer NeverEqualRows(const Column& column);

}  // namespace bqemu
