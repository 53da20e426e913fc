#include "detector/check/trials/mailbox.h"

#include "runtime/platform/context.h"
#include "runtime/platform/process_facts.h"

#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <utility>

namespace spawnsan {

using platform::directCall;

namespace {

constinit Mailbox *own = nullptr;

} // namespace

void *mapShared(std::size_t size) {
  const long start =
      directCall(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  return start > 0 ? reinterpret_cast<void *>(start) : nullptr;
}

std::size_t affordableCopies() {
  constexpr std::size_t kMemoryForAll = std::size_t{2} << 30;
  return kMemoryForAll / std::max<std::size_t>(platform::memoryUse().resident, 1);
}

bool Mailbox::put(std::string_view message) {
  const std::size_t size = message.size();
  if (used_ + sizeof size + size > bytes_.size()) return false;
  std::memcpy(&bytes_[used_], &size, sizeof size);
  used_ += sizeof size + message.copy(&bytes_[used_ + sizeof size], size);
  return true;
}

std::vector<std::string> Mailbox::takeMessages() {
  std::vector<std::string> messages;
  for (std::string_view rest(bytes_.data(), std::exchange(used_, 0)); !rest.empty();) {
    std::size_t size = 0;
    std::memcpy(&size, rest.data(), sizeof size);
    messages.emplace_back(rest.substr(sizeof size, size));
    rest.remove_prefix(sizeof size + size);
  }
  return messages;
}

bool Mailbox::startCopy(platform::Kinship kinship) {
  ending_ = {Outcome::Crashed};
  if (const long copy = platform::forkUnseen(kinship); copy != 0) {
    copy_ = copy;
    return false;
  }
  own = this;
  if (!platform::stopSharingFiles()) leave(Outcome::NoCopy);
  return true;
}

void Mailbox::awaitCopy() {
  if (copy_ < 0)
    ending_ = {Outcome::NoCopy};
  else if (platform::reap(copy_) == SIGKILL)
    ending_ = {Outcome::ReachedBound};
}

bool Mailbox::runCopy() {
  if (startCopy()) return true;
  awaitCopy();
  return false;
}

void Mailbox::send(std::string_view message) {
  if (!own->put(message)) leave(Outcome::ReachedBound);
}

void Mailbox::presume(const Ending &ending) { own->ending_ = ending; }

void Mailbox::leave(const Ending &ending) {
  presume(ending);
  directCall(SYS_exit_group, 0);
  __builtin_unreachable();
}

} // namespace spawnsan
