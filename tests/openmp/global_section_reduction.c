// Clang 19 leaves the body of such a reduction using the global itself.
// RUN: spawnsan-cc -fopenmp -fsyntax-only -Xclang -verify %s
// RUN: spawnsan-cc -fopenmp %s -o %t && exits 66 spawnsan check -- %t section
// RUN: spawnsan check -- %t
int counts[8];

int main(int argc, char **argv) {
  int *local = counts;
#pragma omp parallel for reduction(+ : counts)
  for (int i = 0; i < 32; i++) counts[i % 8]++;
#pragma omp parallel for reduction(+ : local[0 : 8])
  for (int i = 0; i < 32; i++) local[i % 8]++;
  if (argc == 1) return counts[0] != 8;
  // expected-warning@+1 {{does not privatise a part of the global 'counts'}}
#pragma omp parallel for reduction(+ : counts[0 : 8])
  for (int i = 0; i < 32; i++) counts[i % 8]++;
}
