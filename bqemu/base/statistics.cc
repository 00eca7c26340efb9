#include "bqemu/base/statistics.h"

namespace bqemu {

void Statistics::Add(const Statistics& other) {
  bytes_processed += other.bytes_processed;
  bytes_billed += other.bytes_billed;
  partitions_read += other.partitions_read;
  partitions_rewritten += other.partitions_rewritten;
  for (const auto& [table, use] : other.tables) {
    tables[table].read.insert(use.read.begin(), use.read.end());
    tables[table].rewritten.insert(use.rewritten.begin(), use.rewritten.end());
  }
}

}  // namespace bqemu
