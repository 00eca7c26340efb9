#include <algorithm>

#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/formats/pieces.h"
#include "bqemu/functions/json/cursor.h"

namespace bqemu {
namespace {

RawCell RowOf(std::string_view text, const Source& source) {
  if (text.size() > kMaxValueBytes) source.FailAt(text.data(), "", "the row is over 100 MiB long");
  return RawCell::Of(text.data(), text, RawCell::Token::kJsonObject);
}

Column ReadLines(std::string_view text, ColumnReader& rows, ReadContext& context) {
  Vector<RawCell> cells;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    if (const std::string_view line = TrimAsciiSpace(text.substr(0, end)); !line.empty())
      cells.push_back(RowOf(line, context.source));
    text.remove_prefix(end);
  }
  return rows.Read(cells, context);
}

// `text` is values that are known to be whole, with or without commas between them.
Column ReadValues(std::string_view text, ColumnReader& rows, ReadContext& context) {
  Vector<RawCell> cells;
  for (json::Cursor cursor(text); cursor.Peek() != 0; cursor.Take(','))
    cells.push_back(RowOf(cursor.ReadValue(), context.source));
  return rows.Read(cells, context);
}

// An array, or objects that each take several lines.
std::vector<FilePiece> CutValues(const Source& source) {
  json::Cursor cursor(source.bytes);
  std::vector<FilePiece> pieces{{&source, {}, ReadValues}};
  const auto take_value = [&](std::string_view /*key*/) {
    const std::string_view value = cursor.ReadValue();
    if (pieces.back().text.size() >= kPieceBytes) pieces.push_back({&source, {}, ReadValues});
    std::string_view& text = pieces.back().text;
    if (!value.empty()) text = {text.empty() ? value.data() : text.data(), cursor.position()};
    return !value.empty();
  };
  bool is_sound = true;
  if (cursor.Peek() == '[') is_sound = cursor.ForEachItem(take_value);
  while (is_sound && cursor.Peek() == '{') is_sound = take_value("");
  if (!is_sound || cursor.Peek() != 0 || !cursor.at_end()) {
    source.CheckUtf8(source.bytes);
    source.RejectJson(cursor.position(), "", cursor.too_deep());
  }
  return pieces;
}

}  // namespace

std::vector<FilePiece> CutJsonFile(const Source& source, const ReadOptions& options) {
  json::Cursor cursor(source.bytes);
  const bool is_array = cursor.Peek() == '[';
  const std::string_view first = is_array ? "" : cursor.ReadValue();
  const bool has_lines = !is_array && !first.contains('\n') && source.bytes.contains('\n');
  if (!has_lines && !options.as_bigquery) return CutValues(source);
  std::vector<FilePiece> pieces;
  std::string_view rest = source.bytes;
  do {
    const size_t end = std::min(rest.find('\n', kPieceBytes), rest.size());
    pieces.push_back({&source, rest.substr(0, end), ReadLines});
    rest.remove_prefix(end);
  } while (!rest.empty());
  return pieces;
}

}  // namespace bqemu
