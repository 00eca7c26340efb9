#include "bqemu/script/script_error.h"

#include <utility>

namespace bqemu {

ScriptError::ScriptError(Reason reason, const Value& message, Position position,
                         std::string statement_text, std::vector<Place> stack)
    : Error(reason, message.ToString(), position),
      message_(message),
      statement_text_(std::move(statement_text)),
      stack_(std::move(stack)) {}

Type ScriptError::StackTraceType() {
  using enum TypeKind;
  return Type::Array(Type::Struct(
      {{"line", kInt64}, {"column", kInt64}, {"filename", kString}, {"location", kString}}));
}

Value ScriptError::StackTrace() const {
  const Type entry = StackTraceType().element();
  const Value no_text = Value::Null(TypeKind::kString);
  std::vector<Value> entries;
  entries.reserve(stack_.size());
  for (const Place& place : stack_) {
    entries.push_back(Value::Struct(
        entry, {Value(int64_t{place.position.line}), Value(int64_t{place.position.column}), no_text,
                place.procedure.empty() ? no_text : Value(place.procedure)}));
  }
  return Value::Array(entry, std::move(entries));
}

std::string ScriptError::FormatStack() const {
  std::string text;
  for (const Place& place : stack_) {
    absl::StrAppendFormat(&text, "At %s[%d:%d]\n",
                          place.is_dynamic ? "dynamic SQL " : place.procedure, place.position.line,
                          place.position.column);
  }
  return text;
}

}  // namespace bqemu
