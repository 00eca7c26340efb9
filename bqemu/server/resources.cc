#include "bqemu/server/resources.h"

#include <algorithm>
#include <cmath>
#include <map>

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
  if (!wanted.empty() && wanted != "*" && !wanted.contains(current["etag"].get<std::string>()))
    throw HttpError(412, "conditionNotMet",
                    "Precondition check failed: the resource has changed since it was read.");
}

Json Page(const Call& call, std::string_view kind, const char* key, size_t count,
          absl::FunctionRef<std::string(size_t)> id, absl::FunctionRef<Json(size_t)> item) {
  std::map<std::string, size_t> indices;
  for (size_t i = 0; i < count; ++i) indices.emplace(id(i), i);
  Json page{{"kind", kind}, {"totalItems", count}};
  auto next = indices.lower_bound(call.Parameter("pageToken"));
  const size_t wanted = call.Count("maxResults").value_or(0);
  for (size_t given = 0; next != indices.end() && (wanted == 0 || given < wanted); ++given)
    page[key].push_back(item(next++->second));
  if (next != indices.end()) page["nextPageToken"] = next->first;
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
