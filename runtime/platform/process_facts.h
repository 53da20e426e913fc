// What Linux says of this process.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

namespace spawnsan::platform {

/// Zero if /proc cannot be read, as are the sizes.
std::size_t threadCount();
/// One of them only watches the others, and is not to be counted.
void discountWatcher();

struct MemoryUse {
  std::size_t reserved;
  std::size_t resident;
};
MemoryUse memoryUse();

/// The running thread's processor time. Not through the C library, whose readings a copy repeats.
std::chrono::nanoseconds timeUsed();

/// How often the process has called read() and its kin, other than for these functions.
std::size_t readCount();

/// While one lives, what is read does not count there.
class OwnReads {
public:
  OwnReads() = default;
  OwnReads(const OwnReads &) = delete;
  OwnReads &operator=(const OwnReads &) = delete;
  ~OwnReads();

private:
  std::size_t before_ = readCount();
};

/// Those that another process, or a file, could see a write to.
std::vector<std::span<char>> sharedMappings();

/// The addresses that the running thread's stack can have.
std::span<char> threadStack();

} // namespace spawnsan::platform
