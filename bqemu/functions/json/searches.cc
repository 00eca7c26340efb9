#include <algorithm>
#include <forward_list>
#include <span>
#include <string>

#include <absl/container/inlined_vector.h>

#include "bqemu/functions/json/families.h"
#include "bqemu/functions/json/lookup.h"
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

class KeySearch {
 public:
  explicit KeySearch(Mode mode) : mode_(mode) {}

  // Adds the keys in `value`, which is at `path`.
  void Search(std::string_view value, std::string_view path, int64_t levels, bool in_array) {
    const bool is_array = value[0] == '[';
    const bool unwraps = mode_ == Mode::kLaxRecursive || (mode_ == Mode::kLax && !in_array);
    if (is_array ? !unwraps : value[0] != '{') return;
    VisitItems(Json(value), [&](std::string_view item) {
      is_array ? Search(item, path, levels, true) : AddMember(item, path, levels);
      return !too_large();
    });
  }

  bool too_large() const { return bytes_ > kMaxValueBytes; }  // Each key repeats its parents.

  std::span<const std::string_view> SortedKeys() {
    // Canonical order is mostly the order wanted, and initials mostly show it.
    const auto may_descend = [](std::string_view a, std::string_view b) {
      return a[0] == b[0] ? a >= b : static_cast<uint8_t>(a[0]) > static_cast<uint8_t>(b[0]);
    };
    if (std::ranges::adjacent_find(keys_, may_descend) != keys_.end()) {
      size_t comparisons = 0;
      std::ranges::sort(keys_, [&](std::string_view a, std::string_view b) {
        Pace(++comparisons);
        return a < b;
      });
      keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
    }
    return keys_;
  }

 private:
  void AddMember(std::string_view member, std::string_view parent, int64_t levels) {
    std::string_view path = member.substr(1, PlainNameSize(member.substr(1)));
    size_t key_size = path.size() + 2;
    if (!parent.empty() || path.empty() || member[key_size - 1] != '"') {
      const std::string_view key = Cursor(member).ReadString();
      key_size = key.size();
      std::string& composed = composed_.emplace_front(parent);
      if (!parent.empty()) composed += '.';
      AppendPathKey(composed, *Unquote(key, buffer_));
      path = composed;
    }
    keys_.push_back(path);
    bytes_ += path.size();
    Pace(keys_.size());
    if (levels > 1) Search(member.substr(key_size + 1), path, levels - 1, false);
  }

  Mode mode_;
  absl::InlinedVector<std::string_view, kUsualKeys> keys_;
  std::forward_list<std::string> composed_;  // The keys that the document does not spell out.
  size_t bytes_ = 0;
  std::string buffer_;
};

RowResult<ArrayWriter<String>> Keys(Call& call, Json document, Nullable<int64_t> max_depth,
                                    Prepared<KeyMode> mode) {
  if (max_depth.value_or(1) <= 0) return call.Fail("max_depth must be positive.");
  KeySearch search(mode->mode);
  search.Search(document, "", max_depth.value_or(INT64_MAX), false);
  if (search.too_large())
    return call.Fail("Output of JSON_KEYS exceeds max allowed size of %d bytes", kMaxValueBytes);
  ArrayWriter<String> out(call);
  for (const std::string_view key : search.SortedKeys()) out.Add(String(key));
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
