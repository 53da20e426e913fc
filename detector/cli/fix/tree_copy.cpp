#include "detector/cli/fix/tree_copy.h"

#include <vector>

namespace spawnsan::cli {
namespace fs = std::filesystem;
namespace {

constexpr std::uintmax_t kMostBytes = std::uintmax_t{4} << 30;
constexpr const char *kCMakeCache = "CMakeCache.txt";

std::vector<fs::directory_entry> entriesToCopy(const fs::path &root, const fs::path &skipped) {
  std::vector<fs::directory_entry> entries;
  std::uintmax_t bytes = 0;
  for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied), end;
       entry != end; ++entry) {
    const fs::path &path = entry->path();
    std::error_code unreadable;
    if (path.filename() == ".git" || path.filename() == kCMakeCache ||
        fs::exists(path / kCMakeCache, unreadable) || fs::equivalent(path, skipped, unreadable)) {
      entry.disable_recursion_pending();
      continue;
    }
    entries.push_back(*entry);
    if (fs::is_regular_file(entry->symlink_status())) bytes += entry->file_size();
    if (bytes > kMostBytes)
      throw std::runtime_error('\'' + root.string() +
                               "' holds over 4 GB, too much to copy; name a part of it with --source-root");
  }
  return entries;
}

} // namespace

void copyTree(const fs::path &from, const fs::path &to, const fs::path &skipped) {
  fs::create_directories(to);
  for (const fs::directory_entry &entry : entriesToCopy(from, skipped)) {
    const fs::path copy = to / entry.path().lexically_relative(from);
    if (entry.is_symlink()) {
      fs::copy_symlink(entry, copy);
    } else if (entry.is_directory()) {
      fs::create_directory(copy);
    } else if (entry.is_regular_file()) {
      fs::copy_file(entry, copy);
      fs::last_write_time(copy, entry.last_write_time());
    }
  }
}

} // namespace spawnsan::cli
