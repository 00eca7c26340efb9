#include "bqemu/formats/value_reader.h"

#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/base/utf8.h"
#include "bqemu/eval/compiler.h"
#include "bqemu/functions/cast.h"

namespace bqemu {
namespace {

using nlohmann::json;

Value ReadScalar(std::string_view text, const Type& type) {
  if (std::string bytes; type.is(TypeKind::kBytes)) {
    if (!absl::Base64Unescape(ToAbsl(text), &bytes))
      Fail("\"%s\" is not base64, as BYTES must be", text);
    return Value(Bytes(bytes));
  }
  const Value string{std::string(text)};
  if (!type.is(TypeKind::kJson)) return CastColumn(Column::Constant(string), type, {}).GetValue(0);
  const ExprPtr parsed =
      MakeCall("PARSE_JSON", {MakeConstant(string), MakeConstant(Value("exact"))});
  return EvaluateToValue(*parsed, RunContext());
}

// Keeps a number as it is written, since a double would lose digits of a NUMERIC.
class ExactNumbers final : public nlohmann::detail::json_sax_dom_parser<json> {
 public:
  using json_sax_dom_parser::json_sax_dom_parser;
  bool number_float(double /*value*/,
                    const std::string& text) {  // NOLINT(readability-identifier-naming)
    json::binary_t digits(std::vector<uint8_t>(text.begin(), text.end()));
    return binary(digits);
  }
};

std::string TextOf(const json& node) {
  CheckStack();
  if (node.is_binary()) return {node.get_binary().begin(), node.get_binary().end()};
  if (node.is_array()) return "[" + Join(node, ",", TextOf) + "]";
  if (!node.is_object()) return node.dump();
  return "{" +
         Join(node.items(), ",",
              [](const auto& item) {
                return json(item.key()).dump() + ":" + TextOf(item.value());
              }) +
         "}";
}

Value ReadJson(const json& node, const Type& type) {
  if (node.is_null()) return Value::Null(type);
  std::vector<Value> parts;
  if (type.is_array() && node.is_array()) {
    for (const json& element : node) parts.push_back(ReadJson(element, type.element()));
    return Value::Array(type.element(), std::move(parts));
  }
  if (type.is_struct() && node.is_object()) {
    for (const Field& field : type.fields()) parts.push_back(Value::Null(field.type));
    for (const auto& item : node.items()) {
      const auto field = std::ranges::find_if(type.fields(), [&](const Field& each) {
        return EqualsIgnoreCase(each.name, item.key());
      });
      if (field == type.fields().end()) Fail("%s has no field \"%s\"", type.ToString(), item.key());
      parts[field - type.fields().begin()] = ReadJson(item.value(), field->type);
    }
    return Value::Struct(type, std::move(parts));
  }
  if (type.is(TypeKind::kJson)) return ReadScalar(TextOf(node), type);
  if (type.is_array() || type.is_struct() || node.is_structured())
    Fail("%s is not a value of type %s", TextOf(node), type.ToString());
  return ReadScalar(node.is_string() ? node.get<std::string>() : TextOf(node), type);
}

}  // namespace

Value ReadValue(std::string_view text, const Type& type) {
  if (!IsValidUtf8(text)) Fail("The value is not valid UTF-8");
  if (text == "NULL") return Value::Null(type);
  if (!type.is_array() && !type.is_struct()) return ReadScalar(text, type);
  json document;
  ExactNumbers reader(document, false);
  if (!json::sax_parse(text, &reader))
    Fail("A value of type %s must be written as JSON, but this is not: %s", type.ToString(), text);
  return ReadJson(document, type);
}

}  // namespace bqemu
