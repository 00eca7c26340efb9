#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/formats/scalar_reader.h"
#include "bqemu/metadata/descriptions.h"

namespace bqemu {

// Makes a column of raw cells, in its declared type or else in one that it widens as it goes. A
// whole row is a STRUCT. Nested values are JSON, and are cut up one level at a time.
class ColumnReader {
 public:
  // Of rows. `schema` may be null, and otherwise must outlive the reader.
  explicit ColumnReader(const Schema* schema);

  Type type() const;
  Column Read(RawCells cells, ReadContext& context);

  // For rows that come cut up already. This finds or adds the field that a header's cell means,
  // searching from `likely`; it is empty if that is unknown and to be ignored.
  std::optional<size_t> FieldNamed(std::string_view written, size_t likely, const char* origin,
                                   const ReadContext& context);
  Column ReadFields(RawCells rows, std::vector<Vector<RawCell>> fields, ReadContext& context);

  const std::vector<ColumnReader>& fields() const { return children_; }
  bool is_named() const { return is_named_; }  // Whether the file mentions this field.
  bool has_values() const { return shape_ != Shape::kUnseen; }

  // These are as ScalarReader's, at every depth.
  void Merge(const ColumnReader& later);
  bool SameAs(const ColumnReader& other) const;
  void RejectAmbiguity() const;

 private:
  // A column with cells of several shapes is JSON.
  enum class Shape : uint8_t { kUnseen, kScalar, kStruct, kArray, kJson };

  ColumnReader(std::string name, std::string path)
      : name_(std::move(name)), path_(std::move(path)) {}

  void Declare(const Type& type, const Schema& fields);
  void DeclareFields(const Schema& fields);
  void Widen(Shape shape);
  void WidenFor(RawCells cells);
  std::string PathOf(const std::string& field) const {
    return path_.empty() ? field : path_ + "." + field;
  }
  Column ReadStruct(RawCells cells, ReadContext& context);
  Column ReadArray(RawCells cells, ReadContext& context);
  void CheckRequired(RawCells rows, const Column& values, const ReadContext& context) const;

  std::string name_;
  std::string path_;  // For messages. Empty for the row.
  const ColumnInfo* column_ = nullptr;
  bool is_declared_ = false;
  bool is_element_ = false;
  bool is_named_ = false;
  Shape shape_ = Shape::kUnseen;
  ScalarReader scalar_;
  std::vector<ColumnReader> children_;  // The fields, or the element.
};

// What a header's cell names, as a column may be called: "Order ID" is Order_ID.
std::string ColumnNameOf(std::string_view written);

// Whether two names differ only in letter case, spaces and punctuation.
bool NamesAlike(std::string_view a, std::string_view b);

}  // namespace bqemu
