// A thread that waits for a pipe lets its writer run, and the pipe hands the question over.
// expect: clean
// stdout: answer=42
// flags: -pthread
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static int ends[2], question, answer;

static void *reply(void *unused) {
  char byte;
  if (read(ends[0], &byte, 1) == 1) answer = 2 * question;
  return NULL;
}

int main(void) {
  pthread_t thread;
  if (pipe(ends) != 0) return 1;
  pthread_create(&thread, NULL, reply, NULL);
  question = 21;
  if (write(ends[1], "", 1) != 1) return 1;
  pthread_join(thread, NULL);
  printf("answer=%d\n", answer);
}
