#include <algorithm>
#include <map>
#include <new>
#include <utility>

#include <absl/container/flat_hash_set.h>
#include <yaml.h>

#include "bqemu/base/error.h"
#include "bqemu/formats/document.h"
#include "bqemu/functions/json/cursor.h"

namespace bqemu {
namespace {

using enum Document::Kind;

// What aliases may add to a document, counting a hundred bytes for each part.
constexpr size_t kMaxAliasedBytes = size_t{256} << 20;

std::string_view ViewOf(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// As YAML's core schema has it, but that only what JSON would is bare: 007 keeps its zeros, and
// True its capital. A column of the right type reads such text all the same.
void ResolvePlain(Document& scalar) {
  scalar.is_unquoted = true;
  const auto is = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::contains(words, scalar.text);
  };
  if (is({"", "~", "null", "Null", "NULL"})) {
    scalar.kind = kNull;
  } else if (is({"true", "false"}) ||
             ((IsDigit(scalar.text[0]) || scalar.text[0] == '-') &&
              json::Cursor(scalar.text).ReadScalar().size() == scalar.text.size())) {
    scalar.kind = kBare;
  }
}

class YamlParser {
 public:
  explicit YamlParser(const Source& source)
      : file_(std::make_shared<const std::string>(source.name)), first_line_(source.first_line) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    const char* text = source.bytes.empty() ? "" : source.bytes.data();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text),
                                 source.bytes.size());
  }
  YamlParser(const YamlParser&) = delete;
  YamlParser& operator=(const YamlParser&) = delete;
  ~YamlParser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Document ParseAll() {
    Advance();
    if (Advance() == YAML_STREAM_END_EVENT) return Here();
    Advance();
    Document document = Parse(0);
    Advance();
    if (Advance() != YAML_STREAM_END_EVENT) Here().Fail("the file has more than one document");
    return document;
  }

 private:
  Document At(const yaml_mark_t& mark) const {
    return {.line = static_cast<uint32_t>(first_line_ + mark.line), .file = file_};
  }
  Document Here() const { return At(event_.start_mark); }

  yaml_event_type_t Advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    if (parser_.problem == nullptr) throw std::bad_alloc();
    At(parser_.problem_mark).Fail(std::string("this is not valid YAML: ") + parser_.problem);
  }

  void CheckDepth(size_t depth) const {
    if (depth > Document::kMaxDepth)
      Here().Fail(absl::StrFormat("nested more than %d levels deep", Document::kMaxDepth));
  }

  void Charge(const Document& aliased, size_t depth) {
    CheckDepth(depth);
    aliased_bytes_ += 100 + aliased.key.size() + aliased.text.size();
    if (aliased_bytes_ > kMaxAliasedBytes) Here().Fail("aliases make the document too large");
    for (const Document& item : aliased.items) Charge(item, depth + 1);
  }

  Document Parse(size_t depth) {
    CheckDepth(depth);
    Document part = Here();
    std::string anchor;
    if (event_.type == YAML_ALIAS_EVENT) {
      const auto found = anchors_.find(ViewOf(event_.data.alias.anchor));
      if (found == anchors_.end()) part.Fail("this alias has no anchor before it");
      Charge(found->second, depth);
      return found->second;
    }
    if (event_.type == YAML_SCALAR_EVENT) {
      const auto& scalar = event_.data.scalar;
      anchor = ViewOf(scalar.anchor);
      part.kind = kString;
      part.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
      if (scalar.style == YAML_PLAIN_SCALAR_STYLE && ViewOf(scalar.tag) != YAML_STR_TAG)
        ResolvePlain(part);
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      anchor = ViewOf(event_.data.sequence_start.anchor);
      part.kind = kList;
      while (Advance() != YAML_SEQUENCE_END_EVENT) part.items.push_back(Parse(depth + 1));
    } else {
      anchor = ViewOf(event_.data.mapping_start.anchor);
      part.kind = kMap;
      ParseMembers(part, depth + 1);
    }
    if (!anchor.empty()) anchors_[anchor] = part;
    return part;
  }

  void ParseMembers(Document& map, size_t depth) {
    absl::flat_hash_set<std::string> keys;
    Document merged;
    while (Advance() != YAML_MAPPING_END_EVENT) {
      Document key = Parse(depth);
      if (key.kind > kString) key.Fail("a key must be a single value; if this is text, quote it");
      if (!keys.insert(key.text).second) key.Fail(QuoteForMessage(key.text) + " is given twice");
      Advance();
      Document& value = (key.text == "<<" ? merged : map.items.emplace_back()) = Parse(depth);
      value.line = key.line;
      value.key = std::move(key.text);
    }
    for (const Document& other : merged.AsOneOrList()) {
      for (const Document& item : other.AsMap()) {
        if (keys.insert(item.key).second) map.items.push_back(item);
      }
    }
  }

  std::shared_ptr<const std::string> file_;
  size_t first_line_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Document, std::less<>> anchors_;
  size_t aliased_bytes_ = 0;
};

}  // namespace

Document Document::ParseYaml(const Source& source) {
  source.CheckUtf8(source.bytes);
  return YamlParser(source).ParseAll();
}

}  // namespace bqemu
