#include "bqemu/functions/json/writing.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <span>

#include "bqemu/base/text.h"
#include "bqemu/types/json_string.h"
#include "bqemu/types/number_text.h"

namespace bqemu::json {
namespace {

bool IsControl(char c) { return static_cast<unsigned char>(c) < ' '; }

// Whether text has no escape and no control character. With no early exit, the loop vectorizes.
bool IsPlain(std::string_view text) {
  uint8_t special = 0;
  for (const char c : text) special |= static_cast<uint8_t>(IsControl(c) || c == '\\');
  return special == 0;
}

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
  return {out.size(), members_.size()};
}

void ObjectWriter::AddKey(std::string& out, Object object, std::string_view key) {
  if (out.size() > object.start) out += ',';
  members_.push_back({out.size() - object.start, key.size()});
  out += key;
  out += ':';
}

void ObjectWriter::Close(std::string& out, Object object) {
  const std::span<Member> members = std::span(members_).subspan(object.first_member);
  const char* text = out.data() + object.start;
  const auto less = [&](const Member& a, const Member& b) {
    return KeyLess({text + a.offset, a.key_size}, {text + b.offset, b.key_size});
  };
  if (std::ranges::adjacent_find(members, std::not_fn(less)) != members.end()) {
    unsorted_.assign(out, object.start) += ',';
    text = unsorted_.data();
    for (size_t i = 0; i < members.size(); ++i)
      members[i].end = i + 1 < members.size() ? members[i + 1].offset : unsorted_.size();
    std::ranges::sort(members, [&](const Member& a, const Member& b) {
      return a.offset < b.offset ? !less(b, a) : less(a, b);
    });
    out += ',';  // Each member is copied with the comma after it.
    char* end = out.data() + object.start;
    for (size_t i = 0; i < members.size(); ++i) {
      if (i == 0 || less(members[i - 1], members[i]))
        end = std::copy(text + members[i].offset, text + members[i].end, end);
    }
    out.resize(end - 1 - out.data());
  }
  members_.resize(object.first_member);
  out += '}';
}

RowResult<Json> Canonicalizer::Parse(Call& call, std::string_view text, WideNumbers wide) {
  out_.clear();
  wide_ = wide;
  plain_ = IsPlain(text);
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
      const std::string_view canonical = CanonicalString(key);
      if (canonical.empty()) return false;
      objects_.AddKey(out_, object, canonical);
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
  std::string_view token = cursor.ReadValue();
  if (first == '"' && !token.empty()) token = CanonicalString(token);
  if (token.empty()) return false;
  if (first == '"' || first > '9') {
    out_ += token;
  } else if (!AppendNumber(out_, token, wide_)) {
    bad_number_ = token;
  }
  return bad_number_.empty();
}

std::string_view Canonicalizer::CanonicalString(std::string_view token) {
  if (plain_ || IsPlain(token)) return token;
  const std::optional<std::string_view> text = Unquote(token, unquoted_);
  if (!text || std::ranges::any_of(token, IsControl)) return {};
  quoted_.clear();
  AppendJsonString(quoted_, *text);
  return quoted_;
}

RowResult<Json> CheckDepth(Call& call, std::string_view text) {
  if (text.size() > 2 * kMaxDepth && Cursor(text).ReadValue().empty()) return FailTooDeep(call);
  return Json(text);
}

RowFailure FailTooDeep(Call& call) {
  return call.Fail("JSON is nested too deeply: the maximum nesting depth is %d", kMaxDepth);
}

void AppendCompact(std::string& out, std::string_view text) {
  const char* copied = text.data();
  const char* end = copied + text.size();
  const auto copy_up_to = [&](const char* next) { out.append(copied, next - copied); };
  for (const char* next = copied; next != end;) {
    if (*next > ' ' && *next != '"') {
      ++next;
    } else if (*next != '"') {
      copy_up_to(next);
      copied = ++next;
    } else if (const char* stop = FindQuoteOrBackslash(next + 1, end); *stop == '"') {
      next = stop + 1;
    } else {
      copy_up_to(next);
      const std::string_view token = Cursor({next, end}).ReadString();
      std::string buffer;
      const std::optional<std::string_view> unquoted = Unquote(token, buffer);
      unquoted ? AppendJsonString(out, *unquoted) : void(out += token);
      copied = next += token.size();
    }
  }
  copy_up_to(end);
}

void AppendIndented(std::string& out, std::string_view text) {
  size_t depth = 0;
  const auto break_line = [&] { out.append(1, '\n').append(2 * depth, ' '); };
  Cursor cursor(text);
  for (char c = cursor.Peek(); c != 0; c = cursor.Peek()) {
    if (c == '"') {
      out += cursor.ReadString();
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
    if (c == ':') out += ' ';
  }
}

}  // namespace bqemu::json
