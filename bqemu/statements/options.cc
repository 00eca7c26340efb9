#include "bqemu/statements/options.h"

#include <algorithm>
#include <array>

#include "bqemu/base/text.h"
#include "bqemu/syntax/parse.h"

namespace bqemu {
namespace {

using enum ast::ObjectKind;

constexpr uint32_t Bit(ast::ObjectKind kind) { return uint32_t{1} << static_cast<int>(kind); }

constexpr uint32_t kColumn = uint32_t{1} << 31;
constexpr uint32_t kTables = Bit(kTable) | Bit(kSnapshot) | Bit(kView) | Bit(kMaterializedView);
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
});

// These would change what queries return, so they cannot be merely recorded.
constexpr auto kUnsupported = std::to_array<std::string_view>(
    {"privacy_policy", "storage_uri", "file_format", "table_format", "data_governance_type"});

void CheckValue(const std::string& name, const Value& value, Position position) {
  if (name.ends_with("rounding_mode") && value.as_string() != "ROUND_HALF_EVEN" &&
      value.as_string() != "ROUND_HALF_AWAY_FROM_ZERO") {
    FailAt(position, "Invalid %s: it must be ROUND_HALF_EVEN or ROUND_HALF_AWAY_FROM_ZERO", name);
  }
  if (name.ends_with("_days") && !(value.as_float64() > 0))
    FailAt(position, "Invalid %s: it must be positive", name);
}

}  // namespace

void ApplyOptions(const ast::Options& written, std::optional<ast::ObjectKind> kind,
                  const StatementContext& context, OptionValues& options) {
  const uint32_t owner = kind ? Bit(*kind) : kColumn;
  for (const ast::Option& option : written) {
    const std::string name = AsciiLower(option.name.name);
    if (std::ranges::count(kUnsupported, name) > 0)
      NotImplemented("the option " + name, option.name.position);
    const auto* known = std::ranges::find(kOptions, name, &KnownOption::name);
    if (known == kOptions.end() || (known->owners & owner) == 0) {
      std::vector<std::string> names;
      for (const KnownOption& each : kOptions) {
        if ((each.owners & owner) != 0) names.emplace_back(each.name);
      }
      FailAt(option.name.position, "Unknown option: %s%s", name, DidYouMean(name, names));
    }
    ast::Script type_text;
    const Type type = ResolveType(ParseTypeName(std::string(known->type), type_text));
    Value value = EvaluateStandalone(*option.value, context.analysis(), &type);
    options.erase(name);
    if (value.is_null()) continue;
    CheckValue(name, value, option.value->position);
    options.emplace(name, std::move(value));
  }
}

std::string StatementType(std::string_view verb, ast::ObjectKind kind) {
  std::string type = absl::StrFormat(
      "%s %s", verb, ast::ObjectKindName(kind == kAggregateFunction ? kFunction : kind));
  std::ranges::replace(type, ' ', '_');
  return type;
}

}  // namespace bqemu
