#include <absl/strings/str_split.h>

#include "bqemu/base/text.h"
#include "bqemu/server/resources.h"

// The discovery document, for clients that build their calls from one. It has the calls and their
// parameters, and leaves the bodies' schemas open.

namespace bqemu::server {
namespace {

Json MethodJson(const Route& route) {
  Json method{{"id", "bigquery." + std::string(route.name)},
              {"httpMethod", route.method},
              {"path", route.path.empty() ? "projects" : "projects/" + std::string(route.path)},
              {"parameters", Json::object()},
              {"parameterOrder", Json::array()}};
  for (const std::string& segment :
       std::vector<std::string>(absl::StrSplit(ToAbsl(route.path), '/'))) {
    if (!segment.starts_with('{')) continue;
    const std::string name = segment.substr(1, segment.size() - 2);
    method["parameters"][name] = {{"type", "string"}, {"location", "path"}, {"required", true}};
    method["parameterOrder"].push_back(name);
  }
  for (const std::string& name :
       std::vector<std::string>(absl::StrSplit(ToAbsl(route.parameters), ' ', absl::SkipEmpty())))
    method["parameters"][name] = {
        {"type", "string"}, {"location", "query"}, {"repeated", name == "stateFilter"}};
  if (route.method != "DELETE") method["response"]["$ref"] = "Resource";
  if (route.method.starts_with('P') && route.name != "jobs.cancel")
    method["request"]["$ref"] = "Resource";
  if (route.name == "jobs.insert") {
    const Json protocol{{"multipart", true},
                        {"path", "/upload/bigquery/v2/projects/{projectId}/jobs"}};
    method["supportsMediaUpload"] = true;
    method["mediaUpload"] = {{"accept", Json::array({"*/*"})},
                             {"protocols", {{"simple", protocol}, {"resumable", protocol}}}};
  }
  return method;
}

}  // namespace

Response Discover(const Call& call) {
  const std::string root = "http://" + call.Header("host") + "/";
  Json document{{"kind", "discovery#restDescription"},
                {"discoveryVersion", "v1"},
                {"id", "bigquery:v2"},
                {"name", "bigquery"},
                {"version", "v2"},
                {"protocol", "rest"},
                {"rootUrl", root},
                {"servicePath", "bigquery/v2/"},
                {"baseUrl", root + "bigquery/v2/"}};
  for (const char* name : {"alt", "fields", "prettyPrint", "trace"})
    document["parameters"][name] = {{"type", "string"}, {"location", "query"}};
  document["schemas"]["Resource"] = {
      {"id", "Resource"}, {"type", "object"}, {"properties", Json::object()}};
  for (const Route& route : Routes()) {
    const size_t dot = route.name.find('.');
    document["resources"][std::string(route.name.substr(0, dot))]["methods"]
            [std::string(route.name.substr(dot + 1))] = MethodJson(route);
  }
  return Respond(document);
}

}  // namespace bqemu::server
