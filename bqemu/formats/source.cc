#include "bqemu/formats/source.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

#include <unicode/ucnv.h>

#include "bqemu/base/buffer.h"
#include "bqemu/base/error.h"
#include "bqemu/base/machine.h"
#include "bqemu/base/text.h"
#include "bqemu/base/utf8.h"
#include "bqemu/formats/gzip.h"
#include "bqemu/types/json_string.h"

namespace bqemu {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void FailOnFile(std::string_view verb, const std::string& path) {
  const int cause = errno;
  FailAs(cause == ENOENT ? Reason::kNotFound : Reason::kInvalid, "cannot %s %s: %s", verb, path,
         std::generic_category().message(cause));
}

std::string ToUtf8(const Source& source, const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  if (U_FAILURE(status)) FailAs(Reason::kInvalid, "Unknown encoding: %s", encoding);
  if (source.bytes.size() > INT32_MAX / 4)
    FailAs(Reason::kInvalid, "%s: a file of over 512 MiB must be UTF-8", source.name);
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  std::string text(3 * source.bytes.size() + 1, '\0');
  const int32_t size = ucnv_toAlgorithmic(UCNV_UTF8, converter.getAlias(), text.data(),
                                          static_cast<int32_t>(text.size()), source.bytes.data(),
                                          static_cast<int32_t>(source.bytes.size()), &status);
  if (U_FAILURE(status)) FailAs(Reason::kInvalid, "%s: this is not %s text", source.name, encoding);
  text.resize(size);
  return text;
}

}  // namespace

Source Source::Of(std::string name, std::string bytes) {
  auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {std::move(name), *owner, owner};
}

Source Source::OfFile(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (file == nullptr) FailOnFile("read", path);
  // A pipe has no size.
  std::error_code has_no_size;
  const uintmax_t size = std::filesystem::file_size(path, has_no_size);
  auto content = std::make_shared<Vector<char>>();
  for (size_t wanted = has_no_size ? 4096 : size + 1;; wanted = content->size()) {
    const size_t got = std::fread(content->Extend(wanted), 1, wanted, file.get());
    content->resize(content->size() - wanted + got);
    if (got < wanted) break;
  }
  if (std::ferror(file.get()) != 0) FailOnFile("read", path);
  return {path, {content->data(), content->size()}, content};
}

Source Source::Decoded(const std::string& encoding) const {
  Source text = IsGzip(bytes) ? Of(name, Gunzip(bytes, AvailableMemoryBytes() / 4, name)) : *this;
  if (!encoding.empty() && ucnv_compareNames(encoding.c_str(), "UTF-8") != 0)
    text = Of(name, ToUtf8(text, encoding));
  if (text.bytes.starts_with("\xEF\xBB\xBF")) text.bytes.remove_prefix(3);
  return text;
}

void Source::CheckUtf8(std::string_view part) const {
  if (const size_t valid = ValidUtf8Prefix(part); valid < part.size()) {
    FailAt(&part[valid], "",
           "this is not UTF-8 text; name its encoding, as in --encoding=windows-1252 or "
           "--encoding=utf-16");
  }
}

void Source::FailAt(const char* place, std::string_view column, std::string_view problem) const {
  const char line_end = bytes.contains('\n') ? '\n' : '\r';
  FailAs(Reason::kInvalid, "%s, line %d%s: %s", name,
         first_line + std::count(bytes.data(), place, line_end),
         column.empty() ? "" : ", column " + QuoteForMessage(column), problem);
}

void Source::RejectJson(const char* place, std::string_view column, bool is_too_deep) const {
  const std::string_view rest = bytes.substr(place - bytes.data(), 20);
  const std::string_view next = rest.substr(0, rest.find_first_of("\r\n"));
  FailAt(place, column,
         is_too_deep    ? "this is nested too deeply"
         : next.empty() ? "this is not valid JSON: it ends too soon"
                        : "this is not valid JSON, at " + QuoteForMessage(next));
}

std::optional<FileFormat> FormatOfName(std::string_view name) {
  using enum FileFormat;
  constexpr auto kExtensions =
      std::to_array<std::pair<std::string_view, FileFormat>>({{".csv", kCsv},
                                                              {".tsv", kCsv},
                                                              {".tab", kCsv},
                                                              {".txt", kCsv},
                                                              {".json", kJson},
                                                              {".jsonl", kJson},
                                                              {".ndjson", kJson},
                                                              {".yaml", kYaml},
                                                              {".yml", kYaml},
                                                              {".parquet", kParquet}});
  std::string lower = AsciiLower(name);
  if (lower.ends_with(".gz")) lower.resize(lower.size() - 3);
  for (const auto& [extension, format] : kExtensions) {
    if (lower.ends_with(extension)) return format;
  }
  return std::nullopt;
}

char SeparatorOfName(std::string_view name) {
  const std::string lower = AsciiLower(name);
  return lower.ends_with(".tsv") || lower.ends_with(".tab") ? '\t' : ',';
}

std::string QuoteForMessage(std::string_view text) {
  constexpr size_t kLongest = 80;
  const std::string_view shown = text.substr(0, ValidUtf8Prefix(text.substr(0, kLongest)));
  std::string quoted;
  AppendJsonString(quoted, shown);
  return shown.size() < text.size() ? quoted + "..." : quoted;
}

void WriteFile(const std::string& path, std::string_view bytes) {
  std::error_code told_by_fopen;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), told_by_fopen);
  // A device or a pipe is written to, since renaming would replace it.
  const bool in_place = std::filesystem::is_other(path, told_by_fopen);
  const std::string draft =
      in_place ? path : absl::StrFormat("%s.%x~", path, std::random_device()());
  File file(std::fopen(draft.c_str(), in_place ? "wb" : "wbx"), std::fclose);
  if (file == nullptr) FailOnFile("write", path);
  if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
      std::fclose(file.release()) == 0 &&
      (in_place || std::rename(draft.c_str(), path.c_str()) == 0)) {
    return;
  }
  const int cause = errno;
  if (!in_place) std::remove(draft.c_str());
  errno = cause;
  FailOnFile("write", path);
}

}  // namespace bqemu
