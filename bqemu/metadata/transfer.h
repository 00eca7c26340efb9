#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/metadata/descriptions.h"

struct ArrowArrayStream;

// How rows come from files, and go to tables.

namespace bqemu {

// JSON is an object a line or an array of them; CSV may have any separator.
enum class FileFormat : uint8_t { kCsv, kJson, kYaml, kParquet };

// What is left unset is worked out from the file.
struct ReadOptions {
  std::optional<FileFormat> format;
  std::string encoding;              // Any name that ICU knows. Empty means UTF-8.
  std::optional<bool> day_first;     // Whether 03/04/2024 is in April.
  std::optional<char> decimal_mark;  // '.' or ','.
  std::string time_zone;             // Of timestamps that name none. Empty means UTC.
  bool ignores_unknown = false;      // Columns and fields that the schema lacks.

  bool has_json_in_strings = false;  // For a JSON column, "[1]" is an array rather than a string.

  // Accepts only what BigQuery's own loads do, and given a schema, takes CSV columns by position.
  bool as_bigquery = false;

  // For CSV.
  std::optional<char> separator;
  char quote = '"';                    // Zero for none.
  std::optional<size_t> leading_rows;  // Before the data. The last of them is the header.
  std::vector<std::string> null_markers;
  bool allows_jagged_rows = false;
  bool allows_quoted_newlines = true;
  bool matches_by_name = false;  // Even `as_bigquery`.
  bool detects_layout = false;   // The separator and any header, even `as_bigquery`.
};

// A name such as "orders$20240615", which addresses one partition, or a plain one.
struct DecoratedName {
  explicit DecoratedName(const ObjectName& written);

  ObjectName table;
  std::optional<std::string> partition_id;
};

struct Destination {
  enum class Mode : uint8_t {
    kAppend,
    kReplace,      // The rows and the schema.
    kReplaceRows,  // Keeps the schema.
    kOnlyIfEmpty,
  };

  // Its name may end in "$" and a partition's id. The rest describes the table to create if there
  // is none; with an empty schema, the rows give that.
  TableInfo table;
  Mode mode = Mode::kAppend;
  bool may_create = true;
  bool may_add_columns = false;
  bool may_relax_columns = false;
  bool creates_dataset = false;
  bool gets_partition_times = false;  // The rows' last column is their _PARTITIONTIME.
};

// Makes an Arrow C stream of the bytes of a Parquet file, or throws.
using ParquetReader = std::function<void(std::string_view bytes, ArrowArrayStream* stream)>;

struct FileSupport {
  // The only place where LOAD DATA, EXPORT DATA and external tables may look. Empty means nowhere.
  std::string directory;
  ParquetReader read_parquet;
};

}  // namespace bqemu
