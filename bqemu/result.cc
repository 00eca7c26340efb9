#include "bqemu/result.h"

#include <algorithm>
#include <utility>

#include "bqemu/script/job.h"

namespace bqemu {

struct Result::Impl {
  Outcome outcome;
  std::vector<size_t> batch_ends;
};

Result::Result(Outcome outcome) {
  Impl impl{std::move(outcome)};
  if (impl.outcome.rows != nullptr) {
    size_t end = 0;
    for (const Batch& batch : impl.outcome.rows->batches)
      impl.batch_ends.push_back(end += batch.size);
  }
  impl_ = std::make_shared<const Impl>(std::move(impl));
}

const Statistics& Result::statistics() const { return impl_->outcome.statistics; }
Position Result::position() const { return impl_->outcome.position; }

const RowSet* Result::row_set() const { return impl_->outcome.rows.get(); }
std::span<const Field> Result::schema() const {
  return has_rows() ? row_set()->schema : std::span<const Field>();
}
size_t Result::row_count() const {
  return impl_->batch_ends.empty() ? 0 : impl_->batch_ends.back();
}

Value Result::at(size_t row, size_t column) const {
  const auto end = std::ranges::upper_bound(impl_->batch_ends, row);
  const Batch& batch = row_set()->batches[end - impl_->batch_ends.begin()];
  return batch.columns[column].GetValue(row - (*end - batch.size));
}

std::vector<Value> Result::row(size_t index) const {
  std::vector<Value> values;
  values.reserve(schema().size());
  for (size_t column = 0; column < schema().size(); ++column) values.push_back(at(index, column));
  return values;
}

std::vector<std::vector<Value>> Result::rows() const {
  std::vector<std::vector<Value>> all;
  all.reserve(row_count());
  for (size_t index = 0; index < row_count(); ++index) all.push_back(row(index));
  return all;
}

}  // namespace bqemu
