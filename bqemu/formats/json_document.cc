#include <algorithm>

#include "bqemu/base/error.h"
#include "bqemu/formats/document.h"
#include "bqemu/functions/json/cursor.h"

namespace bqemu {
namespace {

using enum Document::Kind;

class JsonParser {
 public:
  explicit JsonParser(const Source& source)
      : source_(source),
        file_(std::make_shared<const std::string>(source.name)),
        cursor_(source.bytes),
        counted_(source.bytes.data()),
        line_(source.first_line) {}

  Document ParseAll() {
    Document document = Parse(0);
    cursor_.Peek();
    if (!cursor_.at_end()) Reject();
    return document;
  }

 private:
  [[noreturn]] void Reject() const { source_.RejectJson(cursor_.position(), "", false); }

  std::string Unquote(std::string_view token) {
    const std::optional<std::string_view> text = json::Unquote(token, buffer_);
    if (!text) Reject();
    return std::string(*text);
  }

  Document Parse(size_t depth) {
    const char first = cursor_.Peek();
    line_ += std::count(counted_, cursor_.position(), '\n');
    counted_ = cursor_.position();
    Document part{.line = line_, .file = file_};
    if (depth > Document::kMaxDepth)
      part.Fail(absl::StrFormat("nested more than %d levels deep", Document::kMaxDepth));
    if (cursor_.AtContainer()) {
      part.kind = first == '[' ? kList : kMap;
      const bool complete = cursor_.ForEachItem([&](std::string_view key) {
        Document& item = part.items.emplace_back(Parse(depth + 1));
        if (!key.empty()) item.key = Unquote(key);
        return true;
      });
      if (!complete) Reject();
      return part;
    }
    const std::string_view token = cursor_.ReadScalar();
    if (token.empty()) Reject();
    if (first == 'n') return part;
    part.kind = first == '"' ? kString : kBare;
    part.text = first == '"' ? Unquote(token) : token;
    return part;
  }

  const Source& source_;
  std::shared_ptr<const std::string> file_;
  json::Cursor cursor_;
  const char* counted_;  // Up to here, lines are.
  uint32_t line_;
  std::string buffer_;
};

}  // namespace

Document Document::ParseJson(const Source& source) {
  source.CheckUtf8(source.bytes);
  return JsonParser(source).ParseAll();
}

}  // namespace bqemu
