#pragma once

#include <string>
#include <string_view>

#include "bqemu/functions/json/path.h"

namespace bqemu::json {

// Canonical JSON text, edited in place. An edit whose path does not suit the document does nothing.
class Document {
 public:
  // How long an edit may make an array by padding it with nulls.
  static constexpr int64_t kMaxPaddedSize = 1'000'000;

  void Assign(std::string_view text) { text_ = text; }
  std::string_view text() const { return text_; }

  // `value` is canonical, and `values` are any number of such with commas between them. These
  // return false for too much padding.
  bool Set(Steps path, std::string_view value, bool create_if_missing);
  bool Insert(Steps path, std::string_view values);

  void Append(Steps path, std::string_view values);

  // Requires at least one step.
  void Remove(Steps path);

  void StripNulls(Steps path, bool include_arrays, bool remove_empty);

 private:
  // The deepest value that is there along `path`, which is left with the steps beyond it.
  std::string_view Follow(Steps& path) const;

  // Each takes a view of this document's text.
  void Replace(std::string_view part, std::string_view replacement);
  void InsertBefore(std::string_view next, std::string_view items);
  bool InsertElements(std::string_view array, int64_t index, std::string_view values);

  std::string text_;
  std::string buffer_;
};

}  // namespace bqemu::json
