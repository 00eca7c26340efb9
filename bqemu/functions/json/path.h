#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "bqemu/functions/json/cursor.h"
#include "bqemu/functions/json/lookup.h"
#include "bqemu/types/scalars.h"

namespace bqemu::json {

// How far a search looks into arrays for an object's keys.
enum class Mode : uint8_t { kStrict, kLax, kLaxRecursive };

enum class Syntax : uint8_t {
  kStandard,  // $."a.b"[0]
  kWithMode,  // The same, after an optional "lax" or "lax recursive".
  kLegacy,    // $['a.b'][0], as the JSON_EXTRACT functions have it.
};

struct Step {
  std::string name;
  int64_t index = -1;

  bool is_index() const { return index >= 0; }
  std::optional<Json> Find(Json value) const {
    return is_index() ? FindElement(value, index) : FindMember(value, String(name));
  }
  bool Seek(Cursor& cursor) const {
    return is_index() ? cursor.SeekElement(index) : cursor.SeekMember(name);
  }
};

using Steps = std::span<const Step>;

// A JSONPath.
struct Path {
  static absl::StatusOr<Path> Parse(std::string_view text, Syntax syntax);

  Mode mode = Mode::kStrict;
  std::vector<Step> steps;
};

// A path as a Prepared argument.
template <Syntax kSyntax>
struct PathIn {
  static absl::StatusOr<PathIn> Prepare(String text) {
    absl::StatusOr<Path> path = Path::Parse(text, kSyntax);
    if (!path.ok()) return path.status();
    return PathIn{*std::move(path)};
  }

  Path path;
};

// Writes a key as a standard path has it: in quotes, if it needs them.
void AppendPathKey(std::string& out, std::string_view name);

// How many bytes at the start of `text` a path could hold without quotes.
size_t PlainNameSize(std::string_view text);

}  // namespace bqemu::json
