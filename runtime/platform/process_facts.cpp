#include "runtime/platform/process_facts.h"

#include "runtime/platform/context.h"

#include <array>
#include <fcntl.h>
#include <pthread.h>
#include <sstream>
#include <string>
#include <sys/syscall.h>
#include <unistd.h>

namespace spawnsan::platform {
namespace {

constinit std::size_t ownReads = 0;

/// Not through the C library, whose streams and errno are the program's.
std::istringstream contentsOf(const char *path) {
  std::string text;
  const long file = directCall(SYS_open, reinterpret_cast<long>(path), O_RDONLY | O_CLOEXEC);
  std::array<char, 4096> part{};
  for (long size = file >= 0 ? 1 : 0; size > 0; ++ownReads) {
    size = directCall(SYS_read, file, reinterpret_cast<long>(part.data()), part.size());
    text.append(part.data(), std::max(size, 0L));
  }
  directCall(SYS_close, file);
  return std::istringstream(text);
}

std::size_t numberAfter(std::string_view heading, const char *path) {
  std::istringstream words = contentsOf(path);
  std::size_t number = 0;
  for (std::string word; words >> word;)
    if (word == heading) words >> number;
  return number;
}

/// A fork leaves the watcher behind.
constinit pid_t processWithWatcher = 0;

} // namespace

std::size_t threadCount() {
  const std::size_t all = numberAfter("Threads:", "/proc/self/status");
  return all != 0 && processWithWatcher == getpid() ? all - 1 : all;
}

void discountWatcher() { processWithWatcher = getpid(); }

std::size_t readCount() {
  const std::size_t own = ownReads;
  return numberAfter("syscr:", "/proc/self/io") - own;
}

OwnReads::~OwnReads() {
  const std::size_t made = readCount() - before_;
  ownReads += made;
}

std::chrono::nanoseconds timeUsed() {
  timespec time{};
  directCall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, reinterpret_cast<long>(&time));
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

MemoryUse memoryUse() {
  MemoryUse pages{};
  contentsOf("/proc/self/statm") >> pages.reserved >> pages.resident;
  return {pages.reserved * getpagesize(), pages.resident * getpagesize()};
}

std::vector<std::span<char>> sharedMappings() {
  std::vector<std::span<char>> mappings;
  std::istringstream lines = contentsOf("/proc/self/maps");
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  char dash = 0;
  for (std::string rights, rest; getline(lines >> std::hex >> begin >> dash >> end >> rights, rest);)
    if (rights[1] == 'w' && rights[3] == 's')
      mappings.emplace_back(reinterpret_cast<char *>(begin), end - begin);
  return mappings;
}

std::span<char> threadStack() {
  void *start = nullptr;
  std::size_t size = 0;
  if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
  }
  return {static_cast<char *>(start), size};
}

} // namespace spawnsan::platform
