#include "bqemu/formats/column_reader.h"

#include <algorithm>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include "bqemu/base/limits.h"
#include "bqemu/base/text.h"
#include "bqemu/functions/json/cursor.h"

namespace bqemu {
namespace {

using Token = RawCell::Token;

bool IsWordCharacter(char c) { return absl::ascii_isalnum(c) || (c & 0x80) != 0; }

// Walks the members or elements of one cell.
class Items {
 public:
  Items(const RawCell& cell, std::string_view column, ReadContext& context)
      : cell_(cell), column_(column), context_(context), cursor_(cell.text()) {}

  // Calls `visit` with each key, which is a token with its quotes, and each value.
  template <typename Visit>
  void ForEach(char opening, Visit visit) {
    if (cursor_.Peek() != opening) {
      context_.source.FailAt(
          cell_.origin, column_,
          absl::StrFormat(
              "%s is not %s", QuoteForMessage(cell_.text()),
              opening == '[' ? "a list, as in [1, 2]" : "a set of named values, as in {\"a\": 1}"));
    }
    const bool complete = cursor_.ForEachItem([&](std::string_view key) {
      const std::string_view token = cursor_.ReadValue();
      if (!token.empty()) visit(key, CellOf(token));
      return !token.empty();
    });
    if (!complete || cursor_.Peek() != 0 || !cursor_.at_end()) Reject();
  }

  std::string_view Unquote(std::string_view token) {
    const std::string_view inside = token.substr(1, token.size() - 2);
    if (*json::FindQuoteOrBackslash(inside.data(), token.data() + token.size()) == '"')
      return inside;
    const auto text = json::Unquote(token, context_.unescaped.emplace_back());
    if (!text) Reject();
    return *text;
  }

 private:
  const char* OriginOf(const char* place) const {
    return cell_.data == cell_.origin ? place : cell_.origin;
  }

  [[noreturn]] void Reject() const {
    context_.source.RejectJson(OriginOf(cursor_.position()), column_, cursor_.too_deep());
  }

  RawCell CellOf(std::string_view token) {
    const char first = token[0];
    const char* origin = OriginOf(token.data());
    if (first == '"') return RawCell::Of(origin, Unquote(token), Token::kJsonString);
    return RawCell::Of(origin, token,
                       first == 'n'   ? Token::kNull
                       : first == '{' ? Token::kJsonObject
                       : first == '[' ? Token::kJsonArray
                                      : Token::kJsonBare);
  }

