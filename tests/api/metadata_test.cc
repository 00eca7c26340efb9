#include "bqemu/testing/gtest.h"

namespace bqemu::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class MetadataTest : public DatabaseTest {
 protected:
  const ObjectName name{{"bqemu", "test"}, "t"};
  Metadata metadata = database().metadata();
};

TEST_F(MetadataTest, ADescriptionMakesTheSameTableAgain) {
  Unwrap(Sql(
      R"(CREATE TABLE t (id INT64 PRIMARY KEY NOT ENFORCED NOT NULL, ts TIMESTAMP DEFAULT CURRENT_TIMESTAMP(),
                                s ARRAY<STRUCT<a STRING(3) COLLATE 'und:ci' OPTIONS (description = "it's")>>)
                PARTITION BY TIMESTAMP_TRUNC(ts, HOUR) CLUSTER BY id OPTIONS (labels = [('a', 'b')], partition_expiration_days = 1.5))"));
  const auto ddl = [&] {
    return Unwrap(Sql("SELECT ddl FROM test.INFORMATION_SCHEMA.TABLES")).at(0, 0);
  };
  const Value before = ddl();
  const TableInfo table = Unwrap(metadata.GetTable(name));
  Unwrap(metadata.DropTable(name));
  Unwrap(metadata.Create(table));
  EXPECT_EQ(ddl(), before);
}

TEST_F(MetadataTest, ATableGainsFieldsAndKeepsItsRows) {
  Unwrap(Given("t", "[{id: 1, s: [{a: 2}]}]"));
  TableInfo table = Unwrap(metadata.GetTable(name));
  table.schema[1] = ColumnInfo::Of(
      "s", Type::Array(Type::Struct({{"b", TypeKind::kDate}, {"a", TypeKind::kInt64}})));
  table.schema.insert(table.schema.begin(), ColumnInfo::Of("first", TypeKind::kBool));
  Unwrap(metadata.Update(table));
  EXPECT_THAT(Sql("FROM t"), HasRows("[{first: null, id: 1, s: [{b: null, a: 2}]}]"));
  table.schema.pop_back();
  EXPECT_THAT(std::string(metadata.Update(table).message()), HasSubstr("Field s is missing"));
}

TEST_F(MetadataTest, AnUpdateGivesOldColumnsNoDefaultCollation) {
  Unwrap(Sql(R"(CREATE TABLE t AS SELECT s, [STRUCT(s)] AS nested FROM UNNEST(['a', 'A']) AS s;
                ALTER TABLE t SET DEFAULT COLLATE 'und:ci')"));
  Unwrap(metadata.Update(Unwrap(metadata.GetTable(name))));
  EXPECT_THAT(Sql("SELECT COUNT(*) AS n FROM t WHERE s = 'a' OR nested[0].s = 'a'"),
              HasRows("[{n: 1}]"));
}

TEST_F(MetadataTest, ADestinationMayBeOnePartition) {
  Unwrap(
      Sql("CREATE TABLE t PARTITION BY day AS SELECT DATE '2024-06-14' + n AS day, n FROM "
          "UNNEST([0, 1]) AS n"));
  QueryOptions options{.destination =
                           Destination{{{name.in, "t$20240615"}}, Destination::Mode::kReplace}};
  EXPECT_THAT(Sql("SELECT 5 AS n, DATE '2024-06-15' AS day", options), Succeeds());
  EXPECT_THAT(Sql("SELECT 6 AS n, DATE '2024-06-16' AS day", options),
              FailsWith("different partitions"));
  EXPECT_THAT(Sql("SELECT 'x' AS n", options), FailsWith("changed type"));
  EXPECT_THAT(Table("t"), HasRows("[{n: 0}, {n: 5}]"));
  EXPECT_THAT(Table("t"), Not(HasRows("[{n: 0}, {n: 1}]")));
}

}  // namespace
}  // namespace bqemu::testing
