#include "tests/fuzz/support.h"

void bqemu::fuzz::Try(std::string_view input) { Check(NewDatabase().Run(input).status()); }
