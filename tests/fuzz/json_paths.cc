#include <string>

#include "bqemu/base/literal_text.h"
#include "bqemu/base/utf8.h"
#include "tests/fuzz/support.h"

// The first line is the path, and the rest is a document.
void bqemu::fuzz::Try(std::string_view input) {
  if (!IsValidUtf8(input)) return;
  const size_t end = input.find('\n');
  const std::string path = StringLiteral(input.substr(0, end));
  const QueryOptions options{.parameters = {{"s", Value(std::string(input.substr(end + 1)))}}};
  Database database = NewDatabase();
  for (const std::string& call :
       {"JSON_QUERY(@s, " + path + ")", "JSON_EXTRACT_SCALAR(@s, " + path + ")",
        "JSON_VALUE_ARRAY(@s, " + path + ")", "JSON_QUERY(PARSE_JSON(@s), " + path + ")",
        "JSON_SET(PARSE_JSON(@s), " + path + ", 1)", "JSON_REMOVE(PARSE_JSON(@s), " + path + ")",
        "JSON_ARRAY_INSERT(PARSE_JSON(@s), " + path + ", [1])",
        "JSON_KEYS(JSON_STRIP_NULLS(PARSE_JSON(@s), " + path + "))"})
    Check(database.Run("SELECT " + call, options).status());
}
