#include "bqemu/functions/json/document.h"

#include <algorithm>

#include "bqemu/types/json_string.h"

namespace bqemu::json {
namespace {

void AppendNulls(std::string& out, int64_t count) {
  for (int64_t i = 0; i < count; ++i) out += "null,";
}

// Writes the least JSON that has `value` at `path`.
bool AppendNested(std::string& out, Steps path, std::string_view value) {
  int64_t room = Document::kMaxPaddedSize;
  for (const Step& step : path) {
    if (step.is_index()) {
      if (step.index >= room) return false;
      room -= step.index;
      AppendNulls(out += '[', step.index);
    } else {
      AppendJsonString(out += '{', step.name);
      out += ':';
    }
  }
  out += value;
  for (size_t i = path.size(); i-- > 0;) out += path[i].is_index() ? ']' : '}';
  return true;
}

// The first item of a container for which `wanted(key)` holds, with its key. Failing that, the
// empty text before the closing bracket.
template <typename Predicate>
std::string_view FindItem(std::string_view container, Predicate wanted) {
  std::string_view item = container.substr(container.size() - 1, 0);
  Cursor cursor(container);
  cursor.ForEachItem([&](std::string_view key) {
    const char* start = key.empty() ? cursor.position() : key.data();
    cursor.ReadValue();
    if (wanted(key)) item = {start, cursor.position()};
    return item.empty();
  });
  return item;
}

bool Suits(const Step& step, std::string_view value) {
  return value[0] == (step.is_index() ? '[' : '{');
}

struct NullStripper {
  // Copies a value, and returns whether its container should keep it.
  bool Copy() {
    const char open = cursor.Peek();
    if (!cursor.AtContainer()) {
      out += cursor.ReadValue();
      return open != 'n';
    }
    const bool strips = open == '{' || include_arrays;
    out += open;
    const size_t start = out.size();
    cursor.ForEachItem([&](std::string_view key) {
      const size_t item = out.size();
      if (item > start) out += ',';
      if (!key.empty()) out.append(key).append(1, ':');
      if (!Copy() && strips) out.resize(item);
      return true;
    });
    const bool removed = out.size() == start && remove_empty && strips;
    out += open == '{' ? '}' : ']';
    return !removed;
  }

  Cursor cursor;
  std::string& out;
  bool include_arrays;
  bool remove_empty;
};

}  // namespace

std::string_view Document::Follow(Steps& path) const {
  std::string_view value = text_;
  for (; !path.empty(); path = path.subspan(1)) {
    const std::optional<Json> inner = path[0].Find(Json(value));
    if (!inner) break;
    value = *inner;
  }
  return value;
}

void Document::Replace(std::string_view part, std::string_view replacement) {
  text_.replace(part.data() - text_.data(), part.size(), replacement);
}

void Document::InsertBefore(std::string_view next, std::string_view items) {
  const char* position = next.data();
  if (items.empty()) return;
  const size_t offset = position - text_.data();
  const bool is_last = *position == ']' || *position == '}';
  const bool is_first = position[-1] == '[' || position[-1] == '{';
  if (!is_last || !is_first) text_.insert(offset, 1, ',');
  text_.insert(is_last && !is_first ? offset + 1 : offset, items);
}

bool Document::InsertElements(std::string_view array, int64_t index, std::string_view values) {
  int64_t missing = index;
  const std::string_view next = FindItem(array, [&](std::string_view) { return missing-- == 0; });
  if (missing > 0 && index >= kMaxPaddedSize) return false;
  std::string items;
  AppendNulls(items, missing);
  if (values.empty() && !items.empty()) items.pop_back();
  InsertBefore(next, items += values);
  return true;
}

bool Document::Set(Steps path, std::string_view value, bool create_if_missing) {
  const std::string_view found = Follow(path);
  if (!path.empty() && !create_if_missing) return true;
  buffer_.clear();
  if (path.empty() || found == "null") {
    if (!AppendNested(buffer_, path, value)) return false;
    Replace(found, buffer_);
    return true;
  }
  if (!Suits(path[0], found)) return true;
  if (path[0].is_index()) {
    return AppendNested(buffer_, path.subspan(1), value) &&
           InsertElements(found, path[0].index, buffer_);
  }
  AppendJsonString(buffer_, path[0].name);
  const std::string_view next =
      FindItem(found, [&](std::string_view key) { return KeyLess(buffer_, key); });
  buffer_ += ':';
  if (!AppendNested(buffer_, path.subspan(1), value)) return false;
  InsertBefore(next, buffer_);
  return true;
}

bool Document::Insert(Steps path, std::string_view values) {
  if (path.empty() || !path.back().is_index()) return true;
  Steps parent = path.first(path.size() - 1);
  const std::string_view found = Follow(parent);
  if (!parent.empty()) return true;
  if (found == "null") {
    Replace(found, "[]");
    return Insert(path, values);
  }
  return found[0] != '[' || InsertElements(found, path.back().index, values);
}

void Document::Append(Steps path, std::string_view values) {
  const std::string_view found = Follow(path);
  if (!path.empty()) return;
  if (found == "null") {
    Replace(found, buffer_.assign("[").append(values).append("]"));
  } else if (found[0] == '[') {
    InsertBefore(found.substr(found.size() - 1), values);
  }
}

void Document::Remove(Steps path) {
  const Step& last = path.back();
  Steps parent = path.first(path.size() - 1);
  const std::string_view found = Follow(parent);
  if (!parent.empty() || !Suits(last, found)) return;
  int64_t index = 0;
  const std::string_view item = FindItem(found, [&](std::string_view key) {
    return last.is_index() ? index++ == last.index : Unquote(key, buffer_) == last.name;
  });
  if (item.empty()) return;
  const char* start = item.data();
  const char* end = start + item.size();
  if (*end == ',') {
    ++end;
  } else if (start[-1] == ',') {
    --start;
  }
  Replace({start, end}, "");
}

void Document::StripNulls(Steps path, bool include_arrays, bool remove_empty) {
  const std::string_view found = Follow(path);
  if (!path.empty()) return;
  buffer_.clear();
  const bool kept = NullStripper{Cursor(found), buffer_, include_arrays, remove_empty}.Copy();
  Replace(found, kept ? std::string_view(buffer_) : "null");
}

}  // namespace bqemu::json
