#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bqemu/catalog/catalog.h"
#include "bqemu/column/builder.h"

// The columns and rows of each view of INFORMATION_SCHEMA.

namespace bqemu {

// Collects a view's rows. A column that a row does not name is NULL, or an empty array.
class MetadataRows {
 public:
  struct Cell {
    Cell(std::string_view name, Value content) : column(name), value(std::move(content)) {}
    Cell(std::string_view name, std::string_view text) : Cell(name, Value(std::string(text))) {}
    Cell(std::string_view name, int64_t number) : Cell(name, Value(number)) {}
    Cell(std::string_view name, Timestamp moment) : Cell(name, Value(moment)) {}

    std::string_view column;
    Value value;
  };

  MetadataRows(const TableDefinition& view, Timestamp now);

  Timestamp now() const { return now_; }

  // `leading` fills the first columns, and `cells` others by name.
  void Add(const std::vector<std::string>& leading, std::initializer_list<Cell> cells);
  Batch Finish();

 private:
  const TableDefinition& view_;
  Timestamp now_;
  std::vector<ColumnBuilder> columns_;
};

struct MetadataViewSpec {
  std::string_view name;
  std::string_view columns;  // Separated by spaces. "name:TYPE" unless the type is STRING.
  void (*describe)(const Dataset& dataset, MetadataRows& rows);
};

std::span<const MetadataViewSpec> MetadataViewSpecs();

}  // namespace bqemu
