#include "bqemu/formats/scalar_reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "bqemu/functions/cast.h"

namespace bqemu {
namespace {

using enum TypeKind;
using enum SpellingStyle;

constexpr size_t kStyles = 4;

// With more distinct values than this, a column holds amounts.
constexpr size_t kMostLabels = 1000;

constexpr auto kGuesses = std::to_array<std::pair<TypeKind, SpellingStyle>>(
    {{kBool, kPlain},       {kInt64, kPlain},      {kFloat64, kPlain},     {kNumeric, kPlain},
     {kBigNumeric, kPlain}, {kInt64, kEither},     {kFloat64, kEither},    {kInt64, kFirst},
     {kInt64, kSecond},     {kFloat64, kFirst},    {kFloat64, kSecond},    {kNumeric, kFirst},
     {kNumeric, kSecond},   {kBigNumeric, kFirst}, {kBigNumeric, kSecond}, {kDate, kPlain},
     {kTime, kPlain},       {kTimestamp, kPlain},  {kDate, kEither},       {kDate, kFirst},
     {kDate, kSecond},      {kTimestamp, kEither}, {kTimestamp, kFirst},   {kTimestamp, kSecond},
     {kString, kPlain}});

constexpr size_t kGuessOfString = kGuesses.size() - 1;

bool IsAllowed(const Spelling& spelling, RawCells cells, const ReadContext& context) {
  const ReadOptions& options = context.options;
  const SpellingStyle style = spelling.style;
  if (spelling.type.is_number()) {
    if (options.as_bigquery) return style == kPlain;
    const bool is_csv = std::ranges::any_of(
        cells, [](const RawCell& cell) { return cell.token == RawCell::Token::kText; });
    if (options.decimal_mark == '.') return style == kPlain || style == kFirst;
    if (options.decimal_mark) return style == kSecond || (style == kPlain && !is_csv);
    return style != kPlain || spelling.type.is(kInt64) || !context.has_semicolons;
  }
  const TypeKind kind = spelling.type.kind();
  if (style == kPlain || kind < kDate || kind > kTimestamp) return style == kPlain;
  return !options.day_first || style == (*options.day_first ? kSecond : kFirst);
}

std::string DescribeMisfit(const RawCell& cell, const Type& type) {
  const char* advice = type.is(kDate)        ? "; write it as YYYY-MM-DD"
                       : type.is(kTime)      ? "; write it as HH:MM:SS[.ffffff]"
                       : type.is(kDatetime)  ? "; write it as YYYY-MM-DD HH:MM:SS[.ffffff]"
                       : type.is(kTimestamp) ? "; write it as YYYY-MM-DD HH:MM:SS[.ffffff][zone]"
                       : type.is(kBytes)     ? "; write it in base64"
                                             : "";
  return absl::StrFormat("%s is not a valid %s%s", QuoteForMessage(cell.text()), type.ToString(),
                         advice);
}

}  // namespace

Spelling ScalarReader::SpellingAt(size_t index) const {
  if (declared_) return {declared_->WithoutParameters(), static_cast<SpellingStyle>(index)};
  return {kGuesses[index].first, kGuesses[index].second, true};
}

std::variant<Column, size_t> ScalarReader::TryRead(RawCells cells, Spelling spelling,
                                                   const ReadContext& context) {
  if (spelling.style != kEither) return ReadSpelled(cells, spelling, context);
  spelling.style = kFirst;
  auto first = ReadSpelled(cells, spelling, context);
  if (first.index() != 0) return first;
  spelling.style = kSecond;
  auto second = ReadSpelled(cells, spelling, context);
  for (size_t row = 0; second.index() == 0 && !doubt_ && row < cells.size(); ++row) {
    if (std::get<Column>(first).GetValue(row) != std::get<Column>(second).GetValue(row))
      doubt_ = {&context.source, cells[row].origin, std::string(cells[row].text())};
  }
  return second;
}

bool ScalarReader::Clashes(double number, size_t final_zeros) {
  return final_zeros_.try_emplace(number, final_zeros).first->second != final_zeros;
}

// Versions 1.1 and 1.10 would become one number.
bool ScalarReader::LooksLikeLabels(const Column& numbers, RawCells cells) {
  bool clashes = false;
  for (size_t row = 0; row < cells.size() && final_zeros_.size() <= kMostLabels; ++row) {
    if (numbers.IsNull(row) || cells[row].token != RawCell::Token::kText) continue;
    const std::string_view text = cells[row].text();
    const double number = numbers.Get<double>(row);
    const size_t last = text.find_last_not_of(' ');
    const size_t zeros = last - text.find_last_not_of('0', last);
    const bool has_exponent = std::ranges::any_of(text, [](char c) { return c > '9'; });
    if (number > std::floor(number) && !has_exponent) clashes |= Clashes(number, zeros);
  }
  return clashes && final_zeros_.size() <= kMostLabels;
}

Column ScalarReader::Read(RawCells cells, std::string_view column, const ReadContext& context) {
  size_t furthest = 0;
  for (; index_ < (declared_ ? kStyles : kGuesses.size());
       ++index_, doubt_.reset(), final_zeros_.clear()) {
    const Spelling spelling = SpellingAt(index_);
    if (!IsAllowed(spelling, cells, context)) continue;
    const std::variant<Column, size_t> outcome = TryRead(cells, spelling, context);
    const auto* values = std::get_if<Column>(&outcome);
    if (values == nullptr) {
      furthest = std::max(furthest, std::get<size_t>(outcome));
    } else if (spelling.is_guess && spelling.type.is(kFloat64) && !context.options.as_bigquery &&
               !context.options.decimal_mark && LooksLikeLabels(*values, cells)) {
      index_ = kGuessOfString - 1;  // The loop moves on to it.
    } else {
      return EnforceParameters(*values, cells, column, context);
    }
  }
  context.source.FailAt(cells[furthest].origin, column,
                        DescribeMisfit(cells[furthest], declared_.value_or(kString)));
}

Column ScalarReader::EnforceParameters(const Column& values, RawCells cells,
                                       std::string_view column, const ReadContext& context) const {
  if (!declared_ || !declared_->HasParameters()) return values;
  const Column fitted = CastColumn(values, *declared_, {}, true);
  for (size_t row = 0; row < cells.size(); ++row) {
    if (fitted.IsNull(row) && !values.IsNull(row)) {
      context.source.FailAt(
          cells[row].origin, column,
          QuoteForMessage(cells[row].text()) + " does not fit in " + declared_->ToString());
    }
  }
  return fitted.Flattened().WithType(values.type());
}

void ScalarReader::Merge(const ScalarReader& later) {
  if (later.index_ < index_) return;
  if (later.index_ > index_) {
    index_ = later.index_;
    doubt_.reset();
    final_zeros_.clear();
  }
  if (!doubt_) doubt_ = later.doubt_;
  if (final_zeros_.size() > kMostLabels) return;
  bool clashes = false;
  for (const auto& [number, zeros] : later.final_zeros_) clashes |= Clashes(number, zeros);
  if (clashes && final_zeros_.size() <= kMostLabels) {
    *this = {};
    index_ = kGuessOfString;
  }
}

void ScalarReader::RejectAmbiguity(std::string_view column) const {
  if (!doubt_) return;
  doubt_->source->FailAt(
      doubt_->origin, column,
      QuoteForMessage(doubt_->text) +
          (type().is_number()
               ? " is ambiguous: the mark may be a decimal one or separate thousands; say which is "
                 "decimal with --decimal-mark=point or --decimal-mark=comma"
               : " is ambiguous: the day or the month may come first; write it as YYYY-MM-DD, or "
                 "give --date-order=dmy or --date-order=mdy"));
}

}  // namespace bqemu
