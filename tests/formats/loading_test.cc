#include <random>
#include <sstream>
#include <string>

#include <absl/strings/str_format.h>

#include "bqemu/formats/arrow.h"
#include "bqemu/formats/row_writers.h"
#include "bqemu/testing/gtest.h"

namespace bqemu::testing {
namespace {

using ::testing::HasSubstr;

class LoadingTest : public DatabaseTest {
 protected:
  // The table's type and rows, or the error.
  std::string Load(const std::string& name, const std::string& text,
                   const std::string& columns = "") {
    Unwrap(Sql(columns.empty() ? "DROP TABLE IF EXISTS t"
                               : "CREATE OR REPLACE TABLE t (" + columns + ")"));
    const absl::StatusOr<Result> loaded = database().loader().LoadText("t", name, text);
    if (!loaded.ok()) return std::string(loaded.status().message());
    const Result table = Unwrap(Table("t"));
    std::string shown = StructOf(SchemaOf(table.schema())).ToString().substr(6);
    for (const std::vector<Value>& row : table.rows()) {
      for (const Value& cell : row) shown += (&cell == row.data() ? " " : "|") + cell.ToString();
    }
    return shown;
  }
};

TEST_F(LoadingTest, FilesAsPeopleSaveThemAreLikeTheCleanOne) {
  const std::string clean =
      "order_id,day,price,note\n1,2024-06-15,1234.5,\"a, \"\"b\"\"\nc\"\n2,2024-01-02,,x\n";
  for (const char* columns : {"", "order_id INT64, day DATE, price NUMERIC, note STRING"}) {
    const std::string wanted = Load("a.csv", clean, columns);
    EXPECT_THAT(wanted, HasSubstr("> 1|2024-06-15|1234.5|a, \"b\"\nc 2|2024-01-02|NULL|x"));
    for (const char* saved : {
             "\xEF\xBB\xBForder_id,day,price,note\r\n1,2024-06-15,1234.5,\"a, "
             "\"\"b\"\"\r\nc\"\r\n2,2024-01-02,,x",
             "order_id,day,price,note\r1,2024-06-15,1234.5,\"a, \"\"b\"\"\rc\"\r2,2024-01-02,,x\r",
             "Orders, June\n\norder id;day;price;note\n1;15.06.2024;1.234,5;\"a, "
             "\"\"b\"\"\nc\"\n;;;\n2;02.01.2024;;x\n\n",
             "Orders\t\t\t\n order_id \tday\tprice\tnote\t\n1\t6/15/2024\t1,234.50\t\"a, "
             "\"\"b\"\"\nc\"\t\n2\t1/2/2024\t\tx\t\n",
             "\"order_id\",\"day\",\"price\",\"note\"\n\"1\",\"2024-06-15\",\"1\u00A0234,5\",\"a, "
             "\"\"b\"\"\nc\"\n\"2\",\"2024-01-02\",\"\",\"x\"\n",
             "sep=|\norder_id|day|price|note\n1|15-Jun-2024|1234.5|\"a, \"\"b\"\"\nc\"\n2|January "
             "2nd, 2024|NULL|x\n",
             "order_id, day, price, note\n1, 2024/06/15, 1234.5, \"a, \"\"b\"\"\nc\"\n2, 2024/1/2, "
             ", x\n",
         }) {
      EXPECT_EQ(Load("a.csv", saved, columns), wanted) << saved;
    }
  }
}

TEST_F(LoadingTest, DetectionLosesNothing) {
  EXPECT_EQ(Load("a.csv",
                 "a,b,c,d,e,f\n00123,+47,9223372036854775808,0.12345678901234567891,192.168.100."
                 "200,5\" pipe\n"),
            "<a STRING, b STRING, c NUMERIC, d BIGNUMERIC, e STRING, f STRING> "
            "00123|+47|9223372036854775808|0.12345678901234567891|192.168.100.200|5\" pipe");
  EXPECT_EQ(Load("a.csv", "a,b,c\nTRUE,1,2024-01-02\nfalse,2.5,2024-01-02T03:04:05Z\n"),
            "<a BOOL, b FLOAT64, c TIMESTAMP> true|1.0|2024-01-02 00:00:00+00 false|2.5|2024-01-02 "
            "03:04:05+00");
  EXPECT_EQ(Load("a.csv", "\"a\",\"b\"\n\"x\",\"\""), "<a STRING, b STRING> x|NULL");
  EXPECT_THAT(Load("a.csv", "id,n\n1,2\n2,3\nTotal,5\n"),
              HasSubstr("line 4: this looks like a row of totals"));
  EXPECT_EQ(Load("a.csv", "tags\na;b\nc;d\n"), "<tags STRING> a;b c;d");
}

TEST_F(LoadingTest, LabelsThatWouldBecomeOneNumberStayText) {
  EXPECT_EQ(Load("a.csv", "version,ids,price\n1.1,\"1,2\",1.5\n1.10,\"1,20\",2.50\n2,3,2.0\n"),
            "<version STRING, ids STRING, price FLOAT64> 1.1|1,2|1.5 1.10|1,20|2.5 2|3|2.0");
  EXPECT_EQ(Load("a.csv", "x\n1.1\n1.10\n", "x FLOAT64"), "<x FLOAT64> 1.1 1.1");

  std::string prices = "price\n1.5\n1.50\n";
  for (int whole = 2; whole < 2000; ++whole) prices += std::to_string(whole) + ".25\n";
  EXPECT_THAT(Load("a.csv", prices), HasSubstr("<price FLOAT64>"));

  // The two are then in different pieces of the file.
  std::string far_apart = "version\n";
  for (int row = 0; row < 400'000; ++row) far_apart += row == 1000 ? "1.1\n" : "2024.12\n";
  Unwrap(database().loader().LoadText("far", "a.csv", far_apart + "1.10\n"));
  EXPECT_THAT(Sql("SELECT COUNT(DISTINCT version) AS n FROM far"), HasRows("[{n: 3}]"));
}

TEST_F(LoadingTest, NoRowIsTakenForATitleOrABlank) {
  EXPECT_EQ(Load("a.csv", ",score\nann,good\nbob,bad\n"),
            "<string_field_0 STRING, score STRING> ann|good bob|bad");
  EXPECT_EQ(Load("a.csv", "Exported by,bob,,\nname,city,m,n\nann,Oslo,1,2"),
            "<name STRING, city STRING, m INT64, n INT64> ann|Oslo|1|2");
  for (const char* unclear :
       {"name\nann\nSmith, John\nDoe, Jane\n", "name,,\nann,Oslo,x\nbob,Rome,y\n",
        "Zip Code\nunknown\n12345\n23456\n", "Full Name\n\nAl\nBo\nCy\n", "Tag List\na;b\nc;d\n",
        "name,code,\nAl,X,note\nBo,7,n\n", "Our staff\nIn June\n\nname\nAl\n"})
    EXPECT_THAT(Load("a.csv", unclear), HasSubstr("--header-row")) << unclear;
  EXPECT_THAT(Load("a.csv", "full_name\nAl\nName\nCy\n", "name STRING"), HasSubstr("--header-row"));
  EXPECT_EQ(Load("a.csv", "Staff list\n\nName\nCy\n", "name STRING"), "<name STRING> Cy");
  EXPECT_EQ(Load("a.csv", "v\na\n\"\"\n\nb\n"), "<v STRING> a  b");
}

TEST_F(LoadingTest, CarriageReturnsEndLinesAndNothingElse) {
  for (const char* saved : {"id,name\r\r\n1,Al\r\r\n2,\r\r\n", "id,name\r1,Al\r2,\n"})
    EXPECT_EQ(Load("a.csv", saved), "<id INT64, name STRING> 1|Al 2|NULL") << saved;
  EXPECT_EQ(Load("a.csv", "id,name\r1,\"A\nl\"\r"), "<id INT64, name STRING> 1|A\nl");
}

TEST_F(LoadingTest, CodesAndWordsKeepTheirSpelling) {
  EXPECT_EQ(Load("a.csv", "sku,x\n12E3,1e-3\n4512,2\n"),
            "<sku STRING, x FLOAT64> 12E3|0.001 4512|2.0");
  EXPECT_EQ(Load("a.yaml", "- {s: True, b: True}", "s STRING, b BOOL"),
            "<s STRING, b BOOL> True|true");
}

TEST_F(LoadingTest, TheLastRowOfALargeFileCountsToo) {
  std::string csv = "n,day,note\n";
  std::string json;
  for (int i = 0; i < 60'000; ++i) {
    csv += "1,03/04/2024,\"a\n\"\"b\"\"\"\n";
    json += "{\"n\": 1, \"s\": {\"a\": 2}}\n";
  }
  Unwrap(database().loader().LoadText("c", "a.csv", csv + "007,13/04/2024,x\n"));
  EXPECT_THAT(Sql("SELECT n, day, COUNT(*) AS c FROM c GROUP BY ALL"),
              HasRows("[{n: '1', day: 2024-04-03, c: 60000}, {n: '007', day: 2024-04-13, c: 1}]"));
  Unwrap(database().loader().LoadText("j", "a.json", json + R"({"n": 0.5, "s": {"b": [true]}})"));
  EXPECT_THAT(Sql("SELECT SUM(n) AS n, SUM(s.a) AS a, SUM(ARRAY_LENGTH(s.b)) AS b FROM j"),
              HasRows("[{n: 60000.5, a: 120000, b: 1}]"));
}

TEST_F(LoadingTest, JsonAndYamlAgree) {
  const std::string wanted =
      "<id INT64, code STRING, s STRUCT<a ARRAY<DATE>>, mixed JSON> 1|007|([2024-06-15])|[1] "
      "2|12|NULL|\"é\"";
  const std::string first = R"({"id": 1, "code": "007", "s": {"a": ["2024-06-15"]}, "mixed": [1]})";
  const std::string second = R"({"mixed": "\u00e9", "ID": 2, "code": "12"})";
  EXPECT_EQ(Load("a.jsonl", first + "\r\n\r\n" + second), wanted);
  EXPECT_EQ(Load("a.json", "[\n" + first + ",\n" + second + "]"), wanted);
  EXPECT_EQ(Load("a.json", "{\n" + first.substr(1) + second), wanted);
  EXPECT_EQ(Load("a.yaml",
                 "- {id: 1, code: 007, s: {a: [2024-06-15]}, mixed: [1]}\n- {<<: {id: 2}, code: "
                 "'12', mixed: é}"),
            wanted);
}

TEST_F(LoadingTest, AFaultIsNamedWithItsPlaceAndNothingIsLoaded) {
  struct Case {
    const char* name;
    const char* text;
    const char* message;
  };
  for (const auto& [name, text, message] : std::initializer_list<Case>{
           {"a.csv", "id,day\n1,13/01/2024\n2,2024-13-01\n",
            R"(a.csv, line 3, column "day": "2024-13-01" is not a valid DATE)"},
           {"a.csv", "id,day\n1,03/04/2024\n",
            R"(line 2, column "day": "03/04/2024" is ambiguous)"},
           {"a.csv", "id,x\n1,\"1,234\"\n", R"(column "x": "1,234" is ambiguous)"},
           {"a.csv", "id\n1\n1.500\n", R"(line 3, column "id": "1.500" is not a valid INT64)"},
           {"a.csv", "id,s\n1,\"a\nb\"\n2,long\n",
            R"(line 4, column "s": "long" does not fit in STRING(3))"},
           {"a.csv", "id,s\n1,a\n,b\n", R"(line 3, column "id": a value is missing)"},
           {"a.csv", "id,s\n1,a\n2,b\n3,c,d\n", "line 4: the row has 3 cells"},
           {"a.csv", "id,s\n1,\"a\n2,b\n", R"(line 2, column "s": a quote opens here)"},
           {"a.csv", "id,dya\n1,\n", R"(line 1: no such column: "dya")"},
           {"a.csv", "id,ID\n1,2\n", "this name twice"},
           {"a.csv", "1,2024-01-01\n", "this looks like data"},
           {"a.csv", "id,s\n1,\xE9\n", "line 2: this is not UTF-8"},
           {"a.json", "{\"id\": 1}\n{\"id\": 2,}\n", "line 2: this is not valid JSON"},
           {"a.json", "[{\"id\": 1},\n{\"id\": 2, \"r\": [\n{\"k\": true}]}]",
            R"(line 3, column "r.k": "true" is not a valid INT64)"},
           {"a.json", "{\"id\": 1, \"r\": [null]}", "cannot have a null element"},
           {"a.yaml", "- id: 1\n\n- id: 2\n  r: 3",
            R"(a.yaml, line 4, column "r": "3" is not a list)"},
       }) {
    EXPECT_THAT(
        Load(name, text,
             "id INT64 NOT NULL, day DATE, x FLOAT64, s STRING(3), r ARRAY<STRUCT<k INT64>>"),
        HasSubstr(message));
    EXPECT_THAT(Table("t"), HasRows("[]"));
  }
}

TEST_F(LoadingTest, AliasesCannotBlowUp) {
  std::string yaml = "- a0: &a0 [x, x]\n";
  for (int i = 1; i < 60; ++i)
    absl::StrAppendFormat(&yaml, "  a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
  EXPECT_THAT(Load("a.yaml", yaml), HasSubstr("too large"));
}

TEST_F(LoadingTest, EveryTypeSurvivesEachFormat) {
  const Result rows = Unwrap(Sql(R"(
      CREATE TABLE t AS SELECT n, IF(MOD(n, 7) = 0, NULL, RAND() < 0.5) AS b, (RAND() - 0.5) * POW(10, n - 150) AS f,
        CAST(RAND() AS NUMERIC) AS m, CAST(RAND() AS BIGNUMERIC) * n AS g, SUBSTR(MD5(CAST(n AS STRING)), 1, MOD(n, 5)) AS y,
        NULLIF(ARRAY_TO_STRING(ARRAY(SELECT c FROM UNNEST([',', '"', '\n', ';', ' ', 'é', '\\', 'NULL']) AS c WHERE RAND() < 0.3), ''), ';') AS s,
        DATE '2000-01-01' + n AS d, TIME_ADD('00:00:00', INTERVAL n * 123456789 MICROSECOND) AS t,
        TIMESTAMP_MICROS(-n * 123456789012) AS ts, DATETIME(TIMESTAMP_MICROS(n * 1234567)) AS dt, MAKE_INTERVAL(n, day => -n, second => n) AS i,
        TO_JSON(STRUCT(n, ['x'] AS a)) AS j, RANGE(DATE '2000-01-01', IF(n > 9, DATE '2001-01-01', NULL)) AS r,
        ARRAY(SELECT AS STRUCT k, IF(k = 1, NULL, STRUCT([k] AS a)) AS o FROM UNNEST(GENERATE_ARRAY(1, MOD(n, 3))) AS k) AS nested
      FROM UNNEST(GENERATE_ARRAY(1, 300)) AS n;
      FROM t)"));
  std::ostringstream csv;
  std::ostringstream json;
  WriteCsv(csv, *rows.row_set(), {.verbatim = true});
  WriteJsonLines(json, *rows.row_set());
  Unwrap(Sql("CREATE TABLE c LIKE t; CREATE TABLE j LIKE t; CREATE TABLE a LIKE t"));
  EXPECT_THAT(database().loader().LoadText("c", "a.csv", csv.str()), Succeeds());
  EXPECT_THAT(database().loader().LoadText("j", "a.json", json.str()), Succeeds());
  ArrowArrayStream stream = ExportArrow(*rows.row_set());
  EXPECT_THAT(database().loader().LoadArrow("a", stream), Succeeds());
  for (const char* copy : {"c", "j", "a"})
    EXPECT_TRUE(Unwrap(Table(copy)).rows() == rows.rows()) << copy;
}

TEST_F(LoadingTest, NoDamageToAFileIsWorseThanAnError) {
  std::mt19937 random(1);
  const std::string pieces = "\",;\n\r{}[]:-.0 \\&*\xC3";
  for (int turn = 0; turn < 3000; ++turn) {
    const auto [name, sound] = std::array{
        std::pair("a.csv", "id,day,s\n1,2024-01-02,\"a,b\"\n2,3/4/2024 1:02 PM,\"1,5\"\n"),
        std::pair("a.json", "{\"id\": 1, \"r\": [{\"k\": \"x\\n\"}]}\n{\"id\": 2.5, \"r\": []}\n"),
        std::pair("a.yaml", "- &a {id: 1, r: [{k: 2}]}\n- *a\n- id: 3\n")}[turn % 3];
    std::string text = sound;
    for (int edits = 0; edits < 3; ++edits)
      text.replace(random() % text.size(), random() % 3, 1, pieces[random() % pieces.size()]);
    const absl::Status status = database().Fork().loader().LoadText("t", name, text).status();
    ASSERT_TRUE(status.ok() || absl::IsInvalidArgument(status)) << text << status;
  }
}

}  // namespace
}  // namespace bqemu::testing
