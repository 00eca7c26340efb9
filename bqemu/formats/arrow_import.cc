#include <array>
#include <cstring>
#include <string>
#include <utility>

#include <absl/strings/str_split.h>

#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/base/utf8.h"
#include "bqemu/column/builder.h"
#include "bqemu/formats/arrow.h"
#include "bqemu/types/calendar.h"
#include "bqemu/types/interval.h"
#include "bqemu/types/number_text.h"
#include "bqemu/types/numeric.h"

namespace bqemu {
namespace {

using enum TypeKind;

template <typename Part>
struct Releasing : Part {
  Releasing() : Part{} {}
  explicit Releasing(Part& moved) : Part(std::exchange(moved, {})) {}
  Releasing(const Releasing&) = delete;
  Releasing& operator=(const Releasing&) = delete;
  ~Releasing() {
    if (this->release != nullptr) this->release(this);
  }
};

std::string NameOf(const ArrowSchema& schema) { return schema.name != nullptr ? schema.name : ""; }

// Those after the colon of a format such as "d:38,9".
std::vector<int64_t> NumbersIn(std::string_view format) {
  std::vector<int64_t> numbers;
  for (const absl::string_view number :
       absl::StrSplit(ToAbsl(format.substr(format.find(':') + 1)), ','))
    numbers.push_back(ParseInt64(ToStd(number)).value_or(0));
  return numbers;
}

Type TypeOf(const ArrowSchema& schema) {
  CheckStack();
  if (schema.dictionary != nullptr) return TypeOf(*schema.dictionary);
  const std::string_view format = schema.format;
  if (format == "+s") {
    std::vector<Field> fields;
    for (const ArrowSchema* child : std::span(schema.children, schema.n_children))
      fields.push_back({NameOf(*child), TypeOf(*child)});
    return Type::Struct(std::move(fields));
  }
  if (format == "+l" || format == "+L" || format == "+m" || format.starts_with("+w:")) {
    if (const Type element = TypeOf(*schema.children[0]); !element.is_array())
      return Type::Array(element);
    FailAs(Reason::kInvalid, "Column %s is a list of lists, which BigQuery does not have",
           NameOf(schema));
  }
  if (format.starts_with("d:")) {
    const std::vector<int64_t> digits = NumbersIn(format);
    return digits[1] <= kNumericScale && digits[0] - digits[1] <= kNumericIntegerDigits
               ? kNumeric
               : kBigNumeric;
  }
  if (format.starts_with("ts")) return format.size() > 4 ? kTimestamp : kDatetime;
  constexpr auto kPrefixes =
      std::to_array<std::pair<std::string_view, TypeKind>>({{"b", kBool},
                                                            {"f", kFloat64},
                                                            {"g", kFloat64},
                                                            {"n", kString},
                                                            {"u", kString},
                                                            {"U", kString},
                                                            {"vu", kString},
                                                            {"z", kBytes},
                                                            {"Z", kBytes},
                                                            {"vz", kBytes},
                                                            {"w:", kBytes},
                                                            {"td", kDate},
                                                            {"tt", kTime},
                                                            {"tD", kInterval},
                                                            {"tin", kInterval}});
  for (const auto& [prefix, kind] : kPrefixes) {
    if (format.starts_with(prefix)) return kind;
  }
  if (format.find_first_not_of("cCsSiIlL") == format.npos) return kInt64;
  FailAs(Reason::kInvalid, "Column %s has the Arrow type \"%s\", which BigQuery does not have",
         NameOf(schema), format);
}

// Copies rows of one Arrow array.
class Importer {
 public:
  Importer(const ArrowSchema& schema, const ArrowArray& array)
      : schema_(schema), array_(array), format_(schema.format) {
    for (int64_t i = 0; i < schema.n_children; ++i)
      children_.emplace_back(*schema.children[i], *array.children[i]);
    if (schema.dictionary != nullptr) children_.emplace_back(*schema.dictionary, *array.dictionary);
    if (format_.contains(':')) numbers_ = NumbersIn(format_);
  }

  void Copy(int64_t row, ColumnBuilder& out) const {
    const int64_t at = row + array_.offset;
    if (format_ == "n" || (array_.buffers[0] != nullptr && !Bit(0, at))) return out.AddNull();
    if (schema_.dictionary != nullptr) return children_[0].Copy(Integer(at), out);
    switch (out.type().kind()) {
      case kBool:
        return out.Add(Bit(1, at));
      case kInt64:
        return out.Add(Integer(at));
      case kFloat64:
        return out.Add(format_ == "f" ? Get<float>(at) : Get<double>(at));
      case kNumeric:
        return out.Add(Require(ToNumeric(Decimal(at))));
      case kBigNumeric:
        return out.Add(Decimal(at));
      case kString:
      case kBytes:
        if (out.type().is(kString) && !IsValidUtf8(Text(at))) Reject("text that is not UTF-8");
        return out.AddText(Text(at));
      case kDate:
        return out.Add(RequireValid(Date{format_ == "tdD"
                                             ? Get<int32_t>(at)
                                             : FloorDiv(Get<int64_t>(at), kMicrosPerDay / 1000)}));
      case kTime:
        return out.Add(FloorMod(
            Micros(format_[2] == 's' || format_[2] == 'm' ? Get<int32_t>(at) : Get<int64_t>(at)),
            kMicrosPerDay));
      case kInterval:
        return out.Add(Duration(at));
      case kArray:
        for (auto [element, end] = Extent(at); element < end; ++element)
          children_[0].Copy(element, out.elements());
        return out.CloseArray();
      case kStruct:
        for (size_t i = 0; i < children_.size(); ++i) children_[i].Copy(at, out.field(i));
        return out.CloseStruct();
      default:
        return out.Add(RequireValid(Datetime{Micros(Get<int64_t>(at))}));
    }
  }

