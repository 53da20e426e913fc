#include "runtime/platform/confinement.h"

#include "runtime/platform/context.h"
#include "runtime/platform/libc.h"
#include "runtime/platform/process_facts.h"

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <map>
#include <poll.h>
#include <sched.h>
#include <set>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

namespace spawnsan::platform {
namespace {

/// Every descriptor that can be written to leads nowhere by now.
constexpr std::array kHarmless{SYS_write,
                               SYS_writev,
                               SYS_pwrite64,
                               SYS_mmap,
                               SYS_munmap,
                               SYS_mprotect,
                               SYS_madvise,
                               SYS_mremap,
                               SYS_brk,
                               SYS_msync,
                               SYS_mincore,
                               SYS_process_vm_readv,
                               SYS_close,
                               SYS_dup,
                               SYS_dup2,
                               SYS_dup3,
                               SYS_lseek,
                               SYS_fstat,
                               SYS_newfstatat,
                               SYS_stat,
                               SYS_lstat,
                               SYS_statx,
                               SYS_access,
                               SYS_faccessat,
                               SYS_faccessat2,
                               SYS_readlink,
                               SYS_getdents64,
                               SYS_getcwd,
                               SYS_chdir,
                               SYS_fcntl,
                               SYS_pipe,
                               SYS_pipe2,
                               SYS_getpid,
                               SYS_gettid,
                               SYS_getppid,
                               SYS_getuid,
                               SYS_geteuid,
                               SYS_getgid,
                               SYS_getegid,
                               SYS_uname,
                               SYS_sysinfo,
                               SYS_getrusage,
                               SYS_times,
                               SYS_getrandom,
                               SYS_getcpu,
                               SYS_clock_gettime,
                               SYS_clock_getres,
                               SYS_gettimeofday,
                               SYS_nanosleep,
                               SYS_clock_nanosleep,
                               SYS_sched_yield,
                               SYS_rt_sigaction,
                               SYS_sigaltstack,
                               SYS_rt_sigreturn,
                               SYS_rt_sigprocmask,
                               SYS_sched_getaffinity,
                               SYS_set_robust_list,
                               SYS_rseq,
                               SYS_arch_prctl,
                               SYS_membarrier,
                               SYS_exit,
                               SYS_exit_group};

constexpr std::array kPretended{SYS_unlink,    SYS_unlinkat,  SYS_rename,
                                SYS_renameat,  SYS_renameat2, SYS_mkdir,
                                SYS_mkdirat,   SYS_rmdir,     SYS_chmod,
                                SYS_fchmod,    SYS_fsync,     SYS_fdatasync,
                                SYS_ftruncate, SYS_fallocate, SYS_flock,
                                SYS_alarm,     SYS_setitimer, SYS_utimensat,
                                SYS_mlock,     SYS_fadvise64, SYS_sched_setaffinity};

constinit void (*refuseCall)(long, bool) = nullptr;

long asArgument(const void *pointer) { return reinterpret_cast<long>(pointer); }

long openNowhere() { return directCall(SYS_open, asArgument("/dev/null"), O_WRONLY); }

/// Reading it takes nothing away from anyone else.
bool canBeReadAgain(const struct stat &file) {
  constexpr unsigned kMemoryDevices = 1;
  return S_ISREG(file.st_mode) || S_ISDIR(file.st_mode) ||
         (S_ISCHR(file.st_mode) && major(file.st_rdev) == kMemoryDevices);
}

bool replaceDescriptor(int descriptor) {
  struct stat file{};
  // The listing's own has been closed.
  if (fstat(descriptor, &file) != 0) return true;
  long own = -1;
  if (canBeReadAgain(file) && (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) {
    own = directCall(SYS_open, asArgument(("/proc/self/fd/" + std::to_string(descriptor)).c_str()), O_RDONLY);
    directCall(SYS_lseek, own, directCall(SYS_lseek, descriptor, 0, SEEK_CUR), SEEK_SET);
  }
  if (own < 0) own = openNowhere();
  return directCall(SYS_dup2, own, descriptor) == descriptor && directCall(SYS_close, own) == 0;
}

/// A pipe between the program's own threads becomes a new one with the same contents. Returns its
/// descriptors.
std::set<int> replaceOwnPipes(const std::vector<int> &descriptors) {
  std::map<ino_t, std::array<std::vector<int>, 2>> endsByPipe;
  for (const int descriptor : descriptors)
    if (struct stat file{}; fstat(descriptor, &file) == 0 && S_ISFIFO(file.st_mode))
      endsByPipe[file.st_ino][(fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY ? 0 : 1].push_back(
          descriptor);
  std::set<int> replaced;
  for (const auto &[inode, ends] : endsByPipe) {
    std::array<int, 2> own{};
    if (ends[0].empty() || ends[1].empty() || pipe(own.data()) != 0) continue;
    directCall(SYS_tee, ends[0].front(), own[1], INT_MAX, SPLICE_F_NONBLOCK);
    for (const std::size_t side : {0, 1}) {
      fcntl(own[side], F_SETFL, fcntl(ends[side].front(), F_GETFL));
      for (const int descriptor : ends[side]) replaced.insert(dup2(own[side], descriptor));
      close(own[side]);
    }
  }
  return replaced;
}

bool replaceMapping(std::span<char> shared) {
  // A trial that touches a larger one crashes, which is better than copying it each time.
  constexpr std::size_t kLargest = std::size_t{256} << 20;
  const bool isCopied = shared.size() <= kLargest;
  const long own = directCall(SYS_mmap, 0, shared.size(), isCopied ? PROT_READ | PROT_WRITE : PROT_NONE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  if (own < 0) return false;
  if (isCopied) {
    // This stops at the end of a file, where reading the mapping would raise a signal.
    iovec to{reinterpret_cast<void *>(own), shared.size()};
    iovec from{shared.data(), shared.size()};
    process_vm_readv(getpid(), &to, 1, &from, 1, 0);
  }
  return directCall(SYS_mremap, own, shared.size(), shared.size(), MREMAP_MAYMOVE | MREMAP_FIXED,
                    asArgument(shared.data())) > 0;
}

long openConfined(long directory, long path, long flags) {
  if ((flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != O_RDONLY) return openNowhere();
  if (struct stat file{};
      directCall(SYS_newfstatat, directory, path, asArgument(&file), 0) == 0 && !canBeReadAgain(file))
    refuseCall(SYS_openat, true);
  return directCall(SYS_openat, directory, path, flags);
}

/// A pipe here is the copy's own, so nothing could end a wait for it.
bool canRead(long descriptor) {
  pollfd ready{static_cast<int>(descriptor), POLLIN, 0};
  return (directCall(SYS_fcntl, descriptor, F_GETFL) & O_ACCMODE) != O_WRONLY &&
         directCall(SYS_poll, asArgument(&ready), 1, 0) == 1;
}

void onTrappedCall(int /*signal*/, siginfo_t *details, void *context) {
  auto &registers = static_cast<ucontext_t *>(context)->uc_mcontext.gregs;
  const long call = details->si_syscall;
  const std::array<long, 4> given{registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                                  registers[REG_R10]};
  if (call == SYS_open) {
    registers[REG_RAX] = openConfined(AT_FDCWD, given[0], given[1]);
  } else if (call == SYS_openat) {
    registers[REG_RAX] = openConfined(given[0], given[1], given[2]);
  } else if (call == SYS_read || call == SYS_readv || call == SYS_pread64) {
    if (!canRead(given[0])) refuseCall(call, true);
    registers[REG_RAX] = directCall(call, given[0], given[1], given[2], given[3]);
  } else if ((call == SYS_kill || call == SYS_tgkill) && given[0] == getpid()) {
    registers[REG_RAX] = directCall(call, given[0], given[1], given[2]);
  } else {
    refuseCall(call, false);
  }
}

class Filter {
public:
  Filter() {
    load(offsetof(seccomp_data, arch));
    code_.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 1, 0));
    give(SECCOMP_RET_KILL_PROCESS);
    load(offsetof(seccomp_data, args[5]));
    giveIfEqual(kDirectCallMark, SECCOMP_RET_ALLOW);
  }

  void answer(unsigned call, unsigned action) {
    load(offsetof(seccomp_data, nr));
    giveIfEqual(call, action);
  }

  void allowIf(unsigned call, unsigned argument, unsigned mask, unsigned value) {
    load(offsetof(seccomp_data, nr));
    code_.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4));
    load(offsetof(seccomp_data, args) + (argument * sizeof(std::uint64_t)));
    code_.push_back(BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask));
    giveIfEqual(value, SECCOMP_RET_ALLOW);
  }

