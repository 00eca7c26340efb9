#include "bqemu/cli/progress.h"

#include <iostream>
#include <utility>

#include <absl/strings/str_format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "bqemu/base/utf8.h"
#include "bqemu/formats/row_writers.h"

namespace bqemu::cli {

Progress::Progress() {
  if (isatty(STDERR_FILENO) == 0) return;
  thread_ = std::thread([this] {
    std::unique_lock lock(mutex_);
    for (std::chrono::milliseconds wait(1000);
         !ended_.wait_for(lock, wait, [&] { return is_ended_; });
         wait = std::chrono::milliseconds(100))
      Draw();
    Erase();
  });
}

Progress::~Progress() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    is_ended_ = true;
  }
  ended_.notify_one();
  thread_.join();
}

void Progress::Show(std::string activity) {
  const std::lock_guard lock(mutex_);
  activity_ = std::move(activity);
  activity_.resize(ValidUtf8Prefix(activity_));
}

// A line that wrapped could not be erased.
void Progress::Draw() {
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  const TerminalText line(absl::StrFormat("[%.1f s] %s", elapsed.count(), activity_),
                          window.ws_col > 10 ? window.ws_col - 8 : 72);
  std::cerr << "\r\x1B[K" + line.text;
  is_drawn_ = true;
}

void Progress::Erase() {
  if (std::exchange(is_drawn_, false)) std::cerr << "\r\x1B[K";
}

void Progress::Flush() const {
  if (thread_.joinable()) std::cout.flush();
}

}  // namespace bqemu::cli
