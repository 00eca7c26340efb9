#include "bqemu/formats/data_directory.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "bqemu/base/error.h"

namespace bqemu {
namespace {

namespace fs = std::filesystem;

fs::path RootOf(const FileSupport& files, std::string_view uri) {
  if (files.directory.empty()) {
    FailAs(Reason::kAccessDenied,
           "Access Denied: File %s: SQL reaches no file unless a directory is named, as with "
           "--data-dir",
           uri);
  }
  std::error_code failure;
  fs::path root = fs::canonical(files.directory, failure);
  if (failure)
    FailAs(Reason::kInvalid, "Data directory %s: %s", files.directory, failure.message());
  return root;
}

fs::path Confine(const fs::path& root, const fs::path& path, std::string_view uri) {
  std::error_code failure;
  // Without "..", which after a missing directory would hide a link from the second step.
  fs::path real = fs::weakly_canonical((root / path).lexically_normal(), failure);
  if (failure || uri.contains('\0') || std::ranges::mismatch(root, real).in1 != root.end() ||
      fs::is_other(real, failure)) {
    FailAs(Reason::kAccessDenied, "Access Denied: File %s is not a file in the data directory",
           uri);
  }
  return real;
}

std::string_view WithoutScheme(std::string_view uri) {
  const size_t scheme = uri.find("://");
  return scheme == uri.npos ? uri : uri.substr(scheme + 3);
}

}  // namespace

std::string ResolveUri(const FileSupport& files, std::string_view uri) {
  return Confine(RootOf(files, uri), WithoutScheme(uri), uri);
}

std::vector<std::string> FindFiles(const FileSupport& files, std::string_view uri) {
  const fs::path root = RootOf(files, uri);
  const std::string_view pattern = WithoutScheme(uri);
  const size_t star = pattern.find('*');
  std::vector<std::string> found;
  std::error_code missing;
  if (star == pattern.npos) {
    const fs::path file = Confine(root, pattern, uri);
    if (fs::is_regular_file(file, missing)) found.push_back(file);
  } else {
    const fs::path before(pattern.substr(0, star));
    const std::string_view after = pattern.substr(star + 1);
    if (after.contains('*'))
      FailAs(Reason::kInvalid, "Using multiple asterisks in a source URI is not supported: %s",
             uri);
    const fs::path folder = Confine(root, before.parent_path(), uri);
    const std::string prefix = folder / before.filename();
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
             folder, fs::directory_options::skip_permission_denied, missing)) {
      const std::string& path = entry.path().native();
      if (path.starts_with(prefix) &&
          std::string_view(path).substr(prefix.size()).ends_with(after) &&
          entry.is_regular_file(missing)) {
        found.push_back(Confine(root, path, uri));
      }
    }
  }
  if (found.empty()) FailAs(Reason::kNotFound, "Not found: URI %s", uri);
  std::ranges::sort(found);
  return found;
}

}  // namespace bqemu
