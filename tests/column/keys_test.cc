#include <algorithm>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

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
  table.ScreenLookups();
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

}  // namespace
}  // namespace bqemu
