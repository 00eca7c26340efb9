#include <iostream>
#include <string>

#include "bqemu/base/text.h"
#include "bqemu/functions/registry.h"

// Prints docs/functions.md.

namespace bqemu {
namespace {

constexpr std::string_view kIntroduction = R"(# Functions

This page is generated from the registry. BigQuery's manual says what each function does, and
[Compatibility](compatibility.md) where bqemu differs. `T` is any one type, and `[...]` is optional.

These are part of the language rather than of the registry: `ARRAY`, `CAST`, `SAFE_CAST`, `COALESCE`,
`COLLATE`, `IF`, `IFNULL`, `NULLIF`, `TYPEOF`, `GROUPING`, `MAX_BY` and `MIN_BY`; the table functions
`APPENDS`, `CHANGES`, `GAP_FILL` and `RANGE_SESSIONIZE`; and in MATCH_RECOGNIZE, `CLASSIFIER`,
`FIRST`, `LAST`, `MATCH_NUMBER`, `MATCH_ROW_NUMBER`, `NEXT` and `PREV`.
)";

void PrintSection(std::string_view title, Function::Kind kind) {
  std::cout << "\n## " << title << "\n\n| function | signatures |\n| --- | --- |\n";
  for (const Function* function : FunctionRegistry::Builtins().All()) {
    if (function->kind != kind || function->is_operator() || function->name[0] == '$') continue;
    const std::string signatures = Join(function->overloads, ", ", [&](const Overload& overload) {
      return '`' + function->Signature(overload).substr(function->name.size()) + '`';
    });
    std::cout << "| " << function->name << " | " << signatures << " |\n";
  }
}

}  // namespace
}  // namespace bqemu

int main() {
  using enum bqemu::Function::Kind;
  std::cout << bqemu::kIntroduction;
  bqemu::PrintSection("Scalar functions", kScalar);
  bqemu::PrintSection("Aggregate functions", kAggregate);
  bqemu::PrintSection("Window functions", kWindow);
}
