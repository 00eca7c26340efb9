#include "bqemu/functions/call.h"

namespace bqemu {

std::shared_ptr<const void> CallSite::Prepared(
    size_t index, std::string_view text,
    absl::FunctionRef<std::shared_ptr<const void>()> prepare) const {
  constexpr size_t kMostRemembered = 256;
  std::pair<size_t, std::string> key(index, text);
  const std::lock_guard lock(mutex_);
  if (const auto found = prepared_.find(key); found != prepared_.end()) return found->second;
  if (prepared_.size() == kMostRemembered) prepared_.clear();
  return prepared_.emplace(std::move(key), prepare()).first->second;
}

ColumnBuilder& Call::elements() {
  if (elements_ == nullptr) elements_ = std::make_unique<ColumnBuilder>(result_type().element());
  return *elements_;
}

Buffer Call::NullRows(uint64_t except) const {
  Buffer nulls;
  for (size_t i = 0; i < arguments_.size(); ++i) {
    const Column& argument = arguments_[i];
    // The last bit stands for all further arguments.
    if (argument.nulls() == nullptr || (except >> std::min<size_t>(i, 63) & 1) != 0) continue;
    if (argument.is_flat()) {
      nulls = UnionOfNulls(nulls, argument.null_buffer(), size_);
    } else if (argument.IsNull(0)) {
      return Buffer::Filled(size_, 1);
    }
  }
  return nulls;
}

}  // namespace bqemu
