#include "instrumentation/driver/run_clang.h"

#include "instrumentation/driver/link_map.h"
#include "instrumentation/driver/response_files.h"
#include "runtime/abi/linked_objects.h"
#include "runtime/platform/elf_sections.h"

#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>

#include <csignal>
#include <filesystem>
#include <spawn.h>
#include <sys/wait.h>
#include <system_error>

namespace spawnsan::driver {
namespace {
namespace fs = std::filesystem;

[[noreturn]] void fail(int error, const std::string &what) {
  throw std::system_error(error, std::generic_category(), what);
}

[[noreturn]] void failToRun(int error, const std::string &clang) {
  fail(error, "cannot run " + clang + ", the Clang that this SpawnSan was built for");
}

Arguments commandFor(const std::string &clang, const Arguments &arguments) {
  Arguments command{clang};
  append(command, fitSystemLimit(clang, arguments));
  return command;
}

/// Returns the status as a shell gives it.
int runClang(const std::string &clang, const Arguments &arguments) {
  std::signal(SIGCHLD, SIG_DFL); // If our parent ignored it, the child's status would be thrown away.
  Arguments command = commandFor(clang, arguments);
  pid_t child = 0;
  if (const int error = posix_spawn(&child, clang.c_str(), nullptr, nullptr, toArgv(command).data(), environ))
    failToRun(error, clang);
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) failToRun(errno, clang);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void recordUncheckedObjects(const std::string &mapFile, const std::string &output) {
  const auto map = llvm::MemoryBuffer::getFile(mapFile);
  if (!map) throw std::system_error(map.getError(), "cannot read the link map");
  // There are none if the user asked for a map of their own.
  const std::string objects = uncheckedObjectsIn((*map)->getBuffer());
  if (objects.empty()) return;
  platform::ElfSections sections(output.c_str(), O_RDWR);
  if (!sections.empty() && !sections.add(kUncheckedObjectsSection, objects))
    fail(errno, "cannot write '" + output + '\'');
}

} // namespace

void becomeClang(const std::string &clang, const Arguments &arguments) {
  Arguments command = commandFor(clang, arguments);
  execv(clang.c_str(), toArgv(command).data());
  failToRun(errno, clang);
}

int linkForChecking(const std::string &clang, const Arguments &arguments, const std::string &output) {
  // LLD wants a file in a directory. Without one, reports name the program in place of its objects.
  llvm::SmallString<128> path;
  if (llvm::sys::fs::createTemporaryFile("spawnsan", "map", path)) becomeClang(clang, arguments);
  const std::string mapFile(path);
  const llvm::FileRemover remover(mapFile);
  llvm::sys::RemoveFileOnSignal(mapFile);
  Arguments withMap{"-Xlinker", "-Map=" + mapFile};
  append(withMap, arguments);

  // With -Wl,-o the linker writes another file.
  std::error_code absent;
  const fs::file_time_type before = fs::last_write_time(output, absent);
  const int status = runClang(clang, withMap);
  if (status == 0 && fs::is_regular_file(output, absent) && fs::last_write_time(output) != before)
    recordUncheckedObjects(mapFile, output);
  return status;
}

} // namespace spawnsan::driver
