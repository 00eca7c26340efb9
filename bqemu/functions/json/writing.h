#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "bqemu/functions/call.h"
#include "bqemu/functions/json/cursor.h"

// Writes the canonical text that a JSON value is stored as, and other layouts of JSON text.

namespace bqemu::json {

// What to do with a number that neither a 64-bit integer nor a FLOAT64 holds.
enum class WideNumbers : uint8_t { kReject, kRound };

// The `wide_number_mode` argument.
struct WideNumberMode {
  static absl::StatusOr<WideNumberMode> Prepare(String name);

  WideNumbers wide;
};

// Writes a finite number with the fewest digits that read back as it, and a point or an exponent.
void AppendDouble(std::string& out, double x);

// Writes a valid number token in canonical form. False if it cannot be stored.
bool AppendNumber(std::string& out, std::string_view token, WideNumbers wide);

// Writes objects whose members may come in any order, and be nested.
class ObjectWriter {
 public:
  struct Object {
    size_t start;
    size_t first_member;
  };

  Object Open(std::string& out) const;

  // Starts a member, whose value is then to be appended to `out`. `key` is a canonical token.
  void AddKey(std::string& out, Object object, std::string_view key);

  // Sorts the members, and keeps the first of those with the same key.
  void Close(std::string& out, Object object);

 private:
  struct Member {
    size_t offset;  // From the start of its object.
    size_t key_size;
    size_t end = 0;
  };

  std::vector<Member> members_;  // Of all open objects.
  std::string unsorted_;
};

// Checks JSON text and rewrites it in canonical form.
class Canonicalizer {
 public:
  RowResult<Json> Parse(Call& call, std::string_view text, WideNumbers wide);

 private:
  bool CopyValue(Cursor& cursor);
  std::string_view CanonicalString(std::string_view token);  // Empty if it is malformed.

  std::string out_;
  std::string unquoted_;
  std::string quoted_;
  bool plain_ = false;  // Whether all strings are known to be canonical already.
  ObjectWriter objects_;
  WideNumbers wide_ = WideNumbers::kReject;
  std::string_view bad_number_;
};

// Canonical text as a result, unless it is nested too deeply.
RowResult<Json> CheckDepth(Call& call, std::string_view text);
RowFailure FailTooDeep(Call& call);

// These lay out well-formed text anew, and keep its numbers and the order of its keys.
void AppendCompact(std::string& out, std::string_view text);
void AppendIndented(std::string& out, std::string_view text);

}  // namespace bqemu::json
