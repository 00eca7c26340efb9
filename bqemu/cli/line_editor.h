#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace bqemu::cli {

// Reads lines from a terminal, with editing, history and completion.
class LineEditor {
 public:
  // Gives all the words that may take the place of `word`.
  using Completer = std::function<std::vector<std::string>(const std::string& word)>;

  struct Input {
    std::optional<std::string> line;  // Without its end. Empty at the end of the input.
    bool is_interrupted = false;
  };

  LineEditor(Completer complete, std::string history_file);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  Input Read(std::string prompt);
  void Remember(const std::string& entry);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace bqemu::cli
