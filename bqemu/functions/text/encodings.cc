#include <array>

#include <absl/strings/escaping.h>
#include <unicode/unistr.h>

#include "bqemu/base/literal_text.h"
#include "bqemu/functions/lift.h"
#include "bqemu/functions/text/families.h"
#include "bqemu/functions/text/units.h"

// Converts between BYTES and STRING.

namespace bqemu {
namespace {

// A digit holds `kBits` bits: base 2, 8, 16 or 32.
template <int kBits>
constexpr std::string_view kDigits =
    kBits == 5 ? "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
               : std::string_view("0123456789abcdef").substr(0, 1 << kBits);

// Without a table, the loop vectorizes.
void WriteHexadecimal(char* __restrict out, std::string_view bytes) {
  const auto digit = [](uint8_t x) { return static_cast<char>(x + (x < 10 ? '0' : 'a' - 10)); };
  for (const char byte : bytes) {
    *out++ = digit(static_cast<uint8_t>(byte) >> 4);
    *out++ = digit(byte & 0xF);
  }
}

template <int kBits>
RowResult<String> ToDigits(Call& call, Bytes bytes) {
  std::string& out = call.scratch();
  const size_t digits = (8 * bytes.size() + kBits - 1) / kBits;
  out.resize(kBits == 5 ? (digits + 7) / 8 * 8 : digits, '=');
  char* next = out.data();
  if constexpr (kBits == 4) {
    InStretches(bytes.size(), [&](size_t begin, size_t end) {
      WriteHexadecimal(next + 2 * begin, bytes.substr(begin, end - begin));
    });
    return String(out);
  }
  uint32_t bits = 0;
  int held = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    Pace(i);
    bits = bits << 8 | static_cast<uint8_t>(bytes[i]);
    for (held += 8; held >= kBits; held -= kBits)
      *next++ = kDigits<kBits>[(bits >> (held - kBits)) % (1 << kBits)];
    if (8 % kBits == 0) held = 0;  // Says what is so already, and lets the loop unroll.
  }
  if (held > 0) *next = kDigits<kBits>[(bits << (kBits - held)) % (1 << kBits)];
  return String(out);
}

template <int kBits>
RowResult<Bytes> FromDigits(Call& call, String text) {
  static constexpr auto kValues = [] {
    std::array<uint8_t, 256> values{};
    values.fill(UINT8_MAX);
    uint8_t value = 0;
    for (const char digit : kDigits<kBits>)
      values[AsciiLower(digit)] = values[AsciiUpper(digit)] = value++;
    return values;
  }();
  std::string_view digits = text;
  if (kBits == 5 && text.size() % 8 == 0) digits = text.substr(0, text.find_last_not_of('=') + 1);
  // Binary and hexadecimal may leave out leading zeros; the others end in spare bits instead.
  int held = 8 % kBits == 0 ? -digits.size() * kBits % 8 : 0;
  uint32_t bits = 0;
  std::string& out = call.scratch();
  for (size_t i = 0; i < digits.size(); ++i) {
    Pace(i);
    const uint8_t value = kValues[static_cast<uint8_t>(digits[i])];
    if (value == UINT8_MAX) {
      return call.Fail("Failed to decode invalid %s string due to character %s at offset %d",
                       kBits == 4 ? "hexadecimal" : absl::StrFormat("base%d", 1 << kBits),
                       StringLiteral(FirstUnits<String>(digits.substr(i), 1)), i);
    }
    bits = bits << kBits | value;
    held += kBits;
    if (held < 8) continue;
    held -= 8;
    out += static_cast<char>(bits >> held);
  }
  if (held >= kBits) return call.Fail("Failed to decode invalid base%d string", 1 << kBits);
  return Bytes(out);
}

RowResult<String> ToBase64(Call& call, Bytes bytes) {
  std::string& out = call.scratch();
  absl::Base64Escape(ToAbsl(bytes), &out);
  return String(out);
}

RowResult<String> ToMimeBase64(Call& call, Bytes bytes) {
  constexpr size_t kBytesPerLine = 57;  // 76 characters.
  std::string& out = call.scratch();
  for (size_t offset = 0; offset < bytes.size(); offset += kBytesPerLine) {
    PaceOver(offset, offset + kBytesPerLine);
    if (offset > 0) out += '\n';
    out += absl::Base64Escape(ToAbsl(bytes.substr(offset, kBytesPerLine)));
  }
  return String(out);
}

RowResult<Bytes> FromBase64(Call& call, String text) {
  std::string& out = call.scratch();
  // Abseil would take a full stop for padding.
  if (text.find('.') == kNotFound && absl::Base64Unescape(ToAbsl(text), &out)) return Bytes(out);
  return call.Fail("Failed to decode invalid base64 string");
}

template <typename To, typename From>
RowResult<To> AsAscii(Call& call, From text) {
  if (IsAscii(text)) return To(text);
  return call.Fail("Failed to convert a value that is not valid ASCII");
}

RowResult<String> DecodeUtf8(Call& call, Bytes bytes) {
  if (IsValidUtf8(bytes)) return String(bytes);
  return call.Fail("Invalid cast of bytes to UTF8 string");
}

RowResult<Bytes> EncodeUtf8(Call& /*call*/, String text) { return Bytes(text); }

String DecodeUtf8Safely(Call& call, Bytes bytes) {
  if (IsValidUtf8(bytes)) return String(bytes);
  return String(icu::UnicodeString::fromUTF8(icu::StringPiece(bytes.data(), bytes.size()))
                    .toUTF8String(call.scratch()));
}

// The FORMAT of a CAST.
struct Encoding {
  static absl::StatusOr<Encoding> Prepare(String name) {
    static constexpr auto kEncodings = std::to_array<Encoding>({
        {"HEX", ToDigits<4>, FromDigits<4>},
        {"BASE2", ToDigits<1>, FromDigits<1>},
        {"BASE8", ToDigits<3>, FromDigits<3>},
        {"BASE16", ToDigits<4>, FromDigits<4>},
        {"BASE32", ToDigits<5>, FromDigits<5>},
        {"BASE64", ToBase64, FromBase64},
        {"BASE64M", ToMimeBase64, FromBase64},
        {"ASCII", AsAscii<String, Bytes>, AsAscii<Bytes, String>},
        {"UTF-8", DecodeUtf8, EncodeUtf8},
        {"UTF8", DecodeUtf8, EncodeUtf8},
    });
    for (const Encoding& encoding : kEncodings) {
      if (EqualsIgnoreCase(name, encoding.name)) return encoding;
    }
    return absl::InvalidArgumentError("Invalid format '" + std::string(name) + "'");
  }

