#include "bqemu/formats/document.h"

#include <algorithm>
#include <cmath>

#include "bqemu/base/error.h"
#include "bqemu/base/text.h"
#include "bqemu/types/json_string.h"
#include "bqemu/types/number_text.h"

namespace bqemu {
namespace {

using enum Document::Kind;

[[noreturn]] void FailAsNot(const Document& part, std::string_view wanted) {
  part.Fail(absl::StrFormat("%s must be %s%s",
                            part.key.empty() ? "this" : QuoteForMessage(part.key), wanted,
                            part.text.empty() ? "" : ", not " + QuoteForMessage(part.text)));
}

void AppendJson(std::string& out, const Document& part, uint32_t& line) {
  if (part.kind == kString) return AppendJsonString(out, part.text);
  if (part.kind < kString) {
    out += part.kind == kNull ? "null" : part.text;
    return;
  }
  out += part.kind == kList ? '[' : '{';
  for (const Document& item : part.items) {
    if (&item != part.items.data()) out += ',';
    for (; line < item.line; ++line) out += '\n';
    if (part.kind == kMap) {
      AppendJsonString(out, item.key);
      out += ':';
    }
    AppendJson(out, item, line);
  }
  out += part.kind == kList ? ']' : '}';
}

}  // namespace

const Document* Document::Find(std::string_view name) const {
  const auto found = std::ranges::find(AsMap(), name, &Document::key);
  return found == AsMap().end() || found->kind == kNull ? nullptr : &*found;
}

bool Document::Has(std::string_view name) const {
  return std::ranges::contains(AsMap(), name, &Document::key);
}

const Document& Document::Get(std::string_view name) const {
  if (const Document* found = Find(name)) return *found;
  Fail(absl::StrFormat("\"%s\" is missing%s", name,
                       key.empty() ? "" : " from " + QuoteForMessage(key)));
}

void Document::AllowOnly(std::initializer_list<std::string_view> names) const {
  for (const Document& item : AsMap()) {
    if (std::ranges::contains(names, item.key)) continue;
    const std::vector<std::string> known(names.begin(), names.end());
    const std::string suggestion = DidYouMean(item.key, known);
    item.Fail("unknown key " + QuoteForMessage(item.key) +
              (suggestion.empty() ? "; the keys here are " + Join(known, ", ") : suggestion));
  }
}

std::span<const Document> Document::AsList() const {
  if (kind != kList && kind != kNull) FailAsNot(*this, "a list");
  return items;
}

std::span<const Document> Document::AsMap() const {
  if (kind != kMap && kind != kNull) FailAsNot(*this, "a map of keys and values");
  return items;
}

std::span<const Document> Document::AsOneOrList() const {
  return kind == kList ? std::span(items) : std::span(this, 1);
}

const std::string& Document::AsText() const {
  if (kind != kBare && kind != kString) FailAsNot(*this, "a single value");
  return text;
}

int64_t Document::AsInt() const {
  if (const std::optional<int64_t> number = ParseInt64(AsText())) return *number;
  FailAsNot(*this, "a whole number");
}

size_t Document::AsCount() const {
  if (AsInt() < 0) FailAsNot(*this, "0 or more");
  return AsInt();
}

double Document::AsNumber() const {
  const std::optional<double> number = ParseFloat64(AsText());
  if (!number || !std::isfinite(*number)) FailAsNot(*this, "a number");
  return *number;
}

bool Document::AsBool() const {
  if (const std::optional<bool> holds = ParseBool(AsText())) return *holds;
  FailAsNot(*this, "true or false");
}

std::span<const Document> Document::ListAt(std::string_view name) const {
  const Document* found = Find(name);
  return found != nullptr ? found->AsList() : std::span<const Document>();
}

std::span<const Document> Document::MapAt(std::string_view name) const {
  const Document* found = Find(name);
  return found != nullptr ? found->AsMap() : std::span<const Document>();
}

std::vector<std::string> Document::TextsAt(std::string_view name) const {
  std::vector<std::string> texts;
  if (const Document* found = Find(name)) {
    for (const Document& item : found->AsOneOrList()) texts.push_back(item.AsText());
  }
  return texts;
}

std::string Document::TextAt(std::string_view name, std::string_view otherwise) const {
  const Document* found = Find(name);
  return found != nullptr ? found->AsText() : std::string(otherwise);
}

std::optional<int64_t> Document::IntAt(std::string_view name) const {
  const Document* found = Find(name);
  return found != nullptr ? std::optional(found->AsInt()) : std::nullopt;
}

bool Document::BoolAt(std::string_view name, bool otherwise) const {
  const Document* found = Find(name);
  return found != nullptr ? found->AsBool() : otherwise;
}

Source Document::ToJson() const {
  std::string json;
  uint32_t current = line;
  AppendJson(json, *this, current);
  Source source = Source::Of(*file, std::move(json));
  source.first_line = line;
  return source;
}

void Document::Fail(std::string_view problem) const {
  FailAs(Reason::kInvalid, "%s, line %d: %s", *file, line, problem);
}

}  // namespace bqemu
