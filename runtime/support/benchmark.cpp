// -fcilktool=cilkscale-benchmark: <cilk/cilkscale.h> measures the wall time of a parallel run.
#include "runtime/include/cilk/cilkscale.h"
#include "runtime/include/spawnsan/cilk5.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

Cilk_time start;
FILE *rows;

[[gnu::constructor(101)]] void beginRun() {
  const char *path = std::getenv("CILKSCALE_OUT");
  rows = path ? std::fopen(path, "we") : stdout;
  if (!rows) {
    std::fprintf(stderr, "spawnsan: error: cannot write '%s': %s\n", path, std::strerror(errno));
    std::exit(2);
  }
  start = Cilk_get_wall_time();
}

[[gnu::destructor(101)]] void endRun() { __spawnsan_benchmark_dump(__spawnsan_benchmark_time(), ""); }

/// As a CSV cell that no spreadsheet takes for a formula.
void printTag(const char *tag) {
  const bool isQuoted = std::strpbrk(tag, ",\"\r\n") != nullptr;
  if (isQuoted) std::fputc('"', rows);
  if (*tag != '\0' && std::strchr("=+-@\t\r", *tag)) std::fputc('\'', rows);
  for (; *tag != '\0'; ++tag) {
    if (*tag == '"') std::fputc('"', rows);
    std::fputc(*tag, rows);
  }
  if (isQuoted) std::fputc('"', rows);
}

} // namespace

wsp_t __spawnsan_benchmark_time() {
  wsp_t elapsed = wsp_zero();
  elapsed.work = static_cast<int64_t>(Cilk_get_wall_time() - start);
  return elapsed;
}

void __spawnsan_benchmark_dump(wsp_t wsp, const char *tag) {
  if (!rows) return;
  static bool hasHeadings = false;
  flockfile(rows);
  if (!hasHeadings) std::fputs("tag,time (seconds)\n", rows);
  hasHeadings = true;
  printTag(tag ? tag : "");
  std::fprintf(rows, ",%g\n", static_cast<double>(wsp.work) / 1e9);
  funlockfile(rows);
}
