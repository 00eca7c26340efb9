#include "bqemu/functions/json/writing.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <functional>
#include <ranges>
#include <span>

#include "bqemu/base/limits.h"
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

// Most objects have too few members to repay the buffer that the standard algorithm allocates.
template <typename T, typename Less>
void StableSort(std::span<T> items, Less less) {
  constexpr size_t kFew = 24;
  if (size_t steps = 0; items.size() > kFew) {
    std::ranges::stable_sort(items, [&](const T& a, const T& b) {
      Pace(++steps);
      return less(a, b);
    });
    return;
  }
  for (size_t i = 1; i < items.size(); ++i) {
    for (size_t at = i; at > 0 && less(items[at], items[at - 1]); --at)
      std::swap(items[at], items[at - 1]);
  }
}

constexpr size_t kTokenBlock = 32;

// Nothing grows more than a short number can: 1e14 has 17 characters in canonical form.
constexpr size_t kMostGrowth = 5;

// Both sides have room for a whole block.
char* CopyToken(std::string_view token, char* out) {
  std::memcpy(out, token.begin(), kTokenBlock);
  if (token.size() > kTokenBlock) token.copy(out, token.size());
  return out + token.size();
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

char* MemberSorter::Close(size_t mark, char* begin, char* end) {
  const std::span<Member> members = std::span(members_).subspan(mark);
  if (members.empty()) return end;
  const char* text = begin;
  const auto less = [&text](const Member& a, const Member& b) {
    if (a.initial != b.initial && a.initial != 0 && b.initial != 0) return a.initial < b.initial;
    return KeyLess({text + a.offset, a.key_size}, {text + b.offset, b.key_size});
  };
  if (std::ranges::adjacent_find(members, std::not_fn(less)) != members.end()) {
    size_t next = end - begin;
    if (unsorted_.size() < next) unsorted_.resize(next);
    text = static_cast<char*>(std::memcpy(unsorted_.data(), begin, next));
    for (Member& member : std::views::reverse(members))
      member.size = std::exchange(next, member.offset) - member.offset;
    StableSort(members, less);
    end = begin + 1;
    for (size_t i = 0; i < members.size(); ++i) {
      if (i == 0 || less(members[i - 1], members[i]))
        end = std::copy_n(text + members[i].offset, members[i].size, end);
    }
  }
  members_.resize(mark);
  return end - 1;
}

RowResult<Json> Canonicalizer::Parse(Call& call, std::string_view text, WideNumbers wide) {
  in_.clear();
  out_.clear();
  text.copy(in_.Extend(text.size() + kTokenBlock), text.size());
  wide_ = wide;
  plain_ = IsPlain(text);
  Cursor cursor({in_.data(), text.size()});
  const char* end = CopyValue(cursor, out_.Extend(kMostGrowth * text.size() + kTokenBlock));
  if (end != nullptr && cursor.Peek() == 0 && cursor.at_end())
    return Json(std::string_view(out_.data(), end));
  members_ = {};
  if (cursor.too_deep()) return FailTooDeep(call);
  if (const std::string_view number = std::exchange(bad_number_, {}); !number.empty()) {
    return call.Fail("Invalid input: Input number: %s %s", number,
                     std::isfinite(*ParseFloat64(number))
                         ? "cannot round-trip through string representation"
                         : "overflows FLOAT64");
  }
  return call.Fail("Invalid input: syntax error while parsing JSON - unexpected %s at byte %d",
                   cursor.at_end() ? "end of input" : "text", cursor.position() - in_.data() + 1);
}

char* Canonicalizer::CopyValue(Cursor& cursor, char* out) {
  const char first = cursor.Peek();
  if (first == '"') return CopyString(cursor.ReadString(), out);
  if (first == '{' || first == '[') {
    Cursor inner = cursor;
    out = CopyContainer(inner, out);
    cursor = inner;
    return out;
  }
  const std::string_view token = cursor.ReadValue();
  if (token.empty()) return nullptr;
  return first > '9' || IsPlainlyCanonical(token) ? CopyToken(token, out)
                                                  : RewriteNumber(token, out);
}

// Works on a copy of the cursor, which the compiler can keep in registers.
[[gnu::flatten]] char* Canonicalizer::CopyContainer(Cursor& outer, char* out) {
  Cursor cursor = outer;
  char* const begin = out;
  const bool is_object = cursor.Peek() == '{';
  const size_t mark = members_.Open();
  *out++ = is_object ? '{' : '[';
  const bool complete = cursor.ForEachItem([&](std::string_view key) {
    if (is_object) {
      char* const key_end = CopyString(key, out);
      if (key_end == nullptr) return false;
      members_.Add(out - begin, {out, key_end});
      out = key_end;
      *out++ = ':';
    }
    out = CopyValue(cursor, out);
    if (out == nullptr) return false;
    *out++ = ',';
    return true;
  });
  outer = cursor;
  if (!complete) return nullptr;
  out = is_object ? members_.Close(mark, begin, out) : std::max(out - 1, begin + 1);
  *out++ = is_object ? '}' : ']';
  return out;
}

char* Canonicalizer::CopyString(std::string_view token, char* out) {
  if (token.empty()) return nullptr;
  return plain_ ? CopyToken(token, out) : RewriteString(token, out);
}

char* Canonicalizer::RewriteString(std::string_view token, char* out) {
  if (IsPlain(token)) return CopyToken(token, out);
  const std::optional<std::string_view> text = Unquote(token, unquoted_);
  if (!text || std::ranges::any_of(token, IsControl)) return nullptr;
  rewritten_.clear();
  AppendJsonString(rewritten_, *text);
  return std::ranges::copy(rewritten_, out).out;
}

char* Canonicalizer::RewriteNumber(std::string_view token, char* out) {
  rewritten_.clear();
  if (AppendNumber(rewritten_, token, wide_)) return std::ranges::copy(rewritten_, out).out;
  bad_number_ = token;
  return nullptr;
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
  size_t lines = 0;
  const auto break_line = [&] {
    Pace(++lines);
    out.append(1, '\n').append(2 * depth, ' ');
  };
  Cursor cursor(text);
  for (char c = cursor.Peek(); c != 0 && out.size() <= kMaxValueBytes; c = cursor.Peek()) {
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
