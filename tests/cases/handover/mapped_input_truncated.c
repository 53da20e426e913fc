// expect: clean
// flags: -fopenmp
// A correct hand-over. The input is mapped, and its file is overwritten with the result after the region.
#include <fcntl.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
long data, seen; atomic_int ready;
int main(void) {
  char name[] = "/tmp/inputXXXXXX";
  int fd = mkstemp(name);
  unlink(name);
  if (write(fd, "7", 1) != 1) return 1;
  const char *in = mmap(0, 1, PROT_READ, MAP_PRIVATE, fd, 0);
  for (volatile long i = 0; i < 40000000; i++) {}
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) { data = in[0]; ready = 1; }
  else { while (!ready) {} seen = data; }
  munmap((void *)in, 1);
  return ftruncate(fd, 0);
}