  const RawCell& cell_;
  std::string_view column_;
  ReadContext& context_;
  json::Cursor cursor_;
};

}  // namespace

std::string ColumnNameOf(std::string_view written) {
  std::string name;
  bool after_gap = false;
  for (const char c : written) {
    const bool is_kept = IsWordCharacter(c) || c == '_';
    if (is_kept && (name.empty() ? IsDigit(c) : after_gap)) name += '_';
    if (is_kept) name += c;
    after_gap = !is_kept;
  }
  return name.empty() ? "_" : name;
}

bool NamesAlike(std::string_view a, std::string_view b) {
  const auto squeeze = [](std::string_view name) {
    std::string kept = AsciiLower(name);
    std::erase_if(kept, [](char c) { return !IsWordCharacter(c); });
    return kept;
  };
  return squeeze(a) == squeeze(b);
}

ColumnReader::ColumnReader(const Schema* schema)
    : is_declared_(schema != nullptr), shape_(Shape::kStruct) {
  if (schema != nullptr) DeclareFields(*schema);
}

void ColumnReader::Declare(const Type& type, const Schema& fields) {
  is_declared_ = true;
  shape_ = type.is_array() ? Shape::kArray : type.is_struct() ? Shape::kStruct : Shape::kScalar;
  if (type.is_struct()) return DeclareFields(fields);
  if (!type.is_array()) {
    scalar_ = ScalarReader(type);
    return;
  }
  children_.push_back({"", path_});
  children_[0].Declare(type.element(), fields);
}

void ColumnReader::DeclareFields(const Schema& fields) {
  children_.reserve(fields.size());
  for (const ColumnInfo& field : fields) {
    children_.push_back({field.name, PathOf(field.name)});
    children_.back().column_ = &field;
    children_.back().Declare(field.type, field.fields);
  }
}

Type ColumnReader::type() const {
  if (shape_ == Shape::kUnseen) return TypeKind::kString;
  if (shape_ == Shape::kScalar) return scalar_.type();
  if (shape_ == Shape::kArray) return Type::Array(children_[0].type());
  if (children_.empty() && !path_.empty()) return TypeKind::kJson;
  std::vector<Field> fields;
  fields.reserve(children_.size());
  for (const ColumnReader& field : children_) fields.push_back({field.name_, field.type()});
  return Type::Struct(std::move(fields));
}

void ColumnReader::Widen(Shape shape) {
  if (shape == shape_ || shape == Shape::kUnseen) return;
  const bool is_too_deep = std::ranges::count(path_, '.') >= int64_t{kMaxStructDepth};
  const bool fits = shape == Shape::kArray ? !is_element_ : shape != Shape::kStruct || !is_too_deep;
  shape_ = shape_ == Shape::kUnseen && fits ? shape : Shape::kJson;
  children_.clear();
  if (shape_ != Shape::kArray) return;
  children_.push_back({"", path_});
  children_[0].is_element_ = true;
}

void ColumnReader::WidenFor(RawCells cells) {
  for (const RawCell& cell : cells) {
    if (cell.token == Token::kText) {
      if (!IsBlank(cell)) return Widen(Shape::kScalar);
    } else if (cell.is_null()) {
      if (is_element_) Widen(Shape::kJson);
    } else {
      Widen(cell.token == Token::kJsonObject  ? Shape::kStruct
            : cell.token == Token::kJsonArray ? Shape::kArray
                                              : Shape::kScalar);
    }
  }
}

Column ColumnReader::Read(RawCells cells, ReadContext& context) {
  if (!is_declared_ && !path_.empty()) WidenFor(cells);
  if (shape_ == Shape::kScalar) return scalar_.Read(cells, path_, context);
  if (shape_ == Shape::kArray) return ReadArray(cells, context);
  if (shape_ == Shape::kStruct) {
    Column values = ReadStruct(cells, context);
    if (!children_.empty() || path_.empty()) return values;
  }
  const std::variant<Column, size_t> outcome = ReadSpelled(cells, {type(), {}, true}, context);
  if (const auto* values = std::get_if<Column>(&outcome)) return *values;
  context.source.FailAt(cells[std::get<size_t>(outcome)].origin, path_,
                        "a JSON value cannot hold this: a number in it is too wide");
}

std::optional<size_t> ColumnReader::FieldNamed(std::string_view written, size_t likely,
                                               const char* origin, const ReadContext& context) {
  const auto find = [&](auto matches) -> std::optional<size_t> {
    for (size_t i = 0; i < children_.size(); ++i) {
      const size_t index = (likely + i) % children_.size();
      if (!matches(children_[index])) continue;
      children_[index].is_named_ = true;
      return index;
    }
    return std::nullopt;
  };
  const std::string name = ColumnNameOf(written);
  std::optional<size_t> found = find([&](const ColumnReader& field) {
    return EqualsIgnoreCase(field.name_, field.is_declared_ ? written : std::string_view(name));
  });
  if (!found && is_declared_ && !context.options.as_bigquery)
    found = find([&](const ColumnReader& field) { return NamesAlike(field.name_, written); });
  if (found || (is_declared_ && context.options.ignores_unknown)) return found;
  if (is_declared_ && !context.extends_schema) {
    std::vector<std::string> names;
    for (const ColumnReader& field : children_) names.push_back(field.name_);
    context.source.FailAt(origin, path_,
                          absl::StrFormat("no such %s: %s%s", path_.empty() ? "column" : "field",
                                          QuoteForMessage(written), DidYouMean(written, names)));
  }
  if (children_.size() == kMaxColumns)
    context.source.FailAt(origin, path_, absl::StrFormat("more than %d columns", kMaxColumns));
  children_.push_back({name, PathOf(name)});
  children_.back().is_named_ = true;
  return children_.size() - 1;
}

Column ColumnReader::ReadStruct(RawCells cells, ReadContext& context) {
  CheckStack();
  struct Key {
    std::string_view token;
    std::optional<size_t> field;
  };
  std::vector<Key> usual;  // Objects mostly have the keys of the one before, in the same order.
  absl::flat_hash_map<std::string_view, std::optional<size_t>> known;
  std::vector<Vector<RawCell>> fields;
  for (size_t row = 0; row < cells.size(); ++row) {
    if (IsBlank(cells[row])) continue;
    Items items(cells[row], path_, context);
    size_t position = 0;
    items.ForEach('{', [&](std::string_view key, const RawCell& value) {
      if (position == usual.size()) usual.emplace_back();
      Key& slot = usual[position++];
      if (slot.token != key) {
        const auto [entry, is_new] = known.try_emplace(key);
        if (is_new)
          entry->second = FieldNamed(items.Unquote(key), position - 1, value.origin, context);
        slot = {key, entry->second};
        fields.resize(children_.size());
        if (slot.field) fields[*slot.field].resize(cells.size(), {});
      }
      if (slot.field && std::exchange(fields[*slot.field][row], value).token != Token::kAbsent)
        context.source.FailAt(value.origin, children_[*slot.field].path_, "it is given twice");
    });
  }
  return ReadFields(cells, std::move(fields), context);
}

Column ColumnReader::ReadFields(RawCells rows, std::vector<Vector<RawCell>> fields,
                                ReadContext& context) {
  fields.resize(children_.size());
  std::vector<Column> columns;
  columns.reserve(fields.size());
  for (ColumnReader& field : children_) {
    Vector<RawCell> cells = std::move(fields[columns.size()]);
    cells.resize(rows.size(), {});
    field.CheckRequired(rows, columns.emplace_back(field.Read(cells, context)), context);
  }
  Vector<uint8_t> nulls;
  for (size_t row = 0; !path_.empty() && row < rows.size(); ++row)
    nulls.push_back(IsBlank(rows[row]));
  return Column::Struct(type(), rows.size(), std::move(columns), nulls.buffer());
}

void ColumnReader::CheckRequired(RawCells rows, const Column& values,
                                 const ReadContext& context) const {
  if (column_ == nullptr || !column_->not_null || values.nulls() == nullptr) return;
  if (!is_named_ && !column_->default_sql.empty()) return;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (values.IsNull(row) && !IsBlank(rows[row]))
      context.source.FailAt(rows[row].origin, path_, "a value is missing, and it is NOT NULL");
  }
}

