// The spins between the first message and the fourth must not make that pair look too long to try.
// expect: race
// flags: -pthread
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

static atomic_int sent, acknowledged;
static int message;

static void *send_all(void *unused) {
  for (int number = 1; number <= 6; number++) {
    message = number; // race: message
    sent = number;
    while (acknowledged < number) {}
  }
  return unused;
}

int main(void) {
  pthread_t sender;
  pthread_create(&sender, NULL, send_all, NULL);
  int sum = 0;
  for (int number = 1; number <= 6; number++) {
    while (sent < (number < 3 ? number : 3)) {}
    sum += message; // race: message
    acknowledged = number;
    sched_yield();
  }
  pthread_join(sender, NULL);
}
