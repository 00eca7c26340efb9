#include "bqemu/formats/csv_layout.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <tuple>

#include "bqemu/base/text.h"
#include "bqemu/formats/column_reader.h"
#include "bqemu/formats/respelling.h"
#include "bqemu/types/number_text.h"

namespace bqemu {
namespace {

constexpr size_t kSampledRecords = 50;
constexpr size_t kSampledBytes = size_t{4} << 20;

struct Record {
  const char* begin;
  const char* end;
  std::vector<std::string> cells;
  size_t filled = 0;
  bool has_data = false;  // A number or a date, which a header would not.
  bool precedes_blank = false;
  bool is_all_quoted = true;
};

// The first records that are not blank.
struct Sample {
  char separator;
  std::vector<Record> records;
  size_t width = 0;  // The commonest.
  size_t records_of_width = 0;
};

bool LooksLikeData(std::string_view text) {
  std::string scratch;
  const std::optional<std::string_view> number = RespellNumber(text, {','}, scratch);
  const bool is_number = std::ranges::any_of(text, IsDigit) &&
                         (ParseFloat64(text) || (number && ParseFloat64(*number)));
  return is_number || RespellDatetime(text, {}, scratch) || ParseBool(text);
}

// Years head the columns of many a report.
bool IsYear(std::string_view text) { return text.size() == 4 && text >= "1900" && text < "2100"; }

Sample TakeSample(std::string_view text, CsvDialect dialect) {
  Sample sample{dialect.separator};
  std::deque<std::string> unescaped;
  CsvScanner scanner(text.substr(0, kSampledBytes), dialect, unescaped);
  std::map<size_t, size_t> widths;
  for (std::vector<RawCell> cells; !scanner.done() && sample.records.size() < kSampledRecords;) {
    Record record{scanner.position()};
    const bool is_sound = scanner.ReadRecord(cells) == CsvScanner::Fault::kNone;
    record.end = scanner.position();
    for (const RawCell& cell : cells) {
      const std::string& trimmed = record.cells.emplace_back(TrimAsciiSpace(cell.text()));
      record.is_all_quoted = record.is_all_quoted && cell.data != cell.origin;
      record.filled += trimmed.empty() ? 0 : 1;
      record.has_data = record.has_data || (!IsYear(trimmed) && LooksLikeData(trimmed));
    }
    if (record.filled == 0) {
      if (!sample.records.empty()) sample.records.back().precedes_blank = true;
      continue;
    }
    if (is_sound) ++widths[cells.size()];
    sample.records.push_back(std::move(record));
  }
  for (const auto& [width, count] : widths) {
    if (count >= sample.records_of_width)
      std::tie(sample.width, sample.records_of_width) = std::pair(width, count);
  }
  return sample;
}

size_t CountKnownNames(const Record& record, const Schema* schema) {
  if (schema == nullptr) return 0;
  return std::ranges::count_if(
      std::span(record.cells).first(std::min<size_t>(record.cells.size(), 20)),
      [&](const std::string& cell) {
        return !cell.empty() && std::ranges::any_of(*schema, [&](const ColumnInfo& column) {
          return NamesAlike(column.name, cell);
        });
      });
}

// The first record with the most names of columns, and how many those are.
std::pair<const Record*, size_t> FindKnownHeader(const Sample& sample, const Schema* schema) {
  std::pair<const Record*, size_t> best{nullptr, 0};
  for (const Record& record : sample.records) {
    if (const size_t count = CountKnownNames(record, schema); count > best.second)
      best = {&record, count};
    if (best.second > 1 || (best.second == 1 && sample.width == 1)) break;
  }
  return best;
}

bool IsPhrase(const Record& record) { return record.filled == 1 && record.cells[0].contains(' '); }

// One cell above lines like "a;b" may head a column of lists, rather than be a title.
bool MayBeOneColumnOfLists(const Sample& sample) {
  const Record& first = sample.records[0];
  return (sample.separator == ';' || sample.separator == '|') && first.cells.size() == 1 &&
         !first.precedes_blank && std::ranges::none_of(sample.records, &Record::has_data);
}

Sample ChooseSeparator(std::string_view text, CsvDialect dialect, const Schema* schema) {
  const auto merit = [&](const Sample& sample) {
    const bool splits =
        sample.width > 1 && (!MayBeOneColumnOfLists(sample) || IsPhrase(sample.records[0]));
    return std::tuple(FindKnownHeader(sample, schema).second, splits ? sample.records_of_width : 0,
                      splits ? sample.width : 0);
  };
  Sample best = TakeSample(text, dialect);
  for (const char separator : {';', '\t', '|'}) {
    if (!text.substr(0, kSampledBytes).contains(separator)) continue;
    dialect.separator = separator;
    if (Sample sample = TakeSample(text, dialect); merit(sample) > merit(best))
      best = std::move(sample);
  }
  return best;
}

// Nearly all are filled, but that a data frame leaves its index unnamed.
bool IsFull(const Record& record, size_t fullest) {
  return record.filled >= fullest || (record.filled + 1 == fullest &&
                                      record.cells.size() == fullest && record.cells[0].empty());
}

// "a, b, c".
bool HasSpacedSeparators(const Record& header, char separator) {
  const std::string_view line(header.begin, header.end);
  return header.cells.size() > 1 && line.substr(line.find(separator) + 1).starts_with(' ');
}

[[noreturn]] void RejectDoubtfulHeader(const Record& record, const Source& source) {
  source.FailAt(record.begin, "",
                "this may be the header below a title, or a row of data below the header; say "
                "which row is the header with --header-row=N");
}

// The first record that is not a title. To pass one over, there must be a sign that it is one.
const Record& GuessHeader(const Sample& sample, const Source& source) {
  const std::span<const Record> records = sample.records;
  // A row with too many cells is reported later, as that.
  const size_t fullest = std::min(std::ranges::max_element(records, {}, &Record::filled)->filled,
                                  std::max<size_t>(sample.width, 2));
  if (fullest == 1) {
    if (records.size() > 2 && !records[1].has_data && IsPhrase(records[0]) &&
        (records[0].precedes_blank || std::ranges::all_of(records.subspan(2), &Record::has_data)))
      RejectDoubtfulHeader(records[1], source);
    const auto word = std::ranges::find_if_not(records, IsPhrase);
    if (word != records.begin() && word != records.end() && word[-1].precedes_blank &&
        !word->has_data)
      RejectDoubtfulHeader(*word, source);
    return records[0];
  }
  const auto full =
      std::ranges::find_if(records, [&](const Record& each) { return IsFull(each, fullest); });
  if (full == records.begin()) return *full;
  const Record& above = full[-1];
  const bool heads_data = !full->has_data && full + 1 != records.end() && full[1].has_data;
  const bool follows_phrases = std::all_of(records.begin(), full, IsPhrase) &&
                               !HasSpacedSeparators(*full, sample.separator) &&
                               !MayBeOneColumnOfLists(sample);
  const bool is_as_wide = above.cells.size() == full->cells.size() && !above.has_data;
  const bool is_nearly_full = is_as_wide && 2 * above.filled > fullest && &above == records.data();
  if (above.precedes_blank || follows_phrases || (heads_data && !is_nearly_full)) return *full;
  if (is_as_wide && (full->has_data || (is_nearly_full && !heads_data))) return above;
  if (!full->has_data) RejectDoubtfulHeader(*full, source);
  return *full;
}

// One word that names a column may also be a value, with the real header and other rows above it.
const Record* FindSureHeader(const Sample& sample, const Schema* schema, const Source& source) {
  const auto [header, names] = FindKnownHeader(sample, schema);
  const auto is_row = [&](const Record& above) {
    return above.filled >= header->filled && !IsPhrase(above);
  };
  if (names == 1 && header > sample.records.data() + 1 &&
      std::any_of(sample.records.data() + 1, header, is_row))
    RejectDoubtfulHeader(*header, source);
  return header;
}

// As the first line ends.
char FindLineEnd(std::string_view text, char quote) {
  bool is_quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    is_quoted = is_quoted != (text[at] == quote);
    if (is_quoted || (text[at] != '\r' && text[at] != '\n')) continue;
    const size_t next = text.find_first_not_of('\r', at);
    return next != text.npos && text[next] == '\n' ? '\n' : '\r';
  }
  return text.contains('\n') ? '\n' : '\r';
}

// As BigQuery's detection has it: a header differs in kind from the rows.
bool StartsWithHeader(const Sample& sample) {
  return !sample.records[0].has_data && std::ranges::any_of(sample.records, &Record::has_data);
}

// Takes Excel's "sep=;" line, and the rows that the options say come before the header.
std::string_view SkipPreamble(std::string_view text, CsvDialect& dialect,
                              std::optional<char>& separator, size_t rows) {
  if (text.size() > 5 && text.starts_with("sep=") && (text[5] == '\r' || text[5] == '\n')) {
    separator = separator.value_or(text[4]);
    text.remove_prefix(5);
  }
  dialect.separator = separator.value_or(',');
  std::deque<std::string> unescaped;
  CsvScanner scanner(text, dialect, unescaped);
  for (std::vector<RawCell> cells; rows > 0 && !scanner.done(); --rows) scanner.ReadRecord(cells);
  return text.substr(scanner.position() - text.data());
}

// Read as a row, it would turn the first column into text, and count every amount twice.
void RejectTotals(const Source& source, const Sample& sample, const Record& header, char line_end) {
  const Record* first_row = &header + 1;
  if (first_row == sample.records.data() + sample.records.size() ||
      !LooksLikeData(first_row->cells[0]))
    return;
  const std::string_view text = TrimAsciiSpace(source.bytes);
  const std::string_view last = text.substr(text.rfind(line_end) + 1);
  for (const char* word : {"total", "totals", "grand total", "sum"}) {
    if (NamesAlike(last.substr(0, last.find(sample.separator)), word))
      source.FailAt(last.data(), "", "this looks like a row of totals rather than data; remove it");
  }
}

}  // namespace