Column ColumnReader::ReadArray(RawCells cells, ReadContext& context) {
  Vector<ArrayCell> runs(cells.size());
  Vector<RawCell> elements;
  for (size_t row = 0; row < cells.size(); ++row) {
    const auto start = static_cast<RowIndex>(elements.size());
    if (!IsBlank(cells[row])) {
      Items(cells[row], path_, context).ForEach('[', [&](std::string_view, const RawCell& element) {
        if (element.is_null() && is_declared_)
          context.source.FailAt(element.origin, path_, "an array cannot have a null element");
        elements.push_back(element);
      });
    }
    runs[row] = {start, static_cast<RowIndex>(elements.size()) - start};
  }
  Column values = children_[0].Read(elements, context);
  return Column::Array(type(), cells.size(), runs.buffer(), std::move(values));
}

void ColumnReader::Merge(const ColumnReader& later) {
  is_named_ |= later.is_named_;
  Widen(later.shape_);
  if (shape_ != later.shape_) return;
  scalar_.Merge(later.scalar_);
  for (size_t i = 0; i < later.children_.size(); ++i) {
    const ColumnReader& theirs = later.children_[i];
    const auto is_same = [&](const ColumnReader& own) {
      return EqualsIgnoreCase(own.name_, theirs.name_);
    };
    const auto own = i < children_.size() && is_same(children_[i])
                         ? children_.begin() + static_cast<ptrdiff_t>(i)
                         : std::ranges::find_if(children_, is_same);
    own != children_.end() ? own->Merge(theirs) : children_.push_back(theirs);
  }
}

bool ColumnReader::SameAs(const ColumnReader& other) const {
  return name_ == other.name_ && shape_ == other.shape_ &&
         (shape_ != Shape::kScalar || scalar_.SameAs(other.scalar_)) &&
         std::ranges::equal(children_, other.children_, &ColumnReader::SameAs);
}

void ColumnReader::RejectAmbiguity() const {
  if (shape_ == Shape::kScalar) scalar_.RejectAmbiguity(path_);
  for (const ColumnReader& child : children_) child.RejectAmbiguity();
}

}  // namespace bqemu
