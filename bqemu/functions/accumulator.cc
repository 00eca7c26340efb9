#include "bqemu/functions/accumulator.h"

namespace bqemu {

void UpdateWithRows(Accumulator& accumulator, Rows groups, std::span<const Column> inputs,
                    Rows rows) {
  if (rows.empty()) return;
  if (rows.size() == groups.size() && std::ranges::is_sorted(rows))
    return accumulator.Update(groups, inputs);
  Vector<RowIndex> chosen_groups(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) chosen_groups[i] = groups[rows[i]];
  std::vector<Column> chosen;
  chosen.reserve(inputs.size());
  for (const Column& input : inputs) chosen.push_back(input.Gather(rows));
  accumulator.Update(chosen_groups, chosen);
}

Vector<RowIndex> GroupMapping(size_t groups, Rows from, Rows to) {
  Vector<RowIndex> mapping(groups, kNoRow);
  for (size_t i = 0; i < from.size(); ++i) mapping[from[i]] = to[i];
  return mapping;
}

RowCollector::RowCollector(std::span<const Type> arguments) {
  arguments_.reserve(arguments.size());
  for (const Type& type : arguments) arguments_.emplace_back(type);
}

void RowCollector::Update(Rows groups, std::span<const Column> arguments) {
  if (groups_.size() + groups.size() >= kNoRow) {
    FailAs(Reason::kResourcesExceeded, "Resources exceeded during query execution: too many rows");
  }
  groups_.append(groups);
  for (size_t i = 0; i < arguments_.size(); ++i) arguments_[i].Append(arguments[i]);
}

void RowCollector::Merge(Accumulator& source, Rows from, Rows to) {
  auto& other = static_cast<RowCollector&>(source);
  const Vector<RowIndex> mapping = GroupMapping(other.group_count_, from, to);
  Vector<RowIndex> groups(other.groups_.size());
  for (size_t row = 0; row < groups.size(); ++row) groups[row] = mapping[other.groups_[row]];
  Update(groups, other.Collected().columns);
}

Batch RowCollector::Collected() {
  Batch rows{groups_.size()};
  for (ColumnBuilder& builder : arguments_) rows.columns.push_back(builder.Finish());
  return rows;
}

Column RowCollector::Finish(Call& call) {
  const GroupedRows grouped = GroupRows(groups_, group_count_);
  const bool in_order = grouped.rows.size() == groups_.size() && std::ranges::is_sorted(groups_);
  return Reduce(call, in_order ? Collected() : Collected().Gather(grouped.rows), grouped.groups);
}

}  // namespace bqemu
