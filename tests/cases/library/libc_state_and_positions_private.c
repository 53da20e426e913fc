// Each iteration has files, lists and states of its own, or takes a lock. The descriptors' numbers repeat.
// expect: clean
// stdout: 4 28
// flags: -D_GNU_SOURCE -lm
#include <cilk/cilk.h>
#include <fcntl.h>
#include <locale.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

static const char *lines[] = {"alpha", "end.", "beta", "gamma"};
static int numbers[4];

static int through_list(const char *format, va_list shared) {
  char text[8];
  va_list own;
  va_copy(own, shared);
  vsnprintf(text, sizeof text, format, own);
  va_end(own);
  return atoi(text);
}

static void fill(const char *format, ...) {
  va_list list;
  va_start(list, format);
  cilk_for (int i = 0; i < 4; i++) numbers[i] = through_list(format, list);
  va_end(list);
}

static void jump(void) {
  jmp_buf recovery;
  if (!setjmp(recovery)) longjmp(recovery, 1);
}

int main(void) {
  FILE *shared = tmpfile();
  locale_t plain = newlocale(LC_ALL_MASK, "C", 0);
  int length = 0;
  fill("%d", 7);
  cilk_for (int i = 0; i < 4; i++) {
    int descriptor = open("/dev/null", O_RDONLY);
    lseek(descriptor, 0, SEEK_SET);
    close(descriptor);
    FILE *own = tmpfile();
    fseek(own, i, SEEK_SET);
    lseek(fileno(own), 0, SEEK_CUR);
    fclose(own);

    flockfile(shared);
    fseek(shared, i, SEEK_SET);
    fputc('x', shared);
    funlockfile(shared);

    mbstate_t shift = {0};
    wchar_t letter;
    mbrtowc(&letter, "a", 1, &shift);
    jump();
    free(strdup(lines[i]));
    free(realloc(calloc(4, 4), 64));
    numbers[i] += lgamma(1) + strtod_l("0", NULL, plain) + !localeconv();
    sscanf(lines[i], "%*2[a-z]d.%n", &length);
  }
  printf("%d %d\n", length, numbers[0] + numbers[1] + numbers[2] + numbers[3]);
}
