#include <iostream>

#include "bqemu/database.h"

int main() {
  bqemu::Database database({.dataset = "shop"});
  const absl::StatusOr<bqemu::Result> result = database.Run(
      R"(CREATE TABLE orders AS SELECT * FROM UNNEST([5, 20, 35]) AS amount;
         SELECT COUNT(*) FROM orders WHERE amount > @least;)",
      {.parameters = {{"least", bqemu::Value(10)}}});
  if (!result.ok()) {
    std::cerr << result.status().message() << '\n';
    return 1;
  }
  std::cout << result->at(0, 0).as_int64() << " orders, " << result->statistics().bytes_processed
            << " bytes processed\n";
}
