#include <algorithm>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include <absl/strings/str_format.h>
#include <gtest/gtest.h>

#include "bqemu/database.h"

// Plays random DML, with failures and transactions, on a table and on a plain list of rows.

namespace bqemu {
namespace {

struct Row {
  int64_t id;
  int64_t part;
  std::string note;
  friend auto operator<=>(const Row&, const Row&) = default;
};
using Model = std::vector<Row>;

struct Step {
  std::string sql;
  bool fails = false;
};

class Player {
 public:
  explicit Player(unsigned seed) : random_(seed) {}

  Step Next() {
    const int64_t low = Below(60);
    const int64_t high = low + Below(12);
    const int64_t part = Below(5);
    const auto chosen = [&](const Row& row) { return row.id >= low && row.id <= high; };
    const std::string range = absl::StrFormat("id BETWEEN %d AND %d", low, high);
    const std::string source = absl::StrFormat("UNNEST(GENERATE_ARRAY(%d, %d)) AS n", low, high);
    switch (Below(9)) {
      case 0:
      case 1:
        for (int64_t id = low; id <= high; ++id)
          rows.push_back({id, id % 5, "a note too long to inline"});
        return {"INSERT t SELECT n, MOD(n, 5), 'a note too long to inline' FROM " + source};
      case 2:
        std::erase_if(rows, chosen);
        return {"DELETE t WHERE " + range};
      case 3:
        std::erase_if(rows, [&](const Row& row) { return row.part == part && low < 15; });
        return {absl::StrFormat("DELETE t WHERE part = %d AND %d < 15", part, low)};
      case 4:
        for (Row& row : rows) row.part = chosen(row) ? part : row.part;
        return {absl::StrFormat("UPDATE t SET part = %d WHERE %s", part, range)};
      case 5:
        return Merge(low, high, source);
      case 6:
        // It fails at the chosen rows, after others have been changed.
        if (std::ranges::any_of(rows, chosen))
          return {"UPDATE t SET note = IF(" + range + ", ERROR('no'), 'lost') WHERE TRUE", true};
        return {"DELETE t WHERE FALSE"};
      default:
        return Transaction();
    }
  }

  Model rows;

 private:
  int64_t Below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

  Step Merge(int64_t low, int64_t high, const std::string& source) {
    for (int64_t id = low; id <= high; ++id) {
      if (!std::ranges::contains(rows, id, &Row::id)) {
        rows.push_back({id, 0, "new"});
        continue;
      }
      std::erase_if(rows, [&](const Row& row) { return row.id == id && row.part == 1; });
      for (Row& row : rows) row.note += row.id == id ? "+" : "";
    }
    return {"MERGE t USING (SELECT n FROM " + source +
            ") ON id = n WHEN MATCHED AND part = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET note = "
            "note || '+' "
            "WHEN NOT MATCHED THEN INSERT VALUES (n, 0, 'new')"};
  }

  Step Transaction() {
    if (!std::exchange(in_transaction_, !in_transaction_)) {
      saved_ = rows;
      return {"BEGIN TRANSACTION"};
    }
    if (Below(2) == 0) return {"COMMIT TRANSACTION"};
    rows = saved_;
    return {"ROLLBACK TRANSACTION"};
  }

  std::mt19937 random_;
  Model saved_;
  bool in_transaction_ = false;
};

void Play(unsigned seed, const std::string& partitioning, Options::Internals internals) {
  Database database({.dataset = "d", .threads = 2, .internals = internals});
  Session session(database);
  ASSERT_TRUE(
      session.Run("CREATE TABLE t (id INT64, part INT64, note STRING) " + partitioning).ok());
  Player player(seed);
  for (int turn = 0; turn < 120; ++turn) {
    const Step step = player.Next();
    SCOPED_TRACE(absl::StrFormat("seed %d, turn %d: %s", seed, turn, step.sql));
    const absl::Status status = session.Run(step.sql).status();
    ASSERT_EQ(status.ok(), !step.fails) << status;

    const Result table = session.Run("SELECT * FROM t ORDER BY id, part, note").value();
    Model actual;
    for (const std::vector<Value>& row : table.rows())
      actual.push_back({row[0].as_int64(), row[1].as_int64(), row[2].as_string()});
    std::ranges::sort(player.rows);
    ASSERT_TRUE(actual == player.rows);
    int64_t bytes = 0;
    for (const Row& row : actual) bytes += 8 + 8 + 2 + std::ssize(row.note);
    ASSERT_EQ(table.statistics().bytes_processed, bytes);
  }
}

TEST(DmlModel, Unpartitioned) {
  for (unsigned seed = 0; seed < 6; ++seed)
    Play(seed, "", {.batch_rows = seed, .piece_rows = 2 * seed});
}

TEST(DmlModel, Partitioned) {
  for (unsigned seed = 0; seed < 6; ++seed)
    Play(seed + 100, "PARTITION BY RANGE_BUCKET(part, GENERATE_ARRAY(0, 4, 1))",
         {.batch_rows = seed, .piece_rows = 2 * seed});
}

}  // namespace
}  // namespace bqemu
