#include <filesystem>
#include <fstream>
#include <string>

#include <unistd.h>

#include "bqemu/testing/test_file.h"
#include "tests/fuzz/support.h"

void bqemu::fuzz::Try(std::string_view input) {
  // These would let a test reach files outside its folder.
  if (input.contains("data_dir") || input.contains('/')) return;
  const std::string path =
      std::filesystem::temp_directory_path() / ("bqemu_" + std::to_string(getpid()) + "_test.yaml");
  std::ofstream(path) << input;
  const Database base = NewDatabase();
  const testing::TestSettings settings{.options = SmallOptions(), .shuffles = 1};
  const absl::StatusOr<testing::TestFile> file = testing::TestFile::Read(path, base, settings);
  std::filesystem::remove(path);
  Check(file.status());
  for (size_t test = 0; file.ok() && test < file->size(); ++test)
    RejectInternalError(file->Run(test).failure);
}
