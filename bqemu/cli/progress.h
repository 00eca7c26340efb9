#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace bqemu::cli {

// After a second, keeps a line on standard error that says what is going on and for how long. It
// does nothing unless that is a terminal.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void Show(std::string activity);

  // Takes the line away while `print` writes.
  template <typename Print>
  void Interrupt(Print print) {
    const std::lock_guard lock(mutex_);
    Erase();
    print();
    Flush();
  }

 private:
  void Draw();
  void Erase();
  void Flush() const;

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable ended_;
  std::string activity_;
  bool is_drawn_ = false;
  bool is_ended_ = false;
  std::thread thread_;
};

}  // namespace bqemu::cli