  std::string_view name;
  RowResult<String> (*to_string)(Call&, Bytes);
  RowResult<Bytes> (*to_bytes)(Call&, String);
};

RowResult<String> CastToString(Call& call, Bytes bytes, Prepared<Encoding> encoding) {
  return encoding->to_string(call, bytes);
}

RowResult<Bytes> CastToBytes(Call& call, String text, Prepared<Encoding> encoding) {
  return encoding->to_bytes(call, text);
}

}  // namespace

void RegisterEncodingFunctions(FunctionRegistry& registry) {
  registry.AddScalar("TO_HEX", {Lift<ToDigits<4>>().NeverFails()});
  registry.AddScalar("FROM_HEX", {Lift<FromDigits<4>>()});
  registry.AddScalar("TO_BASE32", {Lift<ToDigits<5>>().NeverFails()});
  registry.AddScalar("FROM_BASE32", {Lift<FromDigits<5>>()});
  registry.AddScalar("TO_BASE64", {Lift<ToBase64>().NeverFails()});
  registry.AddScalar("FROM_BASE64", {Lift<FromBase64>()});
  registry.AddScalar("SAFE_CONVERT_BYTES_TO_STRING", {Lift<DecodeUtf8Safely>()});
  registry.AddScalar("$CAST_TO_STRING", {Lift<CastToString>()});
  registry.AddScalar("$CAST_TO_BYTES", {Lift<CastToBytes>()});
}

}  // namespace bqemu
