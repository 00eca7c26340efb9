#include "bqemu/metadata/transfer.h"

namespace bqemu {

DecoratedName::DecoratedName(const ObjectName& written) : table(written) {
  const size_t mark = table.name.find('$');
  if (mark == std::string::npos) return;
  partition_id = table.name.substr(mark + 1);
  table.name.resize(mark);
}

}  // namespace bqemu
