#include "detector/process/channel/outbox.h"

#include "detector/process/channel/address.h"

#include <bit>
#include <cassert>
#include <cerrno>
#include <cstdlib>
#include <new>
#include <sys/mman.h>
#include <sys/syscall.h>

namespace spawnsan::channel {
namespace {

Descriptor connectToCommand(const Topic &topic) {
  if (const std::string directory = directoryOf(topic); !directory.empty())
    if (Descriptor socket = Address(topic, directory).connect()) return socket;
  for (const ProcessEntry &ancestor : lineageOf("self")) {
    Descriptor socket = Address(topic, ancestor).connect();
    if (!socket) continue;
    // Anyone can take an abstract name.
    if (const pid_t owner = peerOf(socket).pid; owner == ancestor.id || owner == 0) return socket;
  }
  for (const int link : inheritedLinks(topic))
    if (Descriptor socket = Address(link).connect()) return socket;
  return Descriptor();
}

} // namespace

std::string directoryOf(const Topic &topic) {
  const char *directory = std::getenv(topic.variable);
  return directory ? directory : "";
}

Outbox *Outbox::connect(const Topic &topic) {
  const int programErrno = errno;
  void *memory = MAP_FAILED;
  withSpareDescriptors([&] {
    // The command counts this process as running while the socket is open or the log is mapped.
    const Descriptor socket = connectToCommand(topic);
    if (const Descriptor log = socket ? receiveLog(socket) : Descriptor())
      memory = mmap(nullptr, kSmallestView, PROT_READ | PROT_WRITE, MAP_SHARED, log.get(), 0);
  });
  errno = programErrno;
  return memory == MAP_FAILED ? nullptr : new Outbox(static_cast<char *>(memory));
}

std::string_view Outbox::settings() {
  const char *log = view(sizeof(LogHeader) + header().settingsSize);
  if (!log) throw std::bad_alloc();
  return {log + sizeof(LogHeader), header().settingsSize};
}

Outbox::Writer Outbox::addWriter() { return std::atomic_ref(header().writers)++; }

void Outbox::send(Writer writer, std::string_view record) {
  assert(record.find('\n') == record.size() - 1);
  const std::string entry = '\n' + std::to_string(writer) + ' ' + std::string(record);
  const std::uint64_t start = std::atomic_ref(header().end).fetch_add(entry.size());
  const std::uint64_t end = start + entry.size();
  if (char *log = end <= header().capacity ? view(end) : nullptr)
    entry.copy(log + start, entry.size());
  else
    ++std::atomic_ref(header().lostRecords);
}

char *Outbox::view(std::uint64_t size) {
  const std::size_t index = std::bit_width((size - 1) / kSmallestView);
  if (index >= views_.size()) return nullptr;
  if (!views_[index]) {
    const int programErrno = errno;
    // With an old size of zero, mremap maps shared memory once more, and needs no descriptor for it.
    const long address =
        syscall(SYS_mremap, views_.front().load(), 0L, kSmallestView << index, MREMAP_MAYMOVE);
    if (address != -1) views_[index] = reinterpret_cast<char *>(address);
    errno = programErrno;
  }
  return views_[index];
}

} // namespace spawnsan::channel
