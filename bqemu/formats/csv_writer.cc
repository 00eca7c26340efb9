#include "bqemu/formats/csv_writer.h"

#include <algorithm>
#include <array>

#include "bqemu/column/cell_text.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/usual_text.h"

namespace bqemu {
namespace {

constexpr std::string_view kUsualSeparators = ",;|\t";
constexpr std::string_view kFormulaStarts = "=+-@\t\r";
constexpr size_t kQuickBytes = 2 * kUsualTextBytes;

enum ByteKind : uint8_t { kMayNeedQuotes = 1, kStartsFormula = 2 };

constexpr auto kByteKinds = [] {
  std::array<uint8_t, 256> kinds{};
  for (const std::string_view bytes : {kUsualSeparators, std::string_view("\"\n\r")}) {
    for (const char c : bytes) kinds[c] = kMayNeedQuotes;
  }
  for (const char c : kFormulaStarts) kinds[c] |= kStartsFormula;
  return kinds;
}();

void AppendField(std::string& out, std::string_view text, char separator, bool guards_formula) {
  const bool is_formula =
      guards_formula && !text.empty() && kFormulaStarts.contains(text[0]) &&
      (text.find_first_not_of("+-.0123456789") != text.npos || !ParseFloat64(text));
  const auto needs_quotes = [&](char c) {
    return c == separator || c == '"' || c == '\n' || c == '\r';
  };
  if (!is_formula && !text.empty() && std::ranges::none_of(text, needs_quotes)) {
    out += text;
    return;
  }
  out += is_formula ? "\"'" : "\"";
  for (size_t quote = 0; (quote = text.find('"')) != text.npos; text.remove_prefix(quote + 1))
    out.append(text, 0, quote + 1) += '"';
  (out += text) += '"';
}

template <typename Value, typename Cell = Value>
char* WriteScalar(char* out, const Column& column, size_t row) {
  return WriteUsual(out, Value{column.Get<Cell>(row)});
}

char* WriteString(char* out, const Column& column, size_t row) {
  const std::string_view text = column.GetText(row);
  if (text.empty() || text.size() > kQuickBytes || kByteKinds[static_cast<uint8_t>(text[0])] != 0)
    return nullptr;
  uint8_t kinds = 0;
  for (const char c : text) kinds |= kByteKinds[static_cast<uint8_t>(*out++ = c)];
  return (kinds & kMayNeedQuotes) == 0 ? out : nullptr;
}

auto* QuickWriterOf(TypeKind kind) {
  using enum TypeKind;
  return kind == kBool        ? WriteScalar<bool>
         : kind == kInt64     ? WriteScalar<int64_t>
         : kind == kFloat64   ? WriteScalar<double>
         : kind == kNumeric   ? WriteScalar<Numeric>
         : kind == kDate      ? WriteScalar<Date, int64_t>
         : kind == kTimestamp ? WriteScalar<Timestamp, int64_t>
         : kind == kString    ? WriteString
                              : nullptr;
}

}  // namespace

CsvWriter::CsvWriter(std::span<const Field> columns, CsvStyle style)
    : columns_(columns), style_(style) {
  const bool is_usual = kUsualSeparators.contains(style.separator);
  for (const Field& column : columns)
    writers_.push_back(is_usual ? QuickWriterOf(column.type.kind()) : nullptr);
  // Only in a column of text is "" not NULL.
  const auto other = std::ranges::find_if_not(columns, HasTextCells, &Field::type);
  marked_column_ = other != columns.end() ? other - columns.begin() : 0;
}

void CsvWriter::AppendHeader(std::string& out) const {
  if (!style_.has_header) return;
  for (const Field& column : columns_)
    AppendField(&column != columns_.data() ? out += style_.separator : out, column.name,
                style_.separator, !style_.verbatim);
  out += '\n';
}

void CsvWriter::AppendRows(std::string& out, const Batch& rows) const {
  Vector<char> line(columns_.size() * (kQuickBytes + 1));
  for (size_t row = 0; row < rows.size; ++row) {
    const size_t start = out.size();
    char* next = line.data();
    for (size_t c = 0; c < writers_.size(); ++c) {
      const Column& column = rows.columns[c];
      char* end = column.IsNull(row)       ? next
                  : writers_[c] != nullptr ? writers_[c](next, column, row)
                                           : nullptr;
      if (end == nullptr) {
        AppendCell(out.append(line.data(), next - line.data()), column, row);
        end = line.data();
      }
      *end = c + 1 == writers_.size() ? '\n' : style_.separator;
      next = end + 1;
    }
    out.append(line.data(), next - line.data());
    if (style_.marks_empty_rows && out.size() - start == writers_.size())
      out.insert(start + marked_column_, "\"\"");
  }
}

void CsvWriter::AppendCell(std::string& out, const Column& column, size_t row) const {
  const Type& type = column.type();
  if (type.is(TypeKind::kString))
    return AppendField(out, column.GetText(row), style_.separator, !style_.verbatim);
  std::string text;
  type.is_array() || type.is_struct() ? AppendCellJson(text, column, row)
                                      : AppendCellText(text, column, row);
  AppendField(out, text, style_.separator, !style_.verbatim && type.is(TypeKind::kBytes));
}

}  // namespace bqemu
