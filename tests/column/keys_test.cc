#include <algorithm>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "bqemu/column/hash.h"
#include "bqemu/column/key_index.h"
#include "bqemu/column/key_table.h"

namespace bqemu {
namespace {

using Key = std::optional<int64_t>;

Column ColumnOf(const std::vector<Key>& keys, bool as_text) {
  ColumnBuilder builder(as_text ? TypeKind::kString : TypeKind::kInt64);
  for (const Key& key : keys) {
    if (!key) {
      builder.AddNull();
    } else if (as_text) {
      builder.AddText("key " + std::to_string(*key));
    } else {
      builder.Add(*key);
    }
  }
  return builder.Finish();
}

// Keys spread further with each batch, which takes the table through each of its forms.
void CheckAgainstMap(unsigned seed, bool as_text) {
  std::mt19937_64 random(seed);
  const auto draw = [&](unsigned bits) {
    std::vector<Key> keys(200);
    for (Key& key : keys) {
      if (random() % 20 != 0) key = static_cast<int64_t>(random() % 300 << bits) - 7;
    }
    return keys;
  };
  const Type type = as_text ? TypeKind::kString : TypeKind::kInt64;
  KeyTable table({&type, 1}, 1000);
  std::map<Key, RowIndex> model;
  std::vector<RowIndex> ids(200);
  for (unsigned batch = 0; batch <= seed % 8; ++batch) {
    const std::vector<Key> keys = draw(batch * batch);
    const Column column = ColumnOf(keys, as_text);
    table.Insert({&column, 1}, keys.size(), ids.data());
    for (size_t row = 0; row < keys.size(); ++row)
      ASSERT_EQ(ids[row], model.emplace(keys[row], model.size()).first->second);
  }
  for (const unsigned bits : {0, 4, 9, 49}) {
    const std::vector<Key> keys = draw(bits);
    const Column column = ColumnOf(keys, as_text);
    table.Find({&column, 1}, keys.size(), ids.data());
    for (size_t row = 0; row < keys.size(); ++row)
      ASSERT_EQ(ids[row], model.contains(keys[row]) ? model[keys[row]] : kNoRow);
  }
}

TEST(KeyTable, NumbersKeysAsAMapDoes) {
  for (unsigned seed = 0; seed < 32; ++seed) {
    SCOPED_TRACE(seed);
    CheckAgainstMap(seed, false);
    CheckAgainstMap(seed, true);
  }
}

// A few at a time, so that the range of the short ones has grown before the long ones come.
TEST(KeyTable, TellsApartTextsOfEveryLength) {
  const Type type = TypeKind::kString;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937_64 random(seed);
    KeyTable table({&type, 1}, seed);
    std::map<std::string, RowIndex> model;
    for (size_t turn = 0; turn < 16; ++turn) {
      std::string text(random() % (turn < 10 ? 8 : 15), 0);
      for (char& byte : text) byte = static_cast<char>(random() % 3 * 127);
      ColumnBuilder builder(type);
      builder.AddText(text);
      const Column column = builder.Finish();
      RowIndex id = kNoRow;
      table.Insert({&column, 1}, 1, &id);
      ASSERT_EQ(id, model.emplace(text, model.size()).first->second) << seed;
    }
  }
}

struct IndexCase {
  size_t rows;
  uint64_t distinct;  // Zero for keys that ascend.
  unsigned spread_bits;
  bool as_text;
  bool has_nulls;
};

void CheckIndexAgainstMap(const IndexCase& shape, ThreadPool& threads) {
  std::mt19937_64 random(shape.rows + shape.spread_bits);
  const auto draw = [&](size_t rows, uint64_t distinct, bool has_nulls) {
    std::vector<Key> keys(rows);
    for (size_t row = 0; row < rows; ++row) {
      const uint64_t number = distinct == 0 ? row : random() % distinct;
      if (!has_nulls || random() % 20 != 0) keys[row] = (number << shape.spread_bits) - 7;
    }
    return keys;
  };
  const std::vector<Key> keys = draw(shape.rows, shape.distinct, shape.has_nulls);
  KeyIndex index({keys.size(), {ColumnOf(keys, shape.as_text)}}, &threads);
  const Vector<RowIndex> firsts = index.TakeFirstRows();
  std::map<Key, RowIndex> model;
  for (RowIndex row = 0; row < keys.size(); ++row)
    ASSERT_EQ(firsts[row], model.emplace(keys[row], row).first->second);
  ASSERT_EQ(index.size(), model.size());

  for (const bool has_nulls : {false, true}) {
    std::vector<Key> asked =
        draw(1000, 3 * std::max<uint64_t>(shape.distinct, shape.rows) + 1, has_nulls);
    asked.insert(asked.end(), {INT64_MIN, INT64_MAX, -8});
    for (size_t row = 0; row < keys.size(); row += 97) asked.push_back(keys[row]);
    std::vector<RowIndex> rows;
    std::vector<RowIndex> found;
    for (RowIndex row = 0; row < asked.size(); ++row) {
      if (!model.contains(asked[row])) continue;
      rows.push_back(row);
      found.push_back(model[asked[row]]);
    }
    const Batch batch{asked.size(), {ColumnOf(asked, shape.as_text)}};
    const KeyIndex::Matches matches = index.Find(batch);
    ASSERT_TRUE(std::ranges::equal(matches.rows, rows));
    ASSERT_TRUE(std::ranges::equal(matches.firsts, found));
    ASSERT_TRUE(std::ranges::equal(index.RowsPresent(batch), rows));
  }
}

TEST(KeyIndex, FindsTheFirstRowAsAMapDoes) {
  ThreadPool threads(2);
  for (const size_t rows : {0, 1, 300, 140'000}) {
    for (const uint64_t distinct : {0, 50, 1'000'000}) {
      for (const unsigned spread_bits : {0, 2, 40}) {
        SCOPED_TRACE(testing::Message() << rows << " " << distinct << " " << spread_bits);
        CheckIndexAgainstMap({rows, distinct, spread_bits, false, false}, threads);
        CheckIndexAgainstMap({rows, distinct, spread_bits, spread_bits == 2, true}, threads);
      }
    }
  }
}

TEST(Keys, ThatHaveOneHashAreToldApart) {
  // A RANGE hashes as its end plus a hash of its start, so any start has an end that cancels it.
  const Type type = Type::Range(TypeKind::kDate);
  const auto hash_of_start = [](int64_t start) {
    const Column column = Column::Constant(Value(start));
    return HashRows({&column, 1}, 1)[0];
  };
  Vector<Range> ranges;
  for (int64_t row = 0; row < 60; ++row)
    ranges.push_back({row % 20, static_cast<int64_t>(0 - hash_of_start(row % 20))});
  const Batch all{ranges.size(), {Column::Of(type, ranges)}};
  const Vector<uint64_t> hashes = HashRows(all.columns, all.size);
  ASSERT_EQ(std::ranges::count(hashes, hashes[0]), all.size);

  KeyTable table({&type, 1}, all.size);
  std::vector<RowIndex> ids(all.size);
  table.Insert(all.columns, all.size, ids.data());
  const Vector<RowIndex> firsts = KeyIndex(all, nullptr).TakeFirstRows();
  const KeyIndex::Matches matches = KeyIndex(all.Slice(0, 15), nullptr).Find(all);
  for (RowIndex row = 0; row < all.size; ++row) {
    EXPECT_EQ(ids[row], row % 20);
    EXPECT_EQ(firsts[row], row % 20);
  }
  ASSERT_EQ(matches.rows.size(), 45);
  for (size_t i = 0; i < matches.rows.size(); ++i)
    EXPECT_EQ(matches.firsts[i], matches.rows[i] % 20);
}

}  // namespace
}  // namespace bqemu