CsvLayout FindCsvLayout(const Source& source, const Schema* schema, const ReadOptions& options) {
  CsvLayout layout{{.quote = options.quote}};
  CsvDialect& dialect = layout.dialect;
  dialect.line_end = FindLineEnd(source.bytes.substr(0, kSampledBytes), dialect.quote);
  std::string_view text = source.bytes;
  // Editors add one, whatever the other lines end in.
  if (dialect.line_end == '\r' && text.ends_with('\n')) text.remove_suffix(1);

  const bool has_no_header = options.leading_rows == 0;
  const bool by_position =
      schema != nullptr && (has_no_header || (options.as_bigquery && !options.matches_by_name));
  std::optional<char> separator = options.separator;
  const size_t leading_rows = options.leading_rows.value_or(0);
  layout.data = SkipPreamble(
      text, dialect, separator,
      by_position || has_no_header ? leading_rows : std::max<size_t>(leading_rows, 1) - 1);
  layout.header = layout.data.data();
  const bool detects_separator =
      !separator && (!(by_position && options.as_bigquery) || options.detects_layout);
  const Sample sample = detects_separator ? ChooseSeparator(layout.data, dialect, schema)
                                          : TakeSample(layout.data, dialect);
  dialect.separator = sample.separator;
  if (by_position) {
    for (const ColumnInfo& column : *schema) layout.names.push_back(column.name);
    if (options.detects_layout && !options.leading_rows && !sample.records.empty() &&
        StartsWithHeader(sample))
      layout.data.remove_prefix(sample.records[0].end - layout.data.data());
    return layout;
  }
  if (sample.records.empty()) return layout;

  const bool is_first = options.leading_rows || options.as_bigquery;
  const Record* known = is_first ? nullptr : FindSureHeader(sample, schema, source);
  const Record& header = is_first           ? sample.records[0]
                         : known != nullptr ? *known
                                            : GuessHeader(sample, source);
  source.CheckUtf8({source.bytes.data(), header.end});

  const bool is_data =
      !options.leading_rows && known == nullptr &&
      (header.has_data || (options.as_bigquery && schema == nullptr && !StartsWithHeader(sample)));
  if (has_no_header || (is_data && options.as_bigquery)) {
    layout.names.resize(header.cells.size());
    return layout;
  }
  if (is_data) {
    source.FailAt(header.begin, "",
                  "this looks like data, where a header should name the columns; say which row is "
                  "the header with --header-row=N, or that there is none with --header-row=0");
  }
  layout.names = header.cells;
  layout.header = header.begin;
  layout.data.remove_prefix(header.end - layout.data.data());
  if (!options.as_bigquery) {
    if (schema == nullptr) RejectTotals(source, sample, header, dialect.line_end);
    layout.quotes_everything = std::ranges::all_of(
        std::span(sample.records).subspan(&header - sample.records.data()), &Record::is_all_quoted);
    dialect.skips_spaces = HasSpacedSeparators(header, dialect.separator);
    dialect.unifies_line_ends =
        dialect.line_end == '\r' || std::string_view(header.begin, header.end).ends_with("\r\n");
  }
  return layout;
}

}  // namespace bqemu