  bool install() {
    give(SECCOMP_RET_TRAP);
    const sock_fprog program{static_cast<unsigned short>(code_.size()), code_.data()};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
  }

private:
  void load(unsigned offset) { code_.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)); }
  void give(unsigned action) { code_.push_back(BPF_STMT(BPF_RET | BPF_K, action)); }
  void giveIfEqual(unsigned value, unsigned action) {
    code_.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1));
    give(action);
  }

  std::vector<sock_filter> code_;
};

siginfo_t awaitEnd(idtype_t kind, long child, int flags) {
  siginfo_t ending{};
  while (directCall(SYS_waitid, kind, child, asArgument(&ending), WEXITED | __WALL | flags) == -EINTR) {
  }
  return ending;
}

} // namespace

long forkUnseen(Kinship kinship) {
  const bool isSibling = kinship == Kinship::Sibling;
  const pid_t parent = isSibling ? getppid() : getpid();
  const long child = directCall(SYS_clone, CLONE_UNTRACED | (isSibling ? CLONE_PARENT : 0));
  if (child != 0) return child;
  directCall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) directCall(SYS_exit_group, 0);
  return 0;
}

bool hasEnded(long child) {
  siginfo_t ending{};
  return directCall(SYS_waitid, P_PID, child, asArgument(&ending), WEXITED | __WALL | WNOWAIT | WNOHANG) !=
             0 ||
         ending.si_pid != 0;
}