 private:
  [[noreturn]] void Reject(
      std::string_view what = "a value that is out of BigQuery's range") const {
    FailAs(Reason::kInvalid, "Column %s has %s", NameOf(schema_), what);
  }
  template <typename T>
  T Require(std::optional<T> value) const {
    if (!value) Reject();
    return *value;
  }
  template <typename T>
  T RequireValid(T value) const {
    return Require(IsValid(value) ? std::optional(value) : std::nullopt);
  }

  const char* Bytes(int64_t buffer) const {
    return static_cast<const char*>(array_.buffers[buffer]);
  }
  bool Bit(int64_t buffer, int64_t at) const { return (Bytes(buffer)[at / 8] >> at % 8 & 1) != 0; }
  template <typename T>
  T Get(int64_t at) const {
    T value;
    std::memcpy(&value, Bytes(1) + at * sizeof value, sizeof value);
    return value;
  }

  int64_t Integer(int64_t at) const {
    switch (format_[0]) {
      case 'c':
        return Get<int8_t>(at);
      case 'C':
        return Get<uint8_t>(at);
      case 's':
        return Get<int16_t>(at);
      case 'S':
        return Get<uint16_t>(at);
      case 'i':
        return Get<int32_t>(at);
      case 'I':
        return Get<uint32_t>(at);
      default:
        if (format_[0] == 'L' && Get<int64_t>(at) < 0) Reject();
        return Get<int64_t>(at);
    }
  }

  // The third letter of a format is its unit of time.
  int64_t Micros(int64_t ticks) const {
    if (format_[2] == 'n') return FloorDiv(ticks, 1000);
    if (__builtin_mul_overflow(ticks,
                               format_[2] == 's'   ? kMicrosPerSecond
                               : format_[2] == 'm' ? 1000
                                                   : 1,
                               &ticks))
      Reject();
    return ticks;
  }

  Interval Duration(int64_t at) const {
    const Interval parts = format_ == "tin" ? Get<Interval>(at) : Interval{0, 0, Get<int64_t>(at)};
    return Require(MakeInterval(parts.months, parts.days, Micros(parts.micros)));
  }

  BigNumeric Decimal(int64_t at) const {
    const int64_t width = (numbers_.size() > 2 ? numbers_[2] : 128) / 8;
    const char* bytes = Bytes(1) + at * width;
    BigNumeric unscaled;
    unscaled.words.fill((bytes[width - 1] & 0x80) != 0 ? UINT64_MAX : 0);
    std::memcpy(unscaled.words.data(), bytes, width);
    if (numbers_[1] == kBigNumericScale) return unscaled;
    return Require(ParseBigNumeric(
        absl::StrFormat("%se%d", ToText(unscaled), kBigNumericScale - numbers_[1])));
  }

  // Of a list's elements, or of the bytes of text.
  std::pair<int64_t, int64_t> Extent(int64_t at) const {
    if (!numbers_.empty()) return {at * numbers_[0], (at + 1) * numbers_[0]};
    if (format_.back() < 'a') return {Get<int64_t>(at), Get<int64_t>(at + 1)};
    return {Get<int32_t>(at), Get<int32_t>(at + 1)};
  }

  std::string_view Text(int64_t at) const {
    if (format_[0] != 'v') {
      const auto [begin, end] = Extent(at);
      return {Bytes(format_[0] == 'w' ? 1 : 2) + begin, static_cast<size_t>(end - begin)};
    }
    const auto [size, prefix, buffer, offset] = Get<std::array<int32_t, 4>>(at);
    return {size <= 12 ? Bytes(1) + 16 * at + 4 : Bytes(2 + buffer) + offset,
            static_cast<size_t>(size)};
  }

  const ArrowSchema& schema_;
  const ArrowArray& array_;
  std::string_view format_;
  std::vector<int64_t> numbers_;
  std::vector<Importer> children_;  // Or the dictionary.
};

}  // namespace

RowSet ImportArrow(ArrowArrayStream& stream) {
  constexpr int64_t kBatchRows = int64_t{1} << 16;
  Releasing<ArrowArrayStream> input(stream);
  const auto check = [&](int code) {
    const char* cause = code != 0 ? input.get_last_error(&input) : "";
    if (code != 0)
      FailAs(Reason::kInvalid, "Cannot read the Arrow stream: %s",
             cause != nullptr ? cause : "no cause given");
  };
  Releasing<ArrowSchema> schema;
  check(input.get_schema(&input, &schema));
  const Type type = TypeOf(schema);
  if (!type.is_struct()) FailAs(Reason::kInvalid, "The Arrow stream is not one of rows");
  RowSet rows{{type.fields().begin(), type.fields().end()}};
  while (true) {
    Releasing<ArrowArray> array;
    check(input.get_next(&input, &array));
    if (array.release == nullptr) return rows;
    const Importer importer(schema, array);
    for (int64_t row = 0; row < array.length;) {
      ColumnBuilder builder(type);
      for (const int64_t end = std::min(array.length, row + kBatchRows); row < end; ++row)
        importer.Copy(row, builder);
      const Column all = builder.Finish();
      rows.batches.push_back({all.size(), {all.field_slots().begin(), all.field_slots().end()}});
    }
  }
}

}  // namespace bqemu
