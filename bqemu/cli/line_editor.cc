#include "bqemu/cli/line_editor.h"

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <iostream>
#include <utility>

#include <absl/strings/ascii.h>
#include <histedit.h>

#include "bqemu/base/text.h"
#include "bqemu/base/utf8.h"

namespace bqemu::cli {

struct LineEditor::Impl {
  static Impl& Of(EditLine* editor) {
    void* data = nullptr;
    el_get(editor, EL_CLIENTDATA, &data);
    return *static_cast<Impl*>(data);
  }

  static char* Prompt(EditLine* editor) { return Of(editor).prompt.data(); }

  static unsigned char Complete(EditLine* editor, int /*key*/) {
    constexpr size_t kMostListed = 60;
    const LineInfo* line = el_line(editor);
    const char* start = line->cursor;
    while (start > line->buffer && (absl::ascii_isalnum(start[-1]) || start[-1] == '_' ||
                                    start[-1] == '.' || (start[-1] & 0x80) != 0))
      --start;
    const std::string word(start, line->cursor);
    if (word.empty()) return el_insertstr(editor, "  ") == 0 ? CC_REFRESH : CC_ERROR;
    const std::vector<std::string> words = Of(editor).complete(word);
    if (words.empty()) return CC_ERROR;
    std::string shared = words[0];
    for (const std::string& other : words) {
      const auto is_same = [](char a, char b) { return AsciiLower(a) == AsciiLower(b); };
      shared.erase(std::ranges::mismatch(shared, other, is_same).in1, shared.end());
    }
    shared.resize(ValidUtf8Prefix(shared));
    if (shared.size() > word.size() || words.size() == 1) {
      el_deletestr(editor, static_cast<int>(CountCharacters(word)));
      return el_insertstr(editor, shared.c_str()) == 0 ? CC_REFRESH : CC_ERROR;
    }
    std::cout << '\n'
              << Join(std::span(words).first(std::min(words.size(), kMostListed)), "  ")
              << (words.size() > kMostListed ? "  ...\n" : "\n") << std::flush;
    return CC_REDISPLAY;
  }

  Completer complete;
  std::string history_file;
  std::string prompt;
  std::unique_ptr<History, decltype(&history_end)> entries{history_init(), history_end};
  std::unique_ptr<EditLine, decltype(&el_end)> editor{el_init("bqemu", stdin, stdout, stderr),
                                                      el_end};
  HistEvent event{};
};

LineEditor::LineEditor(Completer complete, std::string history_file) {
  constexpr int kMostEntries = 2'000;
  // Scripts are UTF-8, whatever the locale says.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  impl_.reset(new Impl{std::move(complete), std::move(history_file)});
  History* entries = impl_->entries.get();
  history(entries, &impl_->event, H_SETSIZE, kMostEntries);
  history(entries, &impl_->event, H_SETUNIQUE, 1);
  history(entries, &impl_->event, H_LOAD, impl_->history_file.c_str());
  EditLine* editor = impl_->editor.get();
  el_set(editor, EL_CLIENTDATA, impl_.get());
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_PROMPT, Impl::Prompt);
  el_set(editor, EL_HIST, history, entries);
  el_set(editor, EL_ADDFN, "complete", "Complete a name", Impl::Complete);
  for (const auto& [key, action] : {std::pair("^I", "complete"),
                                    {"^R", "em-inc-search-prev"},
                                    {"^W", "ed-delete-prev-word"},
                                    {"\\e[3~", "ed-delete-next-char"},
                                    {"\\e[1~", "ed-move-to-beg"},
                                    {"\\e[4~", "ed-move-to-end"}})
    el_set(editor, EL_BIND, key, action, nullptr);
}

LineEditor::~LineEditor() = default;

LineEditor::Input LineEditor::Read(std::string prompt) {
  impl_->prompt = std::move(prompt);
  int count = 0;
  const char* text = el_gets(impl_->editor.get(), &count);
  if (text == nullptr) return {std::nullopt, count < 0 && errno == EINTR};
  std::string line = text;
  if (line.ends_with('\n')) line.pop_back();
  return {std::move(line)};
}

void LineEditor::Remember(const std::string& entry) {
  history(impl_->entries.get(), &impl_->event, H_ENTER, entry.c_str());
  history(impl_->entries.get(), &impl_->event, H_SAVE, impl_->history_file.c_str());
}

}  // namespace bqemu::cli
