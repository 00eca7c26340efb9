#include <algorithm>
#include <array>

#include "bqemu/formats/value_reader.h"
#include "bqemu/server/resources.h"

namespace bqemu::server {
namespace {

using Mode = RoutineInfo::Parameter::Mode;

constexpr std::array kKindNames = {"SCALAR_FUNCTION", "AGGREGATE_FUNCTION", "TABLE_VALUED_FUNCTION",
                                   "PROCEDURE"};
constexpr std::array kModeNames = {"IN", "OUT", "INOUT"};
constexpr auto kFirstKind = static_cast<size_t>(ObjectKind::kFunction);

Json TypeJson(const Type& type);

Json FieldsJson(const Type& type) {
  Json fields = Json::array();
  for (const Field& field : type.fields())
    fields.push_back({{"name", field.name}, {"type", TypeJson(field.type)}});
  return fields;
}

Json TypeJson(const Type& type) {
  Json json{{"typeKind", KindName(type.kind())}};
  if (type.is_array()) json["arrayElementType"] = TypeJson(type.element());
  if (type.is(TypeKind::kRange)) json["rangeElementType"] = TypeJson(type.element());
  if (type.is_struct()) json["structType"]["fields"] = FieldsJson(type);
  return json;
}

Type ReadDataType(const Document& written);

Type ReadStruct(std::span<const Document> written) {
  std::vector<Field> fields;
  for (const Document& field : written)
    fields.push_back({field.TextAt("name"), ReadDataType(field.Get("type"))});
  return Type::Struct(std::move(fields));
}

Type ReadDataType(const Document& written) {
  const std::string& kind = written.Get("typeKind").AsText();
  if (kind == "ARRAY") return Type::Array(ReadDataType(written.Get("arrayElementType")));
  if (kind == "RANGE") return Type::Range(ReadDataType(written.Get("rangeElementType")));
  return kind == "STRUCT" ? ReadStruct(written.Get("structType").ListAt("fields")) : ReadType(kind);
}

Json RoutineJson(const RoutineInfo& routine) {
  Json json{{"routineReference", ReferenceJson(routine.name, "routineId")},
            {"routineType", kKindNames[static_cast<size_t>(routine.kind) - kFirstKind]},
            {"language", "SQL"},
            {"definitionBody", routine.body},
            {"creationTime", Millis(routine.created)},
            {"lastModifiedTime", Millis(routine.created)}};
  for (const RoutineInfo::Parameter& parameter : routine.parameters) {
    Json argument{{"name", parameter.name},
                  {"argumentKind", parameter.type ? "FIXED_TYPE" : "ANY_TYPE"}};
    if (parameter.type) argument["dataType"] = TypeJson(*parameter.type);
    if (routine.kind == ObjectKind::kProcedure)
      argument["mode"] = kModeNames[static_cast<size_t>(parameter.mode)];
    if (parameter.not_aggregate) argument["isAggregate"] = false;
    json["arguments"].push_back(std::move(argument));
  }
  if (routine.result_type && routine.kind == ObjectKind::kTableFunction) {
    json["returnTableType"]["columns"] = FieldsJson(*routine.result_type);
  } else if (routine.result_type) {
    json["returnType"] = TypeJson(*routine.result_type);
  }
  WriteFields(routine.options, RoutineFields(), json);
  return Tagged(std::move(json));
}

size_t IndexIn(std::span<const char* const> names, const Document& written) {
  const auto found = std::ranges::find(names, written.AsText());
  if (found == names.end())
    written.Fail("unknown " + written.key + ": " + QuoteForMessage(written.AsText()));
  return found - names.begin();
}

Response RespondWith(const Call& call, const ObjectName& name) {
  return Respond(RoutineJson(Unwrap(call.metadata().GetRoutine(name))));
}

}  // namespace

void Patch(const Document& body, RoutineInfo& routine) {
  if (const std::string language = body.TextAt("language", "SQL"); language != "SQL")
    NotImplemented("routines in " + language);
  if (body.Find("remoteFunctionOptions") != nullptr) NotImplemented("remote routines");
  if (const Document* kind = body.Find("routineType"))
    routine.kind = static_cast<ObjectKind>(kFirstKind + IndexIn(kKindNames, *kind));
  if (body.Has("arguments")) routine.parameters.clear();
  for (const Document& argument : body.ListAt("arguments")) {
    RoutineInfo::Parameter& parameter =
        routine.parameters.emplace_back(RoutineInfo::Parameter{argument.Get("name").AsText()});
    if (argument.TextAt("argumentKind") != "ANY_TYPE")
      parameter.type = ReadDataType(argument.Get("dataType"));
    if (const Document* mode = argument.Find("mode"))
      parameter.mode = static_cast<Mode>(IndexIn(kModeNames, *mode));
    parameter.not_aggregate = !argument.BoolAt("isAggregate", true);
  }
  if (body.Has("returnType") || body.Has("returnTableType")) routine.result_type.reset();
  if (const Document* type = body.Find("returnType")) routine.result_type = ReadDataType(*type);
  if (const Document* table = body.Find("returnTableType"))
    routine.result_type = ReadStruct(table->ListAt("columns"));
  routine.body = body.TextAt("definitionBody", routine.body);
  ReadFields(body, RoutineFields(), routine.options);
}

Response ListRoutines(const Call& call) {
  std::vector<RoutineInfo> routines = Unwrap(call.metadata().ListRoutines(call.dataset()));
  const std::string filter = call.Parameter("filter");
  std::erase_if(routines, [&](const RoutineInfo& routine) {
    return !filter.empty() &&
           filter != std::string("routineType:") +
                         kKindNames[static_cast<size_t>(routine.kind) - kFirstKind];
  });
  return Respond(Page(
      call, "bigquery#routineList", "routines", routines.size(),
      [&](size_t i) { return routines[i].name.name; },
      [&](size_t i) { return RoutineJson(routines[i]); }));
}

Response GetRoutine(const Call& call) { return RespondWith(call, call.object()); }

Response InsertRoutine(const Call& call) {
  const Document body = call.Body();
  RoutineInfo routine{{call.dataset(), body.Get("routineReference").Get("routineId").AsText()}};
  Patch(body, routine);
  Unwrap(call.metadata().Create(routine));
  return RespondWith(call, routine.name);
}

// Google's Python client sends a PUT with just the members to change, so that is a patch too.
Response UpdateRoutine(const Call& call) {
  const Document body = call.Body();
  const std::lock_guard lock(call.world->patching);
  RoutineInfo routine = Unwrap(call.metadata().GetRoutine(call.object()));
  CheckTag(call, RoutineJson(routine));
  Patch(body, routine);
  Unwrap(call.metadata().Update(routine));
  return RespondWith(call, routine.name);
}

Response DeleteRoutine(const Call& call) {
  Unwrap(call.metadata().DropRoutine(call.object()));
  return {204};
}

}  // namespace bqemu::server
