// The routines that describe the running thread in a format: OpenMP 5.2, section 21.2.5.
#include "runtime/openmp/entry_points.h"
#include "runtime/openmp/team.h"

#include <cstdio>
#include <cstring>
#include <sched.h>
#include <string>
#include <unistd.h>

using namespace spawnsan;
using namespace spawnsan::openmp;

namespace {

std::string &usualFormat() {
  const char *given = std::getenv("OMP_AFFINITY_FORMAT");
  static auto *const kFormat =
      new std::string(given ? given : "OMP: pid %P tid %i thread %n bound to OS proc set {%A}");
  return *kFormat;
}

/// As "0-3,8,9".
std::string processors() {
  cpu_set_t set{};
  sched_getaffinity(0, sizeof set, &set);
  std::string list;
  for (int first = 0; first < CPU_SETSIZE; ++first) {
    if (!CPU_ISSET(first, &set)) continue;
    int last = first;
    while (last + 1 < CPU_SETSIZE && CPU_ISSET(last + 1, &set)) ++last;
    list += (list.empty() ? "" : ",") + std::to_string(first);
    if (last != first) list += (last == first + 1 ? ',' : '-') + std::to_string(last);
    first = last;
  }
  return list;
}

std::string field(std::string_view name) {
  const auto is = [&](std::string_view letter, std::string_view word) {
    return name == letter || name == word;
  };
  const int level = currentTeam().level();
  if (is("t", "{team_num}")) return std::to_string(__spawnsan_omp_get_team_num());
  if (is("T", "{num_teams}")) return std::to_string(__spawnsan_omp_get_num_teams());
  if (is("L", "{nesting_level}")) return std::to_string(level);
  if (is("n", "{thread_num}")) return std::to_string(__spawnsan_omp_get_thread_num());
  if (is("N", "{num_threads}")) return std::to_string(__spawnsan_omp_get_num_threads());
  if (is("a", "{ancestor_tnum}")) return std::to_string(__spawnsan_omp_get_ancestor_thread_num(level - 1));
  if (is("P", "{process_id}")) return std::to_string(getpid());
  if (is("A", "{thread_affinity}")) return processors();
  if (is("i", "{native_thread_id}")) {
    revealMember();
    const int thread = strands::runningFiber ? strands::runningFiber->worker->thread : 0;
    return std::to_string(thread != 0 ? thread : gettid());
  }
  if (!is("H", "{host}")) return "undefined";
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size());
  return host.data();
}

/// A field is %[0][.][width]name.
std::string describe(const char *format) {
  constexpr std::size_t kWidest = 1 << 16;
  std::string text;
  for (const char *at = format && *format != '\0' ? format : usualFormat().c_str(); *at != '\0';) {
    const bool isEscape = *at == '%';
    if (isEscape) ++at;
    if (!isEscape || *at == '%') {
      text += *at++;
      continue;
    }
    const bool padsWithZeros = *at == '0';
    at += padsWithZeros ? 1 : 0;
    const bool padsBefore = *at == '.';
    at += padsBefore ? 1 : 0;
    std::size_t width = 0;
    for (; std::isdigit(static_cast<unsigned char>(*at)) != 0; ++at)
      width = std::min((10 * width) + (*at - '0'), kWidest);
    const std::string_view name = std::string_view(at).substr(0, *at == '{' ? std::strcspn(at, "}") + 1 : 1);
    at += name.size();
    const std::string value = field(name);
    const std::string padding(width - std::min(width, value.size()), padsBefore && padsWithZeros ? '0' : ' ');
    text += padsBefore ? padding + value : value + padding;
  }
  return text;
}

std::size_t copyOut(const std::string &text, char *buffer, std::size_t size) {
  if (buffer && size != 0) buffer[text.copy(buffer, size - 1)] = '\0';
  return text.size();
}

} // namespace

// LLVM's omp.h gives them these names.

SPAWNSAN_ENTRY void __spawnsan_ompc_set_affinity_format(const char *format) noexcept {
  usualFormat() = format;
}

SPAWNSAN_ENTRY std::size_t __spawnsan_ompc_get_affinity_format(char *buffer, std::size_t size) noexcept {
  return copyOut(usualFormat(), buffer, size);
}

SPAWNSAN_ENTRY std::size_t __spawnsan_ompc_capture_affinity(char *buffer, std::size_t size,
                                                            const char *format) noexcept {
  return copyOut(describe(format), buffer, size);
}

SPAWNSAN_ENTRY void __spawnsan_ompc_display_affinity(const char *format) noexcept {
  std::puts(describe(format).c_str());
}
