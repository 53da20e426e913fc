#include "detector/cli/running/shared_log.h"

#include "detector/process/channel/protocol.h"
#include "detector/report/files.h"

#include <algorithm>
#include <charconv>
#include <fcntl.h>
#include <map>
#include <sys/mman.h>
#include <sys/resource.h>
#include <system_error>

namespace spawnsan::cli {
namespace {

/// `ulimit -f` holds for shared memory too.
std::size_t largestCapacity() {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  return std::min<std::uint64_t>(limit.rlim_cur, channel::kLargestLog);
}

} // namespace

SharedLog::SharedLog(const std::string &settings)
    : memory_(memfd_create("spawnsan-log", MFD_CLOEXEC | MFD_ALLOW_SEALING)),
      firstEntry_(sizeof(channel::LogHeader) + settings.size()), capacity_(largestCapacity()) {
  if (!memory_) throw std::system_error(errno, std::generic_category());
  if (capacity_ < firstEntry_) throw std::system_error(EFBIG, std::generic_category());
  const channel::LogHeader header{capacity_, settings.size(), firstEntry_, 0, 0};
  const std::string start = std::string(reinterpret_cast<const char *>(&header), sizeof header) + settings;
  if (ftruncate(memory_.get(), capacity_) != 0 || report::writeAll(memory_.get(), start) != start.size())
    throw std::system_error(errno, std::generic_category());
}

bool SharedLog::tryToSeal() const { return fcntl(memory_.get(), F_ADD_SEALS, F_SEAL_WRITE) == 0; }

LogContents SharedLog::read() const {
  // A faulty program may have written anything here.
  channel::LogHeader header{};
  const bool hasHeader = pread(memory_.get(), &header, sizeof header, 0) == sizeof header;
  std::string bytes(std::clamp<std::uint64_t>(header.end, firstEntry_, capacity_) - firstEntry_, '\0');
  const bool hasEntries = pread(memory_.get(), bytes.data(), bytes.size(), firstEntry_) == std::ssize(bytes);

  std::map<std::uint64_t, std::vector<std::string>> byWriter;
  std::string_view rest = bytes;
  for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
    const std::string_view entry = rest.substr(0, end + 1);
    rest.remove_prefix(entry.size());
    std::uint64_t writer = 0;
    const auto [space, error] = std::from_chars(entry.begin(), entry.end(), writer);
    if (error == std::errc() && entry.find('\0') == std::string_view::npos)
      byWriter[writer].emplace_back(space + 1, entry.end());
  }

  LogContents contents;
  contents.hasLostRecords =
      !hasHeader || !hasEntries || header.lostRecords != 0 || header.writers > byWriter.size();
  for (auto &[writer, records] : byWriter) contents.writers.push_back(std::move(records));
  return contents;
}

} // namespace spawnsan::cli
