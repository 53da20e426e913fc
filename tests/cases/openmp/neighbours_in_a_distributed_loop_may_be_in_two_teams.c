// This run gives each pair to one team, where a critical section or the lack of threads keeps it apart.
// expect: race
// flags: -fopenmp
static int locked, called, alone;

static void add(void) {
#pragma omp critical
  called++; // race: called
}
static void (*volatile action)(void) = add;

int main(void) {
#pragma omp teams distribute parallel for num_teams(4)
  for (int i = 0; i < 100; i++)
    if (i == 3 || i == 7) {
#pragma omp critical
      locked++; // race: locked
    }
#pragma omp teams distribute parallel for num_teams(4)
  for (int i = 0; i < 100; i++)
    if (i == 3 || i == 7) action();
#pragma omp teams distribute parallel for num_teams(4) thread_limit(1)
  for (int i = 0; i < 100; i++)
    if (i == 3 || i == 7) alone++; // race: alone
}
