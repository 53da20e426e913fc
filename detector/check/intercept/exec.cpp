// The calls that end a program without its exit handlers. The C library's do not call one another by name, so
// each is replaced.
#include "detector/check/process.h"
#include "runtime/platform/libc.h"

#include <alloca.h>
#include <cstdarg>
#include <unistd.h>

namespace {

/// The child of a vfork must not allocate, which a std::function of a reference never does.
template <class Function, class... Arguments> int callAtEnd(Function *function, Arguments... arguments) {
  const auto call = [&] { return function(arguments...); };
  return spawnsan::mayEndProgram(std::cref(call));
}

/// Calls `exec` with the list as an array, once `rest` is past the null pointer that ends it.
int withArray(const char *first, va_list rest, auto exec) {
  va_list copy;
  va_copy(copy, rest);
  std::size_t count = 1;
  for (const char *argument = first; argument; argument = va_arg(copy, const char *)) ++count;
  va_end(copy);
  auto **arguments = static_cast<char **>(alloca(count * sizeof(char *)));
  arguments[0] = const_cast<char *>(first);
  for (std::size_t index = 1; index < count; ++index) arguments[index] = va_arg(rest, char *);
  return exec(arguments);
}

} // namespace

SPAWNSAN_EXPORT int execve(const char *path, char *const *arguments, char *const *variables) noexcept {
  return callAtEnd(SPAWNSAN_REAL(execve), path, arguments, variables);
}

SPAWNSAN_EXPORT int execvpe(const char *file, char *const *arguments, char *const *variables) noexcept {
  return callAtEnd(SPAWNSAN_REAL(execvpe), file, arguments, variables);
}

SPAWNSAN_EXPORT int fexecve(int file, char *const *arguments, char *const *variables) noexcept {
  return callAtEnd(SPAWNSAN_REAL(fexecve), file, arguments, variables);
}

SPAWNSAN_EXPORT int execveat(int directory, const char *path, char *const *arguments, char *const *variables,
                             int flags) noexcept {
  return callAtEnd(SPAWNSAN_REAL(execveat), directory, path, arguments, variables, flags);
}

SPAWNSAN_EXPORT int execv(const char *path, char *const *arguments) noexcept {
  return execve(path, arguments, environ);
}

SPAWNSAN_EXPORT int execvp(const char *file, char *const *arguments) noexcept {
  return execvpe(file, arguments, environ);
}

SPAWNSAN_EXPORT int execl(const char *path, const char *first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = withArray(first, rest, [&](char **arguments) { return execv(path, arguments); });
  va_end(rest);
  return result;
}

SPAWNSAN_EXPORT int execlp(const char *file, const char *first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = withArray(first, rest, [&](char **arguments) { return execvp(file, arguments); });
  va_end(rest);
  return result;
}

SPAWNSAN_EXPORT int execle(const char *path, const char *first, ...) noexcept {
  va_list rest;
  va_start(rest, first);
  const int result = withArray(
      first, rest, [&](char **arguments) { return execve(path, arguments, va_arg(rest, char **)); });
  va_end(rest);
  return result;
}

/// It returns only in a forked child.
SPAWNSAN_EXPORT int daemon(int keepsDirectory, int keepsStreams) noexcept {
  return callAtEnd(SPAWNSAN_REAL(daemon), keepsDirectory, keepsStreams);
}
