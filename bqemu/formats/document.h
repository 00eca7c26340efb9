#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/formats/source.h"

namespace bqemu {

// A part of a YAML or JSON document. Numbers keep their digits, and whatever is not as it should be
// fails with the file and the line.
struct Document {
  enum class Kind : uint8_t { kNull, kBare, kString, kList, kMap };  // Numbers and BOOLs are bare.

  static constexpr size_t kMaxDepth = 100;

  static Document ParseJson(const Source& source);
  static Document ParseYaml(const Source& source);

  // Null if the key is missing or null.
  const Document* Find(std::string_view name) const;
  bool Has(std::string_view name) const;  // Even if it is null.
  const Document& Get(std::string_view name) const;
  void AllowOnly(std::initializer_list<std::string_view> names) const;

  // Null counts as an empty list or map. Numbers and BOOLs may be written as strings.
  std::span<const Document> AsList() const;
  std::span<const Document> AsMap() const;
  std::span<const Document> AsOneOrList() const;
  const std::string& AsText() const;
  int64_t AsInt() const;
  size_t AsCount() const;
  double AsNumber() const;
  bool AsBool() const;

  // The same for a key that may be missing.
  std::span<const Document> ListAt(std::string_view name) const;
  std::span<const Document> MapAt(std::string_view name) const;
  std::vector<std::string> TextsAt(std::string_view name) const;
  std::string TextAt(std::string_view name, std::string_view otherwise = "") const;
  std::optional<int64_t> IntAt(std::string_view name) const;
  bool BoolAt(std::string_view name, bool otherwise = false) const;

  // As JSON in which every part is on the line that it was on.
  Source ToJson() const;

  [[noreturn]] void Fail(std::string_view problem) const;

  Kind kind = Kind::kNull;
  uint32_t line = 0;  // Of its key, if it has one.
  std::string key;
  std::string text;
  std::vector<Document> items;
  std::shared_ptr<const std::string> file;
  bool is_unquoted = false;  // Of a scalar in YAML.
};

}  // namespace bqemu
