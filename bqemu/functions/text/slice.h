#pragma once

#include <optional>
#include <string_view>

#include "bqemu/functions/results.h"

namespace bqemu {

// A result that is a part of the function's first argument, and shares its text without a copy.
template <typename Text>
struct Slice {
  std::string_view text;
};

template <typename Text>
struct SqlType<Slice<Text>> : SqlType<Text> {};

template <typename Text>
class ResultWriter<Slice<Text>> : public ResultColumn {
 public:
  ResultWriter(Call& call, Buffer null_rows)
      : ResultColumn(call, sizeof(TextCell), std::move(null_rows)), source_(call.argument(0)) {}

  void Set(size_t row, Slice<Text> slice) { cells<TextCell>()[row] = TextCell(slice.text); }
  void Set(size_t row, const std::optional<Slice<Text>>& slice) {
    slice ? Set(row, *slice) : SetNull(row);
  }

  Column Finish() {
    const Column slices = ResultColumn::Finish();
    return Column::Flat(slices.type(), slices.size(), slices.cell_buffer(), slices.null_buffer(),
                        source_.text());
  }

 private:
  const Column& source_;
};

}  // namespace bqemu
