#include "bqemu/functions/results.h"

#include <utility>

namespace bqemu {

ResultColumn::ResultColumn(Call& call, size_t cell_width, Buffer null_rows)
    : call_(call),
      cell_width_(cell_width),
      cells_(null_rows ? Buffer::Filled(call.size() * cell_width, 0)
                       : Buffer(call.size() * cell_width)),
      initial_nulls_(std::move(null_rows)) {}

void ResultColumn::SetNull(size_t row) {
  if (!added_nulls_) added_nulls_ = Buffer::Filled(call_.size(), 0);
  added_nulls_.data<uint8_t>()[row] = 1;
  std::memset(cells_.data() + row * cell_width_, 0, cell_width_);
}

void ResultColumn::SetLongText(size_t row, std::string_view text) {
  if (text.size() >= kLongTextBytes) CheckInterruption();
  if (text.size() > kMaxValueBytes) {
    call_.Fail("Output of function exceeds max allowed output size of %d bytes", kMaxValueBytes);
    return SetNull(row);
  }
  if (text_ == nullptr) text_ = std::make_unique<ColumnBuilder>(TypeKind::kBytes);
  cells<TextCell>()[row] = text_->Keep(text);
}

Column ResultColumn::Finish() {
  const Type& type = call_.result_type();
  Buffer nulls = UnionOfNulls(initial_nulls_, added_nulls_, call_.size());
  if (type.is_array()) {
    return Column::Array(type, call_.size(), std::move(cells_), call_.elements().Finish(),
                         std::move(nulls));
  }
  return Column::Flat(type, call_.size(), std::move(cells_), std::move(nulls),
                      text_ == nullptr ? nullptr : text_->text());
}

}  // namespace bqemu
