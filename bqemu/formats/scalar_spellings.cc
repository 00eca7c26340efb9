#include "bqemu/formats/scalar_spellings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include <absl/strings/escaping.h>

#include "bqemu/base/text.h"
#include "bqemu/column/builder.h"
#include "bqemu/formats/respelling.h"
#include "bqemu/formats/value_reader.h"
#include "bqemu/functions/json/cursor.h"
#include "bqemu/types/calendar.h"
#include "bqemu/types/interval.h"
#include "bqemu/types/json_string.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/numeric.h"
#include "bqemu/types/time_text.h"

namespace bqemu {
namespace {

using enum TypeKind;
using Token = RawCell::Token;
using Outcome = std::variant<Column, size_t>;

std::string_view Trimmed(std::string_view text) {
  return !text.empty() && (text.front() <= ' ' || text.back() <= ' ') ? TrimAsciiSpace(text) : text;
}

// Neither 007 nor +7, which are codes rather than amounts.
bool StartsLikeAmount(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && (text[0] == '.' || IsDigit(text[0])) &&
         (text[0] != '0' || text.size() == 1 || text[1] == '.');
}

// 12E3: a program would have written 1.2e4 or 12e+03.
bool IsCode(const RawCell& cell) {
  const std::string_view text = cell.text();
  return cell.token == Token::kText && !text.contains('.') &&
         IsDigit(text.empty() ? ' ' : text.back()) && text.find_first_of("eE") != text.npos &&
         text.find_first_of("+-", 1) == text.npos;
}

bool KeepsDigits(std::string_view text, double x) {
  constexpr size_t kAlwaysKept = 15;
  constexpr size_t kEverKept = 17;
  if (!std::isfinite(x)) return AsciiLower(text.back()) > '9' && text != "Nan";
  if (!StartsLikeAmount(text)) return false;
  if (text.size() <= kAlwaysKept && std::isnormal(x)) return true;
  const std::string digits = SignificantDigits(text);
  if (digits.empty() || (digits.size() <= kAlwaysKept && std::isnormal(x))) return true;
  if (digits.size() > kEverKept) return false;
  std::array<char, 32> printed;
  const char* end = std::to_chars(printed.begin(), printed.end(), x, std::chars_format::scientific,
                                  static_cast<int>(digits.size() - 1))
                        .ptr;
  return SignificantDigits({printed.data(), end}) == digits;
}

bool KeepsDigits(std::string_view text, size_t scale) {
  const size_t point = text.find('.');
  return StartsLikeAmount(text) && text.find_first_of("eE") == text.npos &&
         (point == text.npos || text.size() - point - 1 <= scale);
}

std::optional<bool> ParseBoolWord(std::string_view text) {
  constexpr std::array kWords = {"t", "f", "yes", "no", "y", "n", "1", "0"};
  const auto* word =
      std::ranges::find_if(kWords, [&](auto each) { return EqualsIgnoreCase(text, each); });
  return word != kWords.end() ? (word - kWords.begin()) % 2 == 0 : ParseBool(text);
}

// Seconds since 1970, but not eight digits, which are more likely a date.
std::optional<Timestamp> ParseUnixTime(std::string_view text) {
  const std::optional<Numeric> seconds = text.size() == 8 ? std::nullopt : ParseNumeric(text);
  const Int128 micros =
      seconds ? Round(*seconds, 6, Rounding::kHalfEven).value_or(*seconds).scaled / 1000 : 0;
  if (!seconds || micros < kMinMicros || micros > kMaxMicros) return std::nullopt;
  return Timestamp{static_cast<int64_t>(micros)};
}

// Also 20240615, and a midnight.
std::optional<Date> ParseDateLeniently(std::string_view text) {
  const std::optional<int64_t> digits = text.size() == 8 ? ParseInt64(text) : std::nullopt;
  if (digits) return MakeDate(*digits / 10'000, *digits / 100 % 100, *digits % 100);
  const std::optional<Datetime> moment = ParseDatetime(text);
  if (!moment || TimeOf(*moment).micros != 0) return std::nullopt;
  return DateOf(*moment);
}

// {"start": ..., "end": ...} as "[start, end)".
std::string RangeText(std::string_view object) {
  const auto bound = [&](std::string_view name) {
    json::Cursor cursor(object);
    const std::string_view token = cursor.SeekMember(name) ? cursor.ReadValue() : "null";
    return token.starts_with('"') ? token.substr(1, token.size() - 2) : token;
  };
  return absl::StrFormat("[%s, %s)", bound("start"), bound("end"));
}

class SpellingReader {
 public:
  SpellingReader(RawCells cells, const Spelling& spelling, const ReadContext& context)
      : cells_(cells),
        type_(spelling.type),
        style_(spelling.style),
        is_guess_(spelling.is_guess),
        is_lenient_(!spelling.is_guess && !context.options.as_bigquery),
        context_(context) {}

  Outcome Read() {
    switch (type_.kind()) {
      case kBool:
        return ReadEach(is_guess_ ? ParseBool : ParseBoolWord);
      case kInt64:
        return ReadEach([&](std::string_view text) -> std::optional<int64_t> {
          if (is_guess_ && !StartsLikeAmount(text)) return std::nullopt;
          // A data frame makes floats of the whole numbers in a column with NULLs.
          if (!is_guess_ && text.ends_with(".0")) text.remove_suffix(2);
          if (is_lenient_ && text.ends_with(".00")) text.remove_suffix(3);
          return ParseInt64(text);
        });
      case kFloat64:
        return ReadEach([&](std::string_view text) {
          const std::optional<double> x = ParseFloat64(text);
          return x && is_guess_ && !KeepsDigits(text, *x) ? std::nullopt : x;
        });
      case kNumeric:
        return ReadEach([&](std::string_view text) {
          return is_guess_ && !KeepsDigits(text, size_t{kNumericScale}) ? std::nullopt
                                                                        : ParseNumeric(text);
        });
      case kBigNumeric:
        return ReadEach([&](std::string_view text) {
          return is_guess_ && !KeepsDigits(text, size_t{kBigNumericScale}) ? std::nullopt
                                                                           : ParseBigNumeric(text);
        });
      case kDate:
        return ReadEach([&](std::string_view text) {
          const std::optional<Date> date = ParseDate(text);
          return !date && is_lenient_ ? ParseDateLeniently(text) : date;
        });
      case kTime:
        return ReadEach(ParseTime);
      case kDatetime:
        return ReadEach(ParseDatetime);
      case kTimestamp:
        return ReadEach([&](std::string_view text) {
          const std::optional<Timestamp> moment = ParseTimestamp(text, context_.zone);
          return moment || is_guess_ ? moment : ParseUnixTime(text);
        });
      case kInterval:
        return ReadEach([](std::string_view text) { return ParseInterval(text); });
      case kRange:
        return ReadEach([&](std::string_view text) {
          const std::optional<Range> range =
              ParseRange(text.starts_with('{') ? RangeText(text) : std::string(text),
                         type_.element().kind(), context_.zone);
          return range && range->start < range->end ? range : std::nullopt;
        });
      case kJson:
        return ReadJson();
      default:
        return ReadText();
    }
  }

 private:
  // In JSON, "12" is text and 12 is no date.
  bool Admits(Token token) const {
    if (token > Token::kJsonBare) return type_.is(kRange);
    if (!is_guess_ || token == Token::kText) return true;
    return style_ == SpellingStyle::kPlain &&
           (token == Token::kJsonBare) == (type_.is_number() || type_.is(kBool));
  }

  std::optional<std::string_view> Respell(std::string_view text) {
    const bool is_second = style_ == SpellingStyle::kSecond;
    const ReadOptions& options = context_.options;
    if (type_.is(kTime)) return RespellTime(text, scratch_);
    if (!type_.is_number())
      return RespellDatetime(text, {is_second, options.as_bigquery}, scratch_);
    return RespellNumber(
        text,
        {is_second ? ',' : '.', context_.has_semicolons || options.decimal_mark == ',', !is_guess_},
        scratch_);
  }

  template <typename Parse>
  Outcome ReadEach(Parse parse) {
    using Cell = typename std::invoke_result_t<Parse, std::string_view>::value_type;
    Vector<Cell> values(cells_.size());
    Vector<uint8_t> nulls;
    for (size_t row = 0; row < cells_.size(); ++row) {
      const RawCell& cell = cells_[row];
      std::optional<Cell> value;
      if (!cell.is_null()) {
        if (!Admits(cell.token)) return row;
        if (std::is_same_v<Cell, double> && is_guess_ && IsCode(cell)) return row;
        std::optional<std::string_view> text = Trimmed(cell.text());
        if (style_ != SpellingStyle::kPlain && cell.token != Token::kJsonBare)
          text = Respell(*text);
        if (text) value = parse(*text);
      }
      if (!value) {
        // BigQuery takes no word for NULL but the marker that it is given.
        if (!IsBlank(cell) ||
            (context_.options.as_bigquery && !cell.is_null() && !Trimmed(cell.text()).empty()))
          return row;
        nulls.resize(cells_.size(), 0);
        nulls[row] = 1;
      }
      values[row] = value.value_or(Cell());
    }
    return Column::Of(type_, values, nulls.buffer());
  }

  Outcome ReadText() {
    ColumnBuilder builder(type_);
    builder.Reserve(cells_.size());
    for (const RawCell& cell : cells_) {
      if (cell.is_null()) {
        builder.AddNull();
      } else if (cell.token > Token::kJsonBare) {
        return builder.size();
      } else if (type_.is(kString)) {
        builder.AddText(cell.text());
      } else {
        // Base64 may start with a plus, which CSV for spreadsheets guards with an apostrophe.
        const bool is_guarded = is_lenient_ && cell.text().starts_with("'+");
        if (!absl::Base64Unescape(ToAbsl(cell.text().substr(is_guarded ? 1 : 0)), &scratch_))
          return builder.size();
        builder.AddText(scratch_);
      }
    }
    return builder.Finish();
  }

  Outcome ReadJson() {
    ColumnBuilder texts(kString);
    for (const RawCell& cell : cells_) {
      if (IsBlank(cell) && cell.text() != "null") {
        texts.AddNull();
      } else if (cell.token != Token::kJsonString || HoldsJson(cell.text())) {
        texts.AddText(cell.text());
      } else {
        scratch_.clear();
        AppendJsonString(scratch_, cell.text());
        texts.AddText(scratch_);
      }
    }
    const Column written = texts.Finish();
    Column values = ParseJsonTexts(written, true);
    for (size_t row = 0; row < cells_.size(); ++row) {
      if (values.IsNull(row) && !written.IsNull(row)) return row;
    }
    return values;
  }

  bool HoldsJson(std::string_view text) const {
    if (is_guess_ || !context_.options.has_json_in_strings) return false;
    json::Cursor cursor(text);
    return context_.options.as_bigquery || (!cursor.ReadValue().empty() && cursor.Peek() == 0);
  }

  RawCells cells_;
  const Type& type_;
  SpellingStyle style_;
  bool is_guess_;
  bool is_lenient_;
  const ReadContext& context_;
  std::string scratch_;
};

}  // namespace

bool IsBlank(const RawCell& cell) {
  if (cell.token != Token::kText) return cell.is_null();
  const std::string_view text = Trimmed(cell.text());
  return text.empty() || text == "NULL" || text == "null" || text == "\\N";
}

Outcome ReadSpelled(RawCells cells, const Spelling& spelling, const ReadContext& context) {
  return SpellingReader(cells, spelling, context).Read();
}

}  // namespace bqemu
