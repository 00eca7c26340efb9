#include "bqemu/server/option_fields.h"

#include <algorithm>
#include <array>
#include <map>

#include "bqemu/types/calendar.h"

namespace bqemu::server {
namespace {

using enum FieldForm;

constexpr auto kDatasetFields = std::to_array<OptionField>({
    {"friendly_name", "friendlyName"},
    {"description", "description"},
    {"labels", "labels", kPairs},
    {"tags", "resourceTags", kPairs},
    {"default_table_expiration_days", "defaultTableExpirationMs", kDaysInMillis},
    {"default_partition_expiration_days", "defaultPartitionExpirationMs", kDaysInMillis},
    {"default_rounding_mode", "defaultRoundingMode", kEnum},
    {"default_kms_key_name", "kmsKeyName", kText, "defaultEncryptionConfiguration"},
    {"is_case_insensitive", "isCaseInsensitive", kBool},
    {"max_time_travel_hours", "maxTimeTravelHours", kInt},
    {"storage_billing_model", "storageBillingModel", kEnum},
});

constexpr auto kTableFields = std::to_array<OptionField>({
    {"friendly_name", "friendlyName"},
    {"description", "description"},
    {"labels", "labels", kPairs},
    {"tags", "resourceTags", kPairs},
    {"expiration_timestamp", "expirationTime", kMomentInMillis},
    {"require_partition_filter", "requirePartitionFilter", kBool, "timePartitioning"},
    {"require_partition_filter", "requirePartitionFilter", kBool},
    {"partition_expiration_days", "expirationMs", kDaysInMillis, "timePartitioning"},
    {"default_rounding_mode", "defaultRoundingMode", kEnum},
    {"kms_key_name", "kmsKeyName", kText, "encryptionConfiguration"},
    {"enable_refresh", "enableRefresh", kBool, "materializedView"},
    {"refresh_interval_minutes", "refreshIntervalMs", kMinutesInMillis, "materializedView"},
    {"allow_non_incremental_definition", "allowNonIncrementalDefinition", kBool,
     "materializedView"},
});

constexpr auto kRoutineFields = std::to_array<OptionField>(
    {{"description", "description"}, {"strict_mode", "strictMode", kBool}});

constexpr auto kFileFields = std::to_array<OptionField>({
    {"uris", "sourceUris", kTexts},
    {"format", "sourceFormat", kEnum},
    {"ignore_unknown_values", "ignoreUnknownValues", kBool},
    {"max_bad_records", "maxBadRecords", kInt},
    {"time_zone", "timeZone"},
    {"date_format", "dateFormat"},
    {"datetime_format", "datetimeFormat"},
    {"time_format", "timeFormat"},
    {"timestamp_format", "timestampFormat"},
    {"json_extension", "jsonExtension", kEnum},
    {"hive_partition_uri_prefix", "sourceUriPrefix", kText, "hivePartitioningOptions"},
    {"field_delimiter", "fieldDelimiter", kText, "csvOptions"},
    {"skip_leading_rows", "skipLeadingRows", kInt, "csvOptions"},
    {"quote", "quote", kText, "csvOptions"},
    {"allow_quoted_newlines", "allowQuotedNewlines", kBool, "csvOptions"},
    {"allow_jagged_rows", "allowJaggedRows", kBool, "csvOptions"},
    {"encoding", "encoding", kText, "csvOptions"},
    {"null_marker", "nullMarker", kText, "csvOptions"},
    {"null_markers", "nullMarkers", kTexts, "csvOptions"},
    {"source_column_match", "sourceColumnMatch", kEnum, "csvOptions"},
});

Value PatchPairs(const Document& patch, const Value* old) {
  std::map<std::string, std::string> pairs;
  for (const Value& pair : old != nullptr ? old->children() : std::span<const Value>()) {
    if (!pair.is_null()) pairs[pair.children()[0].ToString()] = pair.children()[1].ToString();
  }
  for (const Document& item : patch.AsMap()) {
    pairs.erase(item.key);
    if (item.kind != Document::Kind::kNull) pairs[item.key] = item.AsText();
  }
  const Type type = Type::Struct({{"", TypeKind::kString}, {"", TypeKind::kString}});
  std::vector<Value> values;
  values.reserve(pairs.size());
  for (const auto& [key, text] : pairs)
    values.push_back(Value::Struct(type, {Value(key), Value(text)}));
  return values.empty() ? Value() : Value::Array(type, std::move(values));
}

// NULL to clear the option.
Value ReadField(const Document& member, FieldForm form, const Value* old) {
  if (member.kind == Document::Kind::kNull) return {};
  switch (form) {
    case kText:
      return Value(member.AsText());
    case kEnum:
      return member.AsText().ends_with("_UNSPECIFIED") ? Value() : Value(member.AsText());
    case kBool:
      return Value(member.AsBool());
    case kInt:
      return Value(member.AsInt());
    case kDaysInMillis:
    case kMinutesInMillis:
      return member.AsNumber() == 0 ? Value() : Value(member.AsNumber() / MillisPerUnit(form));
    case kMomentInMillis:
      return Value(
          Timestamp{std::clamp(member.AsInt(), kMinMicros / 1000, kMaxMicros / 1000) * 1000});
    case kPairs:
      return PatchPairs(member, old);
    default: {
      std::vector<Value> texts;
      for (const Document& text : member.AsList()) texts.emplace_back(text.AsText());
      return texts.empty() ? Value() : Value::Array(TypeKind::kString, std::move(texts));
    }
  }
}

}  // namespace

double MillisPerUnit(FieldForm form) { return form == kDaysInMillis ? 86'400'000 : 60'000; }

std::span<const OptionField> DatasetFields() { return kDatasetFields; }
std::span<const OptionField> TableFields() { return kTableFields; }
std::span<const OptionField> RoutineFields() { return kRoutineFields; }
std::span<const OptionField> FileFields() { return kFileFields; }

void ReadFields(const Document& resource, std::span<const OptionField> fields,
                OptionValues& options) {
  for (const OptionField& field : fields) {
    // A load job has at its top what an external table has in csvOptions.
    const bool is_at_top =
        field.within.empty() || (field.within == "csvOptions" && !resource.Has(field.within));
    const std::span<const Document> members =
        is_at_top ? resource.AsMap() : resource.MapAt(field.within);
    const auto member = std::ranges::find(members, field.key, &Document::key);
    if (member == members.end()) continue;
    Value value = ReadField(*member, field.form, FindOption(options, field.option));
    options.erase(std::string(field.option));
    if (!value.is_null()) options.emplace(field.option, std::move(value));
  }
}

void ClearFields(std::span<const OptionField> fields, OptionValues& options) {
  for (const OptionField& field : fields) options.erase(std::string(field.option));
}

ObjectName ReadReference(const Document& reference, const std::string& project) {
  const std::string written = reference.TextAt("projectId");
  return {{written.empty() ? project : written, reference.Get("datasetId").AsText()},
          reference.Get("tableId").AsText()};
}

void ReadLayout(const Document& resource, TableInfo& table) {
  if (const Document* time = resource.Find("timePartitioning")) {
    if (resource.Find("rangePartitioning") != nullptr)
      time->Fail("a table cannot be partitioned both by time and by range");
    const Partitioning old = table.partitioning.value_or(Partitioning());
    const std::optional<DatePart> unit =
        ParseDatePart(time->TextAt("type", DatePartName(old.unit)));
    if (!unit) time->Get("type").Fail("the type of partitioning must be HOUR, DAY, MONTH or YEAR");
    table.partitioning = {time->TextAt("field", old.column), *unit};
  }
  if (const Document* by_range = resource.Find("rangePartitioning")) {
    const Document& range = by_range->Get("range");
    table.partitioning = {
        .column = by_range->Get("field").AsText(),
        .ranges = Partitioning::Ranges{range.Get("start").AsInt(), range.Get("end").AsInt(),
                                       range.Get("interval").AsInt()}};
  }
  if (resource.Has("clustering")) table.clustering.clear();
  if (const Document* clustering = resource.Find("clustering"))
    table.clustering = clustering->TextsAt("fields");
}

}  // namespace bqemu::server
