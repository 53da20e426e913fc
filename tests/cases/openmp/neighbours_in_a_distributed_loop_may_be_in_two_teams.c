// This run gives each pair to one team, where a critical section or the lack of threads keeps it apart.
// expect: race
// flags: -fopenmp
static int locked, alone;

int main(void) {
#pragma omp teams distribute parallel for num_teams(4)
  for (int i = 0; i < 100; i++)
    if (i == 3 || i == 7) {
#pragma omp critical
      locked++; // race: locked
    }
#pragma omp teams distribute parallel for num_teams(4) thread_limit(1)
  for (int i = 0; i < 100; i++)
    if (i == 3 || i == 7) alone++; // race: alone
}
