#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "bqemu/metadata/transfer.h"

namespace bqemu {

// The content of a file, or text that stands for one. Copies share it.
struct Source {
  std::string name;  // For messages, and its extension for the format.
  std::string_view bytes;
  std::shared_ptr<const void> owner;  // Null if whoever made this keeps the bytes alive.
  size_t first_line = 1;

  static Source Of(std::string name, std::string bytes);
  static Source OfFile(const std::string& path);

  // Uncompressed, in UTF-8 if `encoding` names another, and without a byte order mark.
  Source Decoded(const std::string& encoding) const;

  // Fails unless `part` of the bytes is UTF-8.
  void CheckUtf8(std::string_view part) const;

  // "orders.csv, line 12, column "placed_on": `problem`". `column` may be empty.
  [[noreturn]] void FailAt(const char* place, std::string_view column,
                           std::string_view problem) const;
  // For a JSON cursor that has stopped at `place`.
  [[noreturn]] void RejectJson(const char* place, std::string_view column, bool is_too_deep) const;
};

// By the extension, before any ".gz".
std::optional<FileFormat> FormatOfName(std::string_view name);

// What a CSV file of that name is written with.
char SeparatorOfName(std::string_view name);

// In quotes, and cut short if it is long.
std::string QuoteForMessage(std::string_view text);

// Replaces the file at once, so that a failure leaves the old one. It makes missing directories.
void WriteFile(const std::string& path, std::string_view bytes);

}  // namespace bqemu
