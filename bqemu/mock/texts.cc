#include "bqemu/mock/texts.h"

#include <vector>

#include <absl/strings/str_split.h>

#include "bqemu/base/literal_text.h"
#include "bqemu/base/text.h"
#include "bqemu/mock/scales.h"

namespace bqemu::mock {
namespace {

constexpr std::string_view kWords =
    "amber,basin,cedar,delta,ember,field,grove,harbor,island,juniper,kettle,lantern,meadow,north,"
    "orchard,pebble,quartz,river,summit,timber,upland,valley,willow,yarrow";
constexpr std::string_view kPhrases =
    "as agreed,call first,second try,looks fine,needs a check,sent by post,on hold,gift wrap,"
    "same as last time,to be confirmed,ask for Ada,arrived late,works well,see the invoice";
constexpr std::string_view kGivenNames =
    "Ada,Ben,Chen,Dara,Elif,Femi,Grace,Hugo,Ines,Jun,Kofi,Lena,Mateo,Nora,Omar,Priya";
constexpr std::string_view kFamilyNames =
    "Adams,Berg,Costa,Diaz,Evans,Fischer,Garcia,Haddad,Ito,Jones,Kim,Lopez,Moreau,Novak,Okafor,"
    "Patel";

std::string OneOf(std::string_view list, Draws& draws) {
  const std::vector<std::string> items = absl::StrSplit(ToAbsl(list), ',');
  return "[" + Join(items, ", ", StringLiteral) + "][OFFSET(" + draws.Below(std::ssize(items)) +
         ")]";
}

std::string Digits(int64_t least, int64_t most, Draws& draws) {
  return "CAST(" + draws.Between(least, most) + " AS STRING)";
}

std::string Concat(const std::vector<std::string>& parts) {
  return "CONCAT(" + Join(parts, ", ") + ")";
}

std::string UuidOf(const std::string& number) {
  return "REGEXP_REPLACE(TO_HEX(MD5(CAST(" + number +
         R"( AS STRING))), r'(.{8})(.{4}).(.{3}).(.{3})', r'\1-\2-4\3-a\4-'))";
}

std::string PersonalText(const std::string& name, Draws& draws) {
  const auto is = [&](std::initializer_list<std::string_view> words) {
    return Mentions(name, words);
  };
  if (is({"email", "mail"}))
    return Concat(
        {"LOWER(" + OneOf(kGivenNames, draws) + ")", Digits(1, 9999, draws), "'@example.com'"});
  if (is({"firstname", "given"}) || (is({"first"}) && is({"name"})))
    return OneOf(kGivenNames, draws);
  if (is({"lastname", "surname", "family"}) || (is({"last"}) && is({"name"})))
    return OneOf(kFamilyNames, draws);
  if (is({"username", "login"})) return Concat({OneOf(kWords, draws), Digits(1, 999, draws)});
  if (is({"name", "fullname", "author"}) &&
      !is({"product", "item", "event", "file", "country", "city"}))
    return Concat({OneOf(kGivenNames, draws), "' '", OneOf(kFamilyNames, draws)});
  if (is({"phone", "mobile", "tel"}))
    return Concat({Digits(201, 989, draws), "'-555-0'", Digits(100, 199, draws)});
  if (is({"ip"})) return Concat({"'192.0.2.'", Digits(1, 254, draws)});
  if (is({"address", "street"}))
    return Concat(
        {Digits(1, 999, draws), "' '", "INITCAP(" + OneOf(kWords, draws) + ")", "' Street'"});
  if (is({"zip", "postal", "postcode"})) return Digits(10'000, 99'999, draws);
  return "";
}

}  // namespace

bool IsPersonal(const std::string& name) {
  Draws unused(0, "");
  return !PersonalText(name, unused).empty();
}

std::string PlausibleText(const std::string& name, Draws& draws) {
  const auto is = [&](std::initializer_list<std::string_view> words) {
    return Mentions(name, words);
  };
  if (is({"uuid", "guid"})) return UuidOf(draws.Below(int64_t{1} << 40));
  if (is({"id", "key", "sku"})) return NumberedText(name, draws.Between(1, 99'999));
  if (std::string text = PersonalText(name, draws); !text.empty()) return text;
  if (is({"country"})) return OneOf("US,GB,DE,FR,BR,IN,JP,CA,AU,NG", draws);
  if (is({"city", "town"}))
    return OneOf("Austin,Berlin,Cairo,Dublin,Lagos,Lima,Mumbai,Osaka,Paris,Toronto", draws);
  if (is({"currency"})) return OneOf("USD,EUR,GBP,JPY,CAD", draws);
  if (is({"language", "lang", "locale"})) return OneOf("en,de,es,fr,ja,pt", draws);
  if (is({"status"})) return OneOf("new,active,pending,done,cancelled", draws);
  if (is({"url", "link", "website"}))
    return Concat({"'https://example.com/'", OneOf(kWords, draws)});
  if (is({"description", "comment", "note", "notes", "text", "message", "title", "body"}))
    return OneOf(kPhrases, draws);
  return OneOf(kWords, draws);
}

std::string TextOfLength(const std::string& length, int64_t longest, Draws& draws) {
  std::string words(kWords);
  longest > 16 ? void(std::ranges::replace(words, ',', ' ')) : void(std::erase(words, ','));
  const auto size = std::ssize(words);
  return absl::StrFormat("SUBSTR(REPEAT('%s', %d), %s, %s)", words, longest / size + 2,
                         draws.Between(1, size), length);
}

std::string NumberedText(const std::string& name, const std::string& number) {
  if (Mentions(name, {"uuid", "guid"})) return UuidOf(number);
  const std::string digits = "CAST(" + number + " AS STRING)";
  if (Mentions(name, {"email", "mail"})) return Concat({"'user'", digits, "'@example.com'"});
  const std::string word = AsciiLower(name.substr(
      0, std::min<size_t>(
             name.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"), 16)));
  return Concat({StringLiteral(word + "-"), digits});
}

std::string CodeText(const std::string& number, int64_t width) {
  std::vector<std::string> characters;
  for (int64_t place = 1; std::ssize(characters) < width; place *= 36) {
    characters.insert(
        characters.begin(),
        absl::StrFormat(
            "SUBSTR('0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ', 1 + MOD(DIV(%s, %d), 36), 1)", number,
            place));
  }
  return Concat(characters);
}

}  // namespace bqemu::mock
