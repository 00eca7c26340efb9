#include "tests/fuzz/support.h"

void bqemu::fuzz::Try(std::string_view input) {
  for (const char* name : {"a.csv", "a.json", "a.yaml"}) {
    for (const char* table : {"sample", "detected"})
      Check(NewDatabase().loader().LoadText(table, name, input).status());
  }
}
