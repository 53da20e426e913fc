#include "detector/process/channel/descriptor.h"

#include <array>
#include <csignal>
#include <cstddef>
#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <vector>

namespace spawnsan::channel {
namespace {

bool hasSpareDescriptors() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return false;
  for (const int end : ends) close(end);
  return true;
}

int closeCopiesAndRun(void *work) {
  close(STDIN_FILENO);
  close(STDOUT_FILENO);
  (*static_cast<std::function<void()> *>(work))();
  return 0;
}

} // namespace

// As in posix_spawn, a child shares our memory while we wait, but has its own copies of the descriptors. It
// sends no SIGCHLD, so the program's own calls of wait do not see it.
void withSpareDescriptors(std::function<void()> work) {
  if (hasSpareDescriptors()) return work();
  std::vector<std::max_align_t> stack((std::size_t{256} << 10) / sizeof(std::max_align_t));
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  const pid_t child = clone(closeCopiesAndRun, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &work);
  if (child > 0) waitpid(child, nullptr, __WCLONE);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (child < 0) work();
}

} // namespace spawnsan::channel
