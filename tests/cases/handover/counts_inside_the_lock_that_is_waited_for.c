// The reader passes through the lock too early. What else both threads update must not hide that lock.
// expect: race
// flags: -pthread
#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int statistics[8];
static int data, seen;

static void count(void) {
  for (int i = 0; i < 8; i++) statistics[i]++;
}

static void *write_data(void *unused) {
  pthread_mutex_lock(&lock);
  count();
  data = 1; // race: data
  pthread_mutex_unlock(&lock);
  return unused;
}

static void *read_data(void *unused) {
  count();
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
  seen = data; // race: data
  return unused;
}

int main(void) {
  pthread_t writer, reader;
  pthread_create(&writer, NULL, write_data, NULL);
  pthread_create(&reader, NULL, read_data, NULL);
  pthread_join(writer, NULL);
  pthread_join(reader, NULL);
}
