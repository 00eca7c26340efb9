#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "bqemu/column/batch.h"
#include "bqemu/column/builder.h"
#include "bqemu/column/grouped_rows.h"
#include "bqemu/column/key_table.h"
#include "bqemu/functions/call.h"

namespace bqemu {

// The state of one aggregate for any number of groups. It serves GROUP BY and OVER alike.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  // Adds empty groups, up to `groups`.
  virtual void Resize(size_t groups) = 0;

  // Adds row i of the arguments, which are not dictionaries, to groups[i].
  virtual void Update(Rows groups, std::span<const Column> arguments) = 0;

  // For each i in turn, adds all that group from[i] of `source` holds to group to[i].
  // `source` is of the same class. Unless keeps_rows(), it may be this very one.
  virtual void Merge(Accumulator& source, Rows from, Rows to) = 0;

  // The results of the first call.size() groups.
  virtual Column Finish(Call& call) = 0;

  // Whether a group's state is as large as its input.
  virtual bool keeps_rows() const { return false; }
};

// The base of an aggregate that needs all of a group's rows at once, as ARRAY_AGG does.
class RowCollector : public Accumulator {
 public:
  explicit RowCollector(std::span<const Type> arguments);

  void Resize(size_t groups) final { group_count_ = groups; }
  void Update(Rows groups, std::span<const Column> arguments) final;
  void Merge(Accumulator& source, Rows from, Rows to) final;
  Column Finish(Call& call) final;
  bool keeps_rows() const final { return true; }

 protected:
  // `rows` are the arguments, group after group; `groups` says where each of call.size() is.
  virtual Column Reduce(Call& call, const Batch& rows, const Vector<ArrayCell>& groups) = 0;

 private:
  Batch Collected();

  size_t group_count_ = 0;
  Vector<RowIndex> groups_;
  std::vector<ColumnBuilder> arguments_;
};

// Updates `accumulator` with just some of the rows.
void UpdateWithRows(Accumulator& accumulator, Rows groups, std::span<const Column> inputs,
                    Rows rows);

// For each of `groups` groups, its entry in `to` if `from` names it, and otherwise kNoRow.
Vector<RowIndex> GroupMapping(size_t groups, Rows from, Rows to);

}  // namespace bqemu
