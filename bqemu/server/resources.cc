#include "bqemu/server/resources.h"

#include <algorithm>
#include <cmath>

#include "bqemu/formats/schema_json.h"
#include "bqemu/server/errors.h"
#include "bqemu/types/calendar.h"

namespace bqemu::server {
namespace {

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json FieldJson(const Value& value, FieldForm form) {
  Json json;
  switch (form) {
    case FieldForm::kBool:
      return value.as_bool();
    case FieldForm::kDaysInMillis:
    case FieldForm::kMinutesInMillis:
      return absl::StrFormat("%.0f", value.as_float64() * MillisPerUnit(form));
    case FieldForm::kMomentInMillis:
      return Millis(value.as_timestamp());
    case FieldForm::kTexts:
      json = Json::array();
      for (const Value& text : value.children()) json.push_back(text.ToString());
      return json;
    case FieldForm::kPairs:
      json = Json::object();
      for (const Value& pair : value.children()) {
        if (!pair.is_null()) json[pair.children()[0].ToString()] = pair.children()[1].ToString();
      }
      return json;
    default:
      return value.ToString();
  }
}

}  // namespace

Response Respond(const Json& body) { return {.body = Dump(body)}; }

Json Tagged(Json resource) {
  resource["etag"] = absl::StrFormat("%016x", std::hash<std::string>()(Dump(resource)));
  return resource;
}

void CheckTag(const Call& call, const Json& current) {
  const std::string wanted = call.Header("if-match");
  if (!wanted.empty() && wanted != "*" &&
      wanted.find(current["etag"].get<std::string>()) == std::string::npos)
    throw HttpError(412, "conditionNotMet",
                    "Precondition check failed: the resource has changed since it was read.");
}

Json Page(const Call& call, std::string_view kind, const char* key, size_t count,
          absl::FunctionRef<Json(size_t)> item) {
  const size_t first = std::min(call.Count("pageToken").value_or(0), count);
  const size_t wanted = call.Count("maxResults").value_or(0);
  const size_t end = wanted == 0 ? count : std::min(first + wanted, count);
  Json page{{"kind", kind}, {"totalItems", count}};
  for (size_t i = first; i < end; ++i) page[key].push_back(item(i));
  if (end < count) page["nextPageToken"] = std::to_string(end);
  return page;
}

std::string Millis(Timestamp moment) { return std::to_string(FloorDiv(moment.micros, 1000)); }

Json ReferenceJson(const DatasetName& name) {
  return {{"projectId", name.project}, {"datasetId", name.dataset}};
}

Json ReferenceJson(const ObjectName& name, const char* id_key) {
  Json reference = ReferenceJson(name.in);
  reference[id_key] = name.name;
  return reference;
}

Json SchemaJson(const Schema& schema) {
  std::string text;
  AppendSchemaJson(text, schema);
  return Json::parse(text);
}

void WriteFields(const OptionValues& options, std::span<const OptionField> fields, Json& resource) {
  for (const OptionField& field : fields) {
    if (const Value* value = FindOption(options, field.option))
      (field.within.empty() ? resource
                            : resource[std::string(field.within)])[std::string(field.key)] =
          FieldJson(*value, field.form);
  }
}

}  // namespace bqemu::server