long awaitAnyChild() { return awaitEnd(P_ALL, 0, WNOWAIT).si_pid; }

int reap(long child) {
  const siginfo_t ending = awaitEnd(P_PID, child, 0);
  return ending.si_code != CLD_EXITED ? ending.si_status : 0;
}

bool stopSharingFiles() {
  std::error_code error;
  std::vector<int> descriptors;
  for (const auto &entry : std::filesystem::directory_iterator("/proc/self/fd", error))
    descriptors.push_back(std::stoi(entry.path().filename()));
  const std::set<int> pipes = replaceOwnPipes(descriptors);
  std::erase_if(descriptors, [&](int descriptor) { return pipes.contains(descriptor); });
  return !error && std::ranges::all_of(descriptors, replaceDescriptor);
}

bool stopSharingMemory(std::span<char> kept) {
  return std::ranges::all_of(sharedMappings(), [&](std::span<char> mapping) {
    return mapping.data() == kept.data() || replaceMapping(mapping);
  });
}

bool confine(void (*refuse)(long, bool)) {
  refuseCall = refuse;
  struct sigaction action{};
  action.sa_sigaction = onTrappedCall;
  action.sa_flags = SA_SIGINFO;
  SPAWNSAN_REAL(sigaction)(SIGSYS, &action, nullptr);
  sigaddset(&action.sa_mask, SIGSYS);
  sigprocmask(SIG_UNBLOCK, &action.sa_mask, nullptr);
  // A crash must leave no core file.
  prctl(PR_SET_DUMPABLE, 0);

  constexpr unsigned kAll = ~0U;
  Filter filter;
  for (const unsigned call : kHarmless) filter.answer(call, SECCOMP_RET_ALLOW);
  for (const unsigned call : kPretended) filter.answer(call, SECCOMP_RET_ERRNO);
  filter.answer(SYS_ioctl, SECCOMP_RET_ERRNO | ENOTTY);
  // Its flags cannot be seen, and the C library falls back on clone.
  filter.answer(SYS_clone3, SECCOMP_RET_ERRNO | ENOSYS);
  filter.allowIf(SYS_clone, 0, CLONE_THREAD, CLONE_THREAD);
  filter.allowIf(SYS_prctl, 0, kAll, PR_SET_NAME);
  filter.allowIf(SYS_prlimit64, 0, kAll, 0);
  // No other thread is there to end a wait.
  for (const unsigned wake : {FUTEX_WAKE, FUTEX_WAKE_BITSET})
    filter.allowIf(SYS_futex, 1, FUTEX_CMD_MASK, wake);
  return filter.install();
}

} // namespace spawnsan::platform
