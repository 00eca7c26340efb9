#include <string>

#include "bqemu/base/utf8.h"
#include "tests/fuzz/support.h"

// The first line is the format, and the rest is text to parse with it.
void bqemu::fuzz::Try(std::string_view input) {
  if (!IsValidUtf8(input)) return;
  const size_t end = input.find('\n');
  const QueryOptions options{.parameters = {{"f", Value(std::string(input.substr(0, end)))},
                                            {"s", Value(std::string(input.substr(end + 1)))}}};
  Database database = NewDatabase();
  for (const char* call :
       {"FORMAT(@f, -12, 1.5, NUMERIC '2.5', @s, [STRUCT(b'a')])", "FORMAT(@f, 1e300)",
        "FORMAT_TIMESTAMP(@f, CURRENT_TIMESTAMP(), 'Asia/Kolkata')", "PARSE_TIMESTAMP(@f, @s)",
        "PARSE_DATE(@f, @s)", "CAST(-1234.5678 AS STRING FORMAT @f)",
        "CAST(CURRENT_TIMESTAMP() AS STRING FORMAT @f)", "CAST(@s AS TIMESTAMP FORMAT @f)",
        "CAST(@s AS BYTES FORMAT @f)", "@s LIKE @f", "REGEXP_REPLACE(@s, @f, @s)"})
    Check(database.Run(std::string("SELECT ") + call, options).status());
}
