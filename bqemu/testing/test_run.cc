#include "bqemu/testing/test_run.h"

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <set>

#include <re2/re2.h>

#include "bqemu/base/error.h"
#include "bqemu/base/thread_pool.h"

namespace bqemu::testing {
namespace {

namespace fs = std::filesystem;

void AddFilesBelow(const fs::path& directory, std::set<std::string>& files) {
  for (const fs::directory_entry& entry :
       fs::directory_iterator(directory, fs::directory_options::skip_permission_denied)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || name == "node_modules") continue;
    if (entry.is_directory()) {
      if (!entry.is_symlink()) AddFilesBelow(entry.path(), files);
    } else if (name.ends_with("_test.sql") || name.ends_with("_test.yaml") ||
               name.ends_with("_test.yml")) {
      files.insert(entry.path().lexically_normal());
    }
  }
}

FileRecord RunFile(const std::string& path, const RE2& filter, const Database& base,
                   const TestSettings& settings, ThreadPool& threads) {
  const absl::StatusOr<TestFile> file = TestFile::Read(path, base, settings);
  if (!file.ok()) return {path, {{"", {std::string(file.status().message()) + "\n"}}}};
  std::vector<size_t> chosen;
  for (size_t i = 0; i < file->size(); ++i) {
    if (RE2::PartialMatch(path + ": " + file->name(i), filter) ||
        RE2::PartialMatch(file->name(i), filter))
      chosen.push_back(i);
  }
  FileRecord record{path, std::vector<TestRecord>(chosen.size())};
  threads.ParallelFor(chosen.size(), [&](size_t i) {
    const auto start = std::chrono::steady_clock::now();
    record.tests[i] = {file->name(chosen[i]), file->Run(chosen[i]),
                       std::chrono::steady_clock::now() - start};
  });
  return record;
}

}  // namespace

std::vector<std::string> FindTestFiles(const std::vector<std::string>& paths) {
  std::set<std::string> files;
  for (const std::string& path : paths) {
    if (!fs::exists(path))
      FailAs(Reason::kNotFound, "cannot read %s: No such file or directory", path);
    fs::is_directory(path) ? AddFilesBelow(path, files)
                           : void(files.insert(fs::path(path).lexically_normal()));
  }
  return {files.begin(), files.end()};
}

std::function<bool(const std::string&)> GuardUpdates(const std::vector<std::string>& files,
                                                     const TestSettings& settings) {
  const Database base;
  std::set<fs::path> taken;
  for (const std::string& path : files) {
    const absl::StatusOr<TestFile> file = TestFile::Read(path, base, settings);
    for (const std::string& given : file.ok() ? file->GivenFiles() : std::vector<std::string>())
      taken.insert(fs::weakly_canonical(fs::absolute(given)));
  }
  return [taken = std::move(taken)](const std::string& path) mutable {
    return taken.insert(fs::weakly_canonical(fs::absolute(path))).second;
  };
}

void RunTestFiles(const std::vector<std::string>& files, const std::string& filter,
                  const TestSettings& settings, const std::function<void(FileRecord)>& report) {
  const RE2 pattern(filter, RE2::Quiet);
  if (!pattern.ok())
    FailAs(Reason::kInvalid, "the filter is not a regular expression: %s", pattern.error());
  Options shared = settings.options;
  shared.dataset.clear();
  const Database base(shared);
  ThreadPool threads(settings.may_update ? 1 : shared.threads);
  std::mutex mutex;
  std::map<size_t, FileRecord> waiting;
  size_t next = 0;
  threads.ParallelFor(files.size(), [&](size_t index) {
    FileRecord record = RunFile(files[index], pattern, base, settings, threads);
    const std::lock_guard lock(mutex);
    waiting.emplace(index, std::move(record));
    for (; waiting.contains(next); ++next) report(std::move(waiting.extract(next).mapped()));
  });
}

}  // namespace bqemu::testing
