#include "bqemu/functions/json/writing.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "bqemu/base/text.h"
#include "bqemu/types/json_string.h"
#include "bqemu/types/number_text.h"

namespace bqemu::json {
namespace {

std::string SignificantDigits(std::string_view number) {
  std::string digits;
  for (const char c : number.substr(0, number.find_first_of("eE"))) {
    if (IsDigit(c) && (c != '0' || !digits.empty())) digits += c;
  }
  digits.resize(digits.find_last_not_of('0') + 1);
  return digits;
}

template <typename Integer>
bool Holds(std::string_view token) {
  Integer x = 0;
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), x);
  return error == std::errc() && end == token.data() + token.size();
}

// Any 15 digits survive a trip through FLOAT64, so most numbers need not make one.
bool IsPlainlyCanonical(std::string_view token) {
  if (token.size() > 15) return Holds<int64_t>(token) || Holds<uint64_t>(token);
  bool has_point = false;
  for (const char c : token) {
    if (c > '9') return false;
    has_point |= c == '.';
  }
  if (!has_point) return token != "-0";
  return token.back() != '0' && !token.substr(token[0] == '-' ? 1 : 0).starts_with("0.0000");
}

}  // namespace

absl::StatusOr<WideNumberMode> WideNumberMode::Prepare(String name) {
  if (name == "exact") return WideNumberMode{WideNumbers::kReject};
  if (name == "round") return WideNumberMode{WideNumbers::kRound};
  return absl::InvalidArgumentError("Invalid `wide_number_mode` specified: " + std::string(name));
}

void AppendDouble(std::string& out, double x) {
  const bool fixed = x == 0 || (std::abs(x) >= 1e-4 && std::abs(x) < 1e15);
  std::array<char, 32> text{};
  const auto format = fixed ? std::chars_format::fixed : std::chars_format::scientific;
  out.append(text.data(), std::to_chars(text.begin(), text.end(), x, format).ptr - text.data());
  if (fixed && x == std::trunc(x)) out += ".0";
}

bool AppendNumber(std::string& out, std::string_view token, WideNumbers wide) {
  if (IsPlainlyCanonical(token)) {
    out += token;
    return true;
  }
  const double x = *ParseFloat64(token);
  if (!std::isfinite(x)) return false;
  const size_t start = out.size();
  token == "-0" ? void(out += '0') : AppendDouble(out, x);
  if (wide == WideNumbers::kRound ||
      SignificantDigits(token) == SignificantDigits(std::string_view(out).substr(start))) {
    return true;
  }
  out.resize(start);
  return false;
}

ObjectWriter::Object ObjectWriter::Open(std::string& out) const {
  out += '{';
  return {out.size(), starts_.size()};
}

void ObjectWriter::AddMember(std::string& out, Object object) {
  if (out.size() > object.start) out += ',';
  starts_.push_back(out.size());
}

void ObjectWriter::Close(std::string& out, Object object) {
  if (starts_.size() - object.first_member > 1) {
    unsorted_.assign(out, object.start);
    starts_.push_back(out.size() + 1);
    sorted_.clear();
    for (size_t i = object.first_member; i + 1 < starts_.size(); ++i) {
      const std::string_view member(&unsorted_[starts_[i] - object.start],
                                    starts_[i + 1] - starts_[i] - 1);
      sorted_.emplace_back(Cursor(member).ReadString(), member);
    }
    std::ranges::sort(sorted_, [](const auto& a, const auto& b) {
      return a.first == b.first ? a.first.data() < b.first.data() : KeyLess(a.first, b.first);
    });
    out.resize(object.start);
    for (size_t i = 0; i < sorted_.size(); ++i) {
      if (i > 0 && sorted_[i].first == sorted_[i - 1].first) continue;
      if (i > 0) out += ',';
      out += sorted_[i].second;
    }
  }
  starts_.resize(object.first_member);
  out += '}';
}

RowResult<Json> Canonicalizer::Parse(Call& call, std::string_view text, WideNumbers wide) {
  out_.clear();
  wide_ = wide;
  Cursor cursor(text);
  if (CopyValue(cursor) && cursor.Peek() == 0 && cursor.at_end()) return Json(out_);
  objects_ = {};
  if (cursor.too_deep()) return FailTooDeep(call);
  if (const std::string_view number = std::exchange(bad_number_, {}); !number.empty()) {
    return call.Fail("Invalid input: Input number: %s %s", number,
                     std::isfinite(*ParseFloat64(number))
                         ? "cannot round-trip through string representation"
                         : "overflows FLOAT64");
  }
  return call.Fail("Invalid input: syntax error while parsing JSON - unexpected %s at byte %d",
                   cursor.at_end() ? "end of input" : "text", cursor.position() - text.data() + 1);
}

bool Canonicalizer::CopyValue(Cursor& cursor) {
  const char first = cursor.Peek();
  if (first == '{') {
    const ObjectWriter::Object object = objects_.Open(out_);
    const bool complete = cursor.ForEachItem([&](std::string_view key) {
      objects_.AddMember(out_, object);
      if (!CopyString(key)) return false;
      out_ += ':';
      return CopyValue(cursor);
    });
    if (complete) objects_.Close(out_, object);
    return complete;
  }
  if (first == '[') {
    out_ += '[';
    const bool complete = cursor.ForEachItem([&](std::string_view /*key*/) {
      if (out_.back() != '[') out_ += ',';
      return CopyValue(cursor);
    });
    out_ += ']';
    return complete;
  }
  const std::string_view token = cursor.ReadValue();
  if (token.empty()) return false;
  if (first == '"') return CopyString(token);
  if (first > '9') {
    out_ += token;
  } else if (!AppendNumber(out_, token, wide_)) {
    bad_number_ = token;
  }
  return bad_number_.empty();
}

bool Canonicalizer::CopyString(std::string_view token) {
  bool has_escape = false;
  for (const char c : token) {
    if (static_cast<unsigned char>(c) < ' ') return false;
    has_escape |= c == '\\';
  }
  if (!has_escape) {
    out_ += token;
    return true;
  }
  const std::optional<std::string_view> text = Unquote(token, buffer_);
  if (text) AppendJsonString(out_, *text);
  return text.has_value();
}

RowResult<Json> CheckDepth(Call& call, std::string_view text) {
  if (text.size() > 2 * kMaxDepth && Cursor(text).ReadValue().empty()) return FailTooDeep(call);
  return Json(text);
}

RowFailure FailTooDeep(Call& call) {
  return call.Fail("JSON is nested too deeply: the maximum nesting depth is %d", kMaxDepth);
}

void AppendLaidOut(std::string& out, std::string_view text, Layout layout) {
  const bool indented = layout == Layout::kIndented;
  size_t depth = 0;
  const auto break_line = [&] {
    if (indented) out.append(1, '\n').append(2 * depth, ' ');
  };
  std::string buffer;
  Cursor cursor(text);
  for (char c = cursor.Peek(); c != 0; c = cursor.Peek()) {
    if (c == '"') {
      const std::string_view token = cursor.ReadString();
      const std::optional<std::string_view> unquoted = Unquote(token, buffer);
      unquoted ? AppendJsonString(out, *unquoted) : void(out += token);
      continue;
    }
    cursor.Take(c);
    if (c == '}' || c == ']') {
      --depth;
      if (out.back() != '{' && out.back() != '[') break_line();
    }
    out += c;
    if (c == '{' || c == '[') {
      ++depth;
      if (cursor.Peek() != '}' && cursor.Peek() != ']') break_line();
    }
    if (c == ',') break_line();
    if (c == ':' && indented) out += ' ';
  }
}

}  // namespace bqemu::json
