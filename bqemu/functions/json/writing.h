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

// Finishes objects whose members were written in any order, each with a comma after it. Objects may
// be nested.
class MemberSorter {
 public:
  // Returns the mark that Close needs.
  size_t Open() const { return members_.size(); }

  // `key` is a canonical token, at `offset` from the object's opening brace.
  void Add(size_t offset, std::string_view key) {
    const bool plain = key[1] != '"' && key[1] != '\\';
    Member& member = members_.emplace_back();
    member.offset = offset;
    member.key_size = key.size();
    member.initial = plain ? key[1] : 0;
  }

  // Sorts the members, keeps the first of those with the same key, and returns where the closing
  // brace belongs.
  [[gnu::noinline]] char* Close(size_t mark, char* begin, char* end);

 private:
  struct Member {
    size_t offset;
    size_t key_size;
    size_t size;
    uint8_t initial;  // The key's first byte, which settles most comparisons; 0 if it is special.
  };

  std::vector<Member> members_;  // Of all open objects.
  std::string unsorted_;
};

// Checks JSON text and rewrites it in canonical form.
class Canonicalizer {
 public:
  RowResult<Json> Parse(Call& call, std::string_view text, WideNumbers wide);

 private:
  // These write at `out` and return the end, or null if the text is malformed.
  char* CopyValue(Cursor& cursor, char* out);
  [[gnu::noinline]] char* CopyContainer(Cursor& outer, char* out);
  char* CopyString(std::string_view token, char* out);
  [[gnu::noinline]] char* RewriteString(std::string_view token, char* out);
  [[gnu::noinline]] char* RewriteNumber(std::string_view token, char* out);
  Vector<char> in_;  // With room after it, so that a short token is copied as one block.
  Vector<char> out_;
  std::string unquoted_;
  std::string rewritten_;
  bool plain_ = false;  // Whether all strings are known to be canonical already.
  MemberSorter members_;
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
