#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bqemu/base/error.h"
#include "bqemu/types/value.h"

namespace bqemu {

// An error with where in the script it arose: what @@error shows, and what a job fails with.
class ScriptError : public Error {
 public:
  // A statement that was running. In a procedure, positions count from its BEGIN.
  struct Place {
    Position position;
    std::string procedure;  // Empty outside one.
    bool is_dynamic = false;
  };

  // `message` is complete, and `position` is in the text that the user submitted.
  ScriptError(Reason reason, const Value& message, Position position, std::string statement_text,
              std::vector<Place> stack);

  const Value& message_value() const { return message_; }  // RAISE may have made it NULL.
  const std::string& statement_text() const { return statement_text_; }

  std::string Describe() const override { return message(); }
  std::string Notes() const override {
    return explanation_ + (stack_.size() > 1 ? FormatStack() : "");
  }
  void Explain(std::string lines) { explanation_ = std::move(lines); }

  static Type StackTraceType();
  Value StackTrace() const;
  std::string FormatStack() const;

 private:
  Value message_;
  std::string statement_text_;
  std::vector<Place> stack_;  // Innermost first.
  std::string explanation_;
};

}  // namespace bqemu
