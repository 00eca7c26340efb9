#include <string>
#include <vector>

#include "bqemu/base/literal_text.h"
#include "bqemu/column/cell_text.h"
#include "bqemu/functions/lift.h"
#include "bqemu/functions/text/families.h"
#include "bqemu/functions/text/format_number.h"
#include "bqemu/functions/text/json_text.h"
#include "bqemu/functions/text/units.h"

namespace bqemu {
namespace {

using enum TypeKind;

// The arguments that a specifier takes, as an error names them.
enum class Operands : uint8_t { kInteger, kFraction, kText, kDocument, kAny };
constexpr std::array kOperandNames{"integer", "FLOAT64, NUMERIC or BIGNUMERIC", "STRING", "JSON"};

std::optional<Operands> OperandsOf(char letter) {
  constexpr std::array<std::string_view, 5> kLetters{"dioxX", "eEfFgG", "s", "pP", "tT"};
  for (size_t i = 0; i < kLetters.size(); ++i) {
    if (kLetters[i].find(letter) != kNotFound) return static_cast<Operands>(i);
  }
  return std::nullopt;
}

bool Accepts(Operands operands, const Type& type) {
  switch (operands) {
    case Operands::kInteger:
      return type.is(kInt64);
    case Operands::kFraction:
      return type.is_number() && !type.is(kInt64);
    case Operands::kText:
      return type.is(kString);
    case Operands::kDocument:
      return type.is(kJson);
    case Operands::kAny:
      break;
  }
  return true;
}

bool Take(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

// Stops counting once the number is too large to be allowed.
size_t TakeNumber(std::string_view& text) {
  size_t number = 0;
  for (; !text.empty() && IsDigit(text[0]); text.remove_prefix(1))
    number = std::min(number * 10 + (text[0] - '0'), kMaxPaddedBytes + 1);
  return number;
}

void TakeFlags(std::string_view& text, Specifier& specifier) {
  const auto take = [&](char c, bool& flag) {
    flag |= text.starts_with(c);
    return Take(text, c);
  };
  while (take('-', specifier.left_justified) || take('+', specifier.plus) ||
         take(' ', specifier.space) || take('#', specifier.alternate) ||
         take('0', specifier.zeros) || take('\'', specifier.grouped)) {
  }
}

struct FormatPattern {
  struct Field {
    Specifier specifier;
    bool width_is_argument = false;
    bool precision_is_argument = false;
    Operands operands = Operands::kAny;
    std::string then;
  };

  static absl::StatusOr<FormatPattern> Prepare(String text) {
    FormatPattern pattern{.source = std::string(text)};
    for (std::string_view rest = text; !rest.empty();) {
      Pace(rest.size());
      const char c = rest[0];
      rest.remove_prefix(1);
      if (c != '%' || Take(rest, '%')) {
        (pattern.fields.empty() ? pattern.start : pattern.fields.back().then) += c;
      } else if (!pattern.TakeField(rest)) {
        return absl::InvalidArgumentError(
            rest.empty()
                ? "Invalid FORMAT string, which ends inside a format specifier: " + pattern.source
                : absl::StrFormat("Invalid format specifier character \"%s\" in FORMAT string: %s",
                                  FirstUnits<String>(rest, 1), pattern.source));
      }
    }
    return pattern;
  }

  bool TakeField(std::string_view& rest) {
    Field& field = fields.emplace_back();
    TakeFlags(rest, field.specifier);
    field.width_is_argument = Take(rest, '*');
    if (!field.width_is_argument) field.specifier.width = TakeNumber(rest);
    if (Take(rest, '.')) {
      field.precision_is_argument = Take(rest, '*');
      if (!field.precision_is_argument) field.specifier.precision = TakeNumber(rest);
    }
    const std::optional<Operands> operands = rest.empty() ? std::nullopt : OperandsOf(rest[0]);
    if (!operands) return false;
    field.operands = *operands;
    field.specifier.letter = rest[0];
    rest.remove_prefix(1);
    if (field.width_is_argument) arguments.push_back(Operands::kInteger);
    if (field.precision_is_argument) arguments.push_back(Operands::kInteger);
    arguments.push_back(*operands);
    return true;
  }

  // Tells `on_error` why not. `type_of` gives null for an argument that fits anywhere.
  template <typename TypeOf, typename OnError>
  bool Fits(size_t count, TypeOf type_of, OnError on_error) const {
    if (count != arguments.size()) {
      on_error(absl::StrFormat("Too %s arguments to FORMAT for pattern %s; Expected %d; Got %d",
                               count < arguments.size() ? "few" : "many", StringLiteral(source),
                               arguments.size() + 1, count + 1));
      return false;
    }
    for (size_t i = 0; i < count; ++i) {
      const Type* type = type_of(i);
      if (type == nullptr || Accepts(arguments[i], *type)) continue;
      on_error(absl::StrFormat("Invalid type for argument %d to FORMAT; Expected %s; Got %s", i + 2,
                               kOperandNames[static_cast<size_t>(arguments[i])], type->ToString()));
      return false;
    }
    return true;
  }

  std::string source;
  std::string start;
  std::vector<Field> fields;
  std::vector<Operands> arguments;
};

// A literal pattern is checked before the query runs.
void CheckLiteralPattern(std::span<const Argument> arguments) {
  const Value* text = arguments[0].value;
  if (text == nullptr || text->is_null()) return;
  const absl::StatusOr<FormatPattern> pattern = FormatPattern::Prepare(String(text->as_string()));
  if (!pattern.ok()) Fail("%s", pattern.status().message());
  const auto type_of = [&](size_t i) {
    const Operand& operand = arguments[i + 1].operand;
    return operand.form == Operand::Form::kUntypedNull ? nullptr : &operand.type;
  };
  pattern->Fits(arguments.size() - 1, type_of, [](const std::string& why) { Fail("%s", why); });
}

// As a Value writes itself, except that a whole NUMERIC or BIGNUMERIC ends in ".0".
std::string ValueText(const Value& value, bool as_literal) {
  const Type& type = value.type();
  if (!value.is_null() && (type.is_array() || type.is_struct())) {
    const std::string parts = Join(value.children(), ", ", [&](const Value& part) {
      Pace(&part - value.children().data());
      return ValueText(part, as_literal);
    });
    if (type.is_array()) return "[" + parts + "]";
    return (as_literal && value.children().size() < 2 ? "STRUCT(" : "(") + parts + ")";
  }
  std::string text = as_literal ? value.ToSql() : value.ToString();
  if (!value.is_null() && (type.is(kNumeric) || type.is(kBigNumeric)) &&
      text.find('.') == kNotFound)
    text.insert(text.find_last_not_of('"') + 1, ".0");
  return text;
}

void AppendAsText(std::string& out, char letter, AnyValue value) {
  const Type& type = value.type();
  const bool is_as_cast = letter != 'T' && !value.is_null() && !type.is_array() &&
                          !type.is_struct() && !type.is(kBytes) &&
                          (type.is(kInt64) || !type.is_number());
  if (letter == 'P') {
    out += IndentedJson(Json(value.column.GetText(value.row)));
  } else if (is_as_cast) {
    AppendCellText(out, value.column, value.row);
  } else {
    out += ValueText(value.column.GetValue(value.row), letter == 'T');
  }
}

void AppendField(std::string& out, const Specifier& specifier, Operands operands, AnyValue value) {
  const size_t start = out.size();
  const auto written = [&] { return std::string_view(out).substr(start); };
  if (operands == Operands::kInteger) {
    AppendInteger(out, specifier, value.column.Get<int64_t>(value.row));
  } else if (operands != Operands::kFraction) {
    AppendAsText(out, specifier.letter, value);
    if (specifier.precision)
      out.resize(start + FirstUnits<String>(written(), *specifier.precision).size());
  } else if (value.type().is(kFloat64)) {
    AppendFloat(out, specifier, value.column.Get<double>(value.row));
  } else {
    std::string decimal;
    AppendCellText(decimal, value.column, value.row);
    AppendDecimal(out, specifier, decimal);
  }
  if (specifier.width == 0) return;
  if (const size_t length = CountUnits<String>(written()); length < specifier.width)
    out.insert(specifier.left_justified ? out.size() : start, specifier.width - length, ' ');
}

RowResult<String> Format(Call& call, Prepared<FormatPattern> pattern, Repeated<AnyValue> values) {
  const auto type_of = [&](size_t i) { return values[i].is_null() ? nullptr : &values[i].type(); };
  if (!pattern->Fits(values.size(), type_of, [&](const std::string& why) { call.Fail("%s", why); }))
    return RowFailure();
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].is_null() && pattern->arguments[i] != Operands::kAny) return std::nullopt;
  }
  const auto integer = [](AnyValue value) { return value.column.Get<int64_t>(value.row); };
  std::string& out = call.scratch();
  out += pattern->start;
  size_t next = 0;
  for (const FormatPattern::Field& field : pattern->fields) {
    Specifier specifier = field.specifier;
    if (field.width_is_argument) {
      const int64_t width = integer(values[next++]);
      specifier.left_justified |= width < 0;
      specifier.width = width < 0 ? -static_cast<uint64_t>(width) : width;
    }
    if (field.precision_is_argument) {
      if (const int64_t precision = integer(values[next++]); precision >= 0)
        specifier.precision = precision;
    }
    if (std::max(specifier.width, specifier.precision.value_or(0)) > kMaxPaddedBytes ||
        out.size() > kMaxValueBytes) {
      return call.Fail("Output string too long while evaluating FORMAT");
    }
    const AnyValue value = values[next++];
    if ((specifier.letter == 'o' || AsciiLower(specifier.letter) == 'x') && integer(value) < 0) {
      return call.Fail("Invalid value for argument %d to FORMAT; %%%c cannot format negative %d",
                       next + 1, specifier.letter, integer(value));
    }
    AppendField(out, specifier, field.operands, value);
    out += field.then;
  }
  return String(out);
}

}  // namespace

void RegisterFormatFunction(FunctionRegistry& registry) {
  registry.AddScalar("FORMAT", {Lift<Format>().Check(CheckLiteralPattern)});
}

}  // namespace bqemu
