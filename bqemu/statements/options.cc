#include "bqemu/statements/options.h"

#include <algorithm>
#include <array>

#include <re2/re2.h>

#include "bqemu/base/text.h"
#include "bqemu/base/utf8.h"
#include "bqemu/formats/value_reader.h"

namespace bqemu {
namespace {

using enum ObjectKind;

constexpr uint32_t Bit(ObjectKind kind) { return uint32_t{1} << static_cast<int>(kind); }

constexpr uint32_t kColumn = uint32_t{1} << 31;
constexpr uint32_t kExport = uint32_t{1} << 30;
constexpr uint32_t kIndexColumn = uint32_t{1} << 29;
constexpr uint32_t kFiles = Bit(kExternalTable);  // Also those of LOAD DATA.
constexpr uint32_t kTables =
    kFiles | Bit(kTable) | Bit(kSnapshot) | Bit(kView) | Bit(kMaterializedView);
constexpr uint32_t kRoutines =
    Bit(kFunction) | Bit(kAggregateFunction) | Bit(kTableFunction) | Bit(kProcedure);
constexpr std::string_view kPairs = "ARRAY<STRUCT<STRING, STRING>>";

struct KnownOption {
  std::string_view name;
  std::string_view type;
  uint32_t owners;
};

constexpr auto kOptions = std::to_array<KnownOption>({
    {"allow_non_incremental_definition", "BOOL", Bit(kMaterializedView)},
    {"data_policies", "ARRAY<STRING>", kColumn},
    {"default_kms_key_name", "STRING", Bit(kSchema)},
    {"default_partition_expiration_days", "FLOAT64", Bit(kSchema)},
    {"default_rounding_mode", "STRING", Bit(kSchema) | Bit(kTable)},
    {"default_table_expiration_days", "FLOAT64", Bit(kSchema)},
    {"description", "STRING", Bit(kSchema) | kTables | kRoutines | kColumn},
    {"enable_change_history", "BOOL", Bit(kTable)},
    {"enable_fine_grained_mutations", "BOOL", Bit(kTable)},
    {"enable_refresh", "BOOL", Bit(kMaterializedView)},
    {"expiration_timestamp", "TIMESTAMP", kTables},
    {"failover_reservation", "STRING", Bit(kSchema)},
    {"friendly_name", "STRING", Bit(kSchema) | kTables},
    {"is_case_insensitive", "BOOL", Bit(kSchema)},
    {"is_primary", "BOOL", Bit(kSchema)},
    {"kms_key_name", "STRING", kTables},
    {"labels", kPairs, Bit(kSchema) | kTables},
    {"location", "STRING", Bit(kSchema)},
    {"max_staleness", "INTERVAL", Bit(kTable) | Bit(kMaterializedView)},
    {"max_time_travel_hours", "INT64", Bit(kSchema)},
    {"partition_expiration_days", "FLOAT64", Bit(kTable)},
    {"primary_replica", "STRING", Bit(kSchema)},
    {"refresh_interval_minutes", "FLOAT64", Bit(kMaterializedView)},
    {"require_partition_filter", "BOOL", Bit(kTable)},
    {"rounding_mode", "STRING", kColumn},
    {"storage_billing_model", "STRING", Bit(kSchema)},
    {"strict_mode", "BOOL", Bit(kProcedure)},
    {"tags", kPairs, Bit(kSchema) | kTables},

    {"analyzer", "STRING", Bit(kSearchIndex)},
    {"analyzer_options", "STRING", Bit(kSearchIndex)},
    {"data_types", "ARRAY<STRING>", Bit(kSearchIndex)},
    {"default_index_column_granularity", "STRING", Bit(kSearchIndex)},
    {"distance_type", "STRING", Bit(kVectorIndex)},
    {"index_granularity", "STRING", kIndexColumn},
    {"index_type", "STRING", Bit(kVectorIndex)},
    {"ivf_options", "STRING", Bit(kVectorIndex)},
    {"tree_ah_options", "STRING", Bit(kVectorIndex)},

    {"allow_jagged_rows", "BOOL", kFiles},
    {"allow_quoted_newlines", "BOOL", kFiles},
    {"column_name_character_map", "STRING", kFiles},
    {"compression", "STRING", kFiles | kExport},
    {"date_format", "STRING", kFiles},
    {"datetime_format", "STRING", kFiles},
    {"decimal_target_types", "ARRAY<STRING>", kFiles},
    {"enable_list_inference", "BOOL", kFiles},
    {"enable_logical_types", "BOOL", kFiles},
    {"encoding", "STRING", kFiles},
    {"enum_as_string", "BOOL", kFiles},
    {"field_delimiter", "STRING", kFiles | kExport},
    {"format", "STRING", kFiles | kExport},
    {"header", "BOOL", kExport},
    {"hive_partition_uri_prefix", "STRING", kFiles},
    {"ignore_unknown_values", "BOOL", kFiles},
    {"json_extension", "STRING", kFiles},
    {"max_bad_records", "INT64", kFiles},
    {"null_marker", "STRING", kFiles},
    {"null_markers", "ARRAY<STRING>", kFiles},
    {"overwrite", "BOOL", kExport},
    {"preserve_ascii_control_characters", "BOOL", kFiles},
    {"quote", "STRING", kFiles},
    {"sheet_range", "STRING", kFiles},
    {"skip_leading_rows", "INT64", kFiles},
    {"source_column_match", "STRING", kFiles},
    {"time_format", "STRING", kFiles},
    {"time_zone", "STRING", kFiles},
    {"timestamp_format", "STRING", kFiles},
    {"uri", "STRING", kExport},
    {"uris", "ARRAY<STRING>", kFiles},
    {"use_avro_logical_types", "BOOL", kExport},
});

// These would change what queries return, so they cannot be merely recorded.
constexpr auto kUnsupported = std::to_array<std::string_view>(
    {"privacy_policy", "storage_uri", "file_format", "table_format", "data_governance_type"});

void CheckLabels(std::span<const Value> labels, Position position) {
  constexpr size_t kMostLabels = 64;
  static const LazyRE2 kKey = {R"([\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]*)"};
  static const LazyRE2 kValue = {R"([\p{Ll}\p{Lo}\p{N}_-]*)"};
  if (labels.size() > kMostLabels) FailAt(position, "There may be at most %d labels", kMostLabels);
  for (const Value& label : labels) {
    for (size_t part = 0; !label.is_null() && part < 2; ++part) {
      const Value& text = label.children()[part];
      if (text.is_null() || (RE2::FullMatch(text.as_string(), part == 0 ? *kKey : *kValue) &&
                             CountCharacters(text.as_string()) <= 63))
        continue;
      FailAt(position,
             "Label %s %s has invalid characters, or is empty or too long: it may have 63 "
             "lowercase letters, digits, underscores and dashes%s",
             part == 0 ? "key" : "value", text.ToSql(),
             part == 0 ? ", and starts with a letter" : "");
    }
  }
}

void CheckChoice(const std::string& name, const Value& value, Position position) {
  // By the end of the option's name.
  static const auto kChoices = std::to_array<std::pair<std::string_view, std::vector<std::string>>>(
      {{"rounding_mode", {"ROUND_HALF_EVEN", "ROUND_HALF_AWAY_FROM_ZERO"}},
       {"analyzer", {"LOG_ANALYZER", "NO_OP_ANALYZER", "PATTERN_ANALYZER"}},
       {"granularity", {"GLOBAL", "COLUMN"}},
       {"index_type", {"IVF", "TREE_AH"}},
       {"distance_type", {"EUCLIDEAN", "COSINE", "DOT_PRODUCT"}}});
  for (const auto& [ending, choices] : kChoices) {
    if (name.ends_with(ending) && !std::ranges::contains(choices, value.as_string()))
      FailAt(position, "Invalid %s: it must be %s", name, Join(choices, " or "));
  }
}

void CheckValue(const std::string& name, const Value& value, Position position) {
  if (name == "labels") CheckLabels(value.children(), position);
  CheckChoice(name, value, position);
  if (name.ends_with("_days") && !(value.as_float64() > 0))
    FailAt(position, "Invalid %s: it must be positive", name);
}

void Apply(const ast::Options& written, uint32_t owner, const StatementContext& context,
           OptionValues& options) {
  for (const ast::Option& option : written) {
    const std::string name = AsciiLower(option.name.name);
    if (std::ranges::contains(kUnsupported, name))
      NotImplemented("the option " + name, option.name.position);
    const auto* known = std::ranges::find(kOptions, name, &KnownOption::name);
    if (known == kOptions.end() || (known->owners & owner) == 0) {
      std::vector<std::string> names;
      for (const KnownOption& each : kOptions) {
        if ((each.owners & owner) != 0) names.emplace_back(each.name);
      }
      FailAt(option.name.position, "Unknown option: %s%s", name, DidYouMean(name, names));
    }
    const Type type = ReadType(known->type);
    Value value = EvaluateStandalone(*option.value, context.analysis(), &type);
    options.erase(name);
    if (value.is_null()) continue;
    CheckValue(name, value, option.value->position);
    options.emplace(name, std::move(value));
  }
}

}  // namespace

void ApplyOptions(const ast::Options& written, std::optional<ObjectKind> kind,
                  const StatementContext& context, OptionValues& options) {
  Apply(written, kind ? Bit(*kind) : kColumn, context, options);
}

void ApplyExportOptions(const ast::Options& written, const StatementContext& context,
                        OptionValues& options) {
  Apply(written, kExport, context, options);
}

void CheckIndexColumnOptions(const ast::Options& written, const StatementContext& context) {
  OptionValues options;
  Apply(written, kIndexColumn, context, options);
}

std::string StatementType(std::string_view verb, ObjectKind kind) {
  std::string type =
      absl::StrFormat("%s %s", verb, ObjectKindName(kind == kAggregateFunction ? kFunction : kind));
  std::ranges::replace(type, ' ', '_');
  return type;
}

}  // namespace bqemu
