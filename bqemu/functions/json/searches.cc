#include <algorithm>
#include <string>

#include <absl/container/inlined_vector.h>

#include "bqemu/functions/json/families.h"
#include "bqemu/functions/json/path.h"
#include "bqemu/functions/lift.h"

// JSON_KEYS and JSON_FLATTEN, which search a whole document.

namespace bqemu::json {
namespace {

struct KeyMode {
  static absl::StatusOr<KeyMode> Prepare(String name) {
    if (EqualsIgnoreCase(name, "strict")) return KeyMode{Mode::kStrict};
    if (EqualsIgnoreCase(name, "lax")) return KeyMode{Mode::kLax};
    if (EqualsIgnoreCase(name, "lax recursive")) return KeyMode{Mode::kLaxRecursive};
    return absl::InvalidArgumentError("Invalid JSON mode specified: " + std::string(name));
  }

  Mode mode;
};

constexpr size_t kUsualKeys = 32;

struct KeySearch {
  void ReadValue(int64_t levels, bool in_array) {
    const bool is_array = cursor.Peek() == '[';
    const bool unwraps = mode == Mode::kLaxRecursive || (mode == Mode::kLax && !in_array);
    if (levels == 0 || !cursor.AtContainer() || (is_array && !unwraps)) {
      cursor.ReadValue();
      return;
    }
    const size_t prefix = path.size();
    cursor.ForEachItem([&](std::string_view key) {
      if (!is_array) {
        if (prefix > 0) path += '.';
        AppendPathKey(path, *Unquote(key, buffer));
        found += path;
        ends.push_back(found.size());
      }
      ReadValue(is_array ? levels : levels - 1, is_array);
      path.resize(prefix);
      return found.size() <= kMaxValueBytes;  // Each key repeats its parents.
    });
  }

  Cursor cursor;
  Mode mode;
  std::string& found;  // The keys, one after another.
  absl::InlinedVector<size_t, kUsualKeys> ends;
  std::string path;
  std::string buffer;
};

RowResult<ArrayWriter<String>> Keys(Call& call, Json document, Nullable<int64_t> max_depth,
                                    Prepared<KeyMode> mode) {
  if (max_depth.value_or(1) <= 0) return call.Fail("max_depth must be positive.");
  KeySearch search{Cursor(document), mode->mode, call.scratch()};
  search.ReadValue(max_depth.value_or(INT64_MAX), false);
  if (search.found.size() > kMaxValueBytes)
    return call.Fail("Output of JSON_KEYS exceeds max allowed size of %d bytes", kMaxValueBytes);
  absl::InlinedVector<std::string_view, kUsualKeys> keys;
  for (size_t start = 0; const size_t end : search.ends) {
    keys.emplace_back(&search.found[start], end - start);
    start = end;
  }
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  ArrayWriter<String> out(call);
  for (const std::string_view key : keys) out.Add(String(key));
  return out;
}

bool AddLeaves(ArrayWriter<Json>& out, Cursor& cursor) {
  if (cursor.Peek() == '[')
    return cursor.ForEachItem([&](std::string_view /*key*/) { return AddLeaves(out, cursor); });
  out.Add(Json(cursor.ReadValue()));
  return true;
}

ArrayWriter<Json> Flatten(Call& call, Json document) {
  ArrayWriter<Json> out(call);
  Cursor cursor(document);
  AddLeaves(out, cursor);
  return out;
}

}  // namespace

void RegisterSearches(FunctionRegistry& registry) {
  registry.AddScalar("JSON_KEYS", {Lift<Keys>()
                                       .Named(1, "max_depth")
                                       .Default(1, Value())
                                       .NamedOnly(2, "mode")
                                       .Default(2, Value("strict"))});
  registry.AddScalar("JSON_FLATTEN", {Lift<Flatten>()});
}

}  // namespace bqemu::json
