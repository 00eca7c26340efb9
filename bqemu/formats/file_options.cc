#include "bqemu/formats/file_options.h"

#include <utility>

#include "bqemu/base/text.h"
#include "bqemu/formats/data_directory.h"

namespace bqemu {
namespace {

FileFormat FormatNamed(const std::string& name) {
  if (name == "CSV") return FileFormat::kCsv;
  if (name == "JSON" || name == "NEWLINE_DELIMITED_JSON") return FileFormat::kJson;
  if (name == "PARQUET") return FileFormat::kParquet;
  for (const char* known :
       {"AVRO", "ORC", "GOOGLE_SHEETS", "DELTA_LAKE", "ICEBERG", "DATASTORE_BACKUP",
        "CLOUD_BIGTABLE", "CLOUD_PUBSUB", "CLOUD_SPANNER"}) {
    if (name == known) NotImplemented("the format " + name);
  }
  FailAs(Reason::kInvalid, "The option format must be CSV, JSON or PARQUET, not '%s'", name);
}

char OneCharacter(const std::string& text, std::string_view option) {
  if (text == "\\t" || text == "tab") return '\t';
  if (text.size() > 1) NotImplemented(absl::StrFormat("a %s of more than one byte", option));
  return text[0];
}

std::vector<std::string> TextsOf(const Value* list) {
  std::vector<std::string> texts;
  for (const Value& item : list != nullptr ? list->children() : std::span<const Value>())
    texts.push_back(item.ToString());
  return texts;
}

}  // namespace

ReadOptions ReadOptionsOf(const OptionValues& options) {
  const auto text = [&](std::string_view name, const char* otherwise = "") {
    const Value* value = FindOption(options, name);
    return value != nullptr ? value->ToString() : otherwise;
  };
  for (const char* name : {"date_format", "datetime_format", "time_format", "timestamp_format",
                           "hive_partition_uri_prefix", "json_extension"}) {
    if (options.contains(name)) NotImplemented(std::string("the option ") + name);
  }
  ReadOptions read{.format = FormatNamed(AsciiUpper(text("format"))),
                   .encoding = text("encoding"),
                   .time_zone = text("time_zone"),
                   .ignores_unknown = text("ignore_unknown_values") == "true",
                   .as_bigquery = true,
                   .quote = OneCharacter(text("quote", "\""), "quote"),
                   .null_markers = TextsOf(FindOption(options, "null_markers")),
                   .allows_jagged_rows = text("allow_jagged_rows") == "true",
                   .allows_quoted_newlines = text("allow_quoted_newlines") == "true",
                   .matches_by_name = EqualsIgnoreCase(text("source_column_match"), "NAME"),
                   .detects_layout = text("autodetect") == "true"};
  if (const std::string separator = text("field_delimiter"); !separator.empty())
    read.separator = OneCharacter(separator, "field_delimiter");
  if (options.contains("null_marker")) read.null_markers.push_back(text("null_marker"));
  if (const Value* rows = FindOption(options, "skip_leading_rows")) {
    if (rows->as_int64() < 0) FailAs(Reason::kInvalid, "skip_leading_rows must not be negative");
    read.leading_rows = rows->as_int64();
  }
  return read;
}

RowSet ReadAsBigQuery(std::vector<Source> sources, const OptionValues& options,
                      const ReadRequest& request) {
  const ReadOptions read = ReadOptionsOf(options);
  const Value* tolerated = FindOption(options, "max_bad_records");
  try {
    return ReadRows(std::move(sources), read, request);
  } catch (const Error& error) {
    if (error.reason() != Reason::kInvalid || tolerated == nullptr || tolerated->as_int64() <= 0)
      throw;
    FailAs(Reason::kNotImplemented, "bqemu does not support skipping bad records yet: %s",
           error.message());
  }
}

std::vector<Source> OpenUris(const OptionValues& options, const FileSupport& files) {
  std::vector<Source> sources;
  for (const std::string& uri : TextsOf(FindOption(options, "uris"))) {
    for (const std::string& path : FindFiles(files, uri)) sources.push_back(Source::OfFile(path));
  }
  if (sources.empty()) FailAs(Reason::kInvalid, "The option uris must name at least one file");
  return sources;
}

}  // namespace bqemu
