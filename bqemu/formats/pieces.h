#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "bqemu/formats/column_reader.h"

namespace bqemu {

// About this much of a file is read at a time, so that its raw cells stay in the cache.
inline constexpr size_t kPieceBytes = size_t{256} << 10;

// Whole rows of a file. Any thread may read them, and more than once.
struct FilePiece {
  const Source* source;
  std::string_view text;
  std::function<Column(std::string_view text, ColumnReader& rows, ReadContext& context)> read;
};

// These give at least one piece. `schema` may be null.
std::vector<FilePiece> CutCsvFile(const Source& source, const Schema* schema,
                                  const ReadOptions& options);
std::vector<FilePiece> CutJsonFile(const Source& source, const ReadOptions& options);

// What a CSV column without a name is called until its type is known.
inline constexpr std::string_view kUnnamedPrefix = "_field_";

}  // namespace bqemu
