#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>

#include "bqemu/column/cell_text.h"
#include "bqemu/functions/lift.h"
#include "bqemu/functions/text/families.h"
#include "bqemu/functions/text/json_text.h"
#include "bqemu/functions/text/letters.h"
#include "bqemu/functions/text/passages.h"
#include "bqemu/functions/text/units.h"

// Unicode's normal forms, and CONTAINS_SUBSTR, which searches in one.

namespace bqemu {
namespace {

using enum TypeKind;
using icu::Normalizer2;

struct NormalForm {
  static absl::StatusOr<NormalForm> Prepare(String name) {
    if (EqualsIgnoreCase(name, "NFC")) return NormalForm{Normalizer2::getNFCInstance};
    if (EqualsIgnoreCase(name, "NFD")) return NormalForm{Normalizer2::getNFDInstance};
    if (EqualsIgnoreCase(name, "NFKC")) return NormalForm{Normalizer2::getNFKCInstance};
    if (EqualsIgnoreCase(name, "NFKD")) return NormalForm{Normalizer2::getNFKDInstance};
    return absl::InvalidArgumentError("Invalid normalize mode: " + std::string(name));
  }

  // Each of these may build its result in `out`, which is empty.
  std::string_view Normalize(std::string_view text, std::string& out) const {
    if (HasByteUnits<String>(text)) return text;
    UErrorCode status = U_ZERO_ERROR;
    const Normalizer2* normalizer = instance(status);
    if (normalizer == nullptr) InternalError(u_errorName(status));
    icu::StringByteSink sink(&out);
    const auto may_cut = [&](char32_t, char32_t c) {
      return normalizer->hasBoundaryBefore(c) != 0;
    };
    ForEachPassage(text, may_cut, [&](std::string_view passage) {
      // ICU takes quadratic time to put marks in order.
      if (passage.size() > 2 * kPassageBytes + U8_MAX_LENGTH)
        Fail("Cannot normalize a character that has more than 8 KiB of combining marks");
      normalizer->normalizeUTF8(0, passage, sink, nullptr, status);
    });
    return out;
  }

  std::string_view NormalizeAndFold(std::string_view text, std::string& out) const {
    if (HasByteUnits<String>(text)) {
      AssignAsciiLower(out, text);
      return out;
    }
    std::string normal;
    Normalize(text, normal);
    UErrorCode status = U_ZERO_ERROR;
    icu::StringByteSink sink(&out);
    ForEachPassage(normal, CutAnywhere, [&](std::string_view passage) {
      icu::CaseMap::utf8Fold(0, passage, sink, nullptr, status);
    });
    return out;
  }

  const Normalizer2* (*instance)(UErrorCode&);
};

constexpr NormalForm kSearchForm{Normalizer2::getNFKCInstance};

String Normalize(Call& call, String text, Prepared<NormalForm> form) {
  return String(form->Normalize(text, call.scratch()));
}

String NormalizeAndCasefold(Call& call, String text, Prepared<NormalForm> form) {
  return String(form->NormalizeAndFold(text, call.scratch()));
}

struct Needle {
  static absl::StatusOr<Needle> Prepare(String text) {
    Needle needle;
    kSearchForm.NormalizeAndFold(text, needle.folded);
    return needle;
  }

  std::string folded;
};

struct NamedScope : JsonScope {
  static absl::StatusOr<NamedScope> Prepare(String name) {
    const bool both = EqualsIgnoreCase(name, "JSON_KEYS_AND_VALUES");
    const NamedScope scope{{.keys = both || EqualsIgnoreCase(name, "JSON_KEYS"),
                            .values = both || EqualsIgnoreCase(name, "JSON_VALUES")}};
    if (scope.keys || scope.values) return scope;
    return absl::InvalidArgumentError(
        "Invalid json_scope '" + std::string(name) +
        "'; use 'JSON_VALUES', 'JSON_KEYS' or 'JSON_KEYS_AND_VALUES'");
  }
};

// TRUE if any part has the needle; otherwise NULL if any part is.
std::optional<bool> ContainsSubstr(Call& call, AnyValue value, Prepared<Needle> needle,
                                   Prepared<NamedScope> scope) {
  if (value.is_null()) return std::nullopt;
  const auto& [column, row] = value;
  const auto matches = [&](std::string_view text) {
    if (text.size() >= kLongTextBytes) CheckInterruption();
    return FindText(kSearchForm.NormalizeAndFold(text, call.scratch()), needle->folded) !=
           kNotFound;
  };
  if (value.type().is(kJson)) return AnyJsonText(Json(column.GetText(row)), scope.value, matches);
  if (value.type().is(kBytes)) return false;
  if (value.type().is(kString)) return matches(column.GetText(row));
  if (!value.type().is_array() && !value.type().is_struct()) {
    std::string text;
    AppendCellText(text, column, row);
    return matches(text);
  }
  const bool is_array = value.type().is_array();
  const size_t parts = is_array ? column.Get<ArrayCell>(row).length : value.type().fields().size();
  if (parts >= kLongArrayLength) CheckInterruption();
  bool saw_null = false;
  for (size_t i = 0; i < parts; ++i) {
    const AnyValue part = is_array
                              ? AnyValue{column.elements(), column.Get<ArrayCell>(row).offset + i}
                              : AnyValue{column.field_slots()[i], column.Slot(row)};
    const std::optional<bool> found = ContainsSubstr(call, part, needle, scope);
    if (found.value_or(false)) return true;
    saw_null |= !found;
  }
  return saw_null ? std::nullopt : std::optional(false);
}

void CheckSearch(std::span<const Argument> arguments) {
  const Type& type = arguments[0].operand.type;
  if (type.is(kBytes) || type.is(kFloat64) || type.is(kInterval) || type.is(kRange))
    Fail("CONTAINS_SUBSTR cannot search an expression of type %s", type.ToString());
  if (arguments[1].value != nullptr && arguments[1].value->is_null())
    Fail("Argument 2 to CONTAINS_SUBSTR must not be NULL");
}

}  // namespace

void RegisterNormalizationFunctions(FunctionRegistry& registry) {
  registry.AddScalar("NORMALIZE", {Lift<Normalize>().Default(1, Value("NFC")).Constant(1)});
  registry.AddScalar("NORMALIZE_AND_CASEFOLD",
                     {Lift<NormalizeAndCasefold>().Default(1, Value("NFC")).Constant(1)});
  registry.AddScalar("CONTAINS_SUBSTR", {Lift<ContainsSubstr>()
                                             .Constant(1)
                                             .NamedOnly(2, "json_scope")
                                             .Default(2, Value("JSON_VALUES"))
                                             .Check(CheckSearch)});
}

}  // namespace bqemu
