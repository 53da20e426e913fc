// Positions, jump buffers, argument lists, static results and hidden states of the C library, each shared.
// expect: race
// flags: -D_GNU_SOURCE -lm
#include <cilk/cilk.h>
#include <dirent.h>
#include <iconv.h>
#include <locale.h>
#include <pwd.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

static jmp_buf recovery;
static char *_Atomic published;

static void recover(void) { setjmp(recovery); } // race: recovery

static void print_twice(const char *format, ...) {
  char left[8];
  va_list list, copy;
  va_start(list, format);
  cilk_spawn vsnprintf(left, sizeof left, format, list); // race: list
  va_copy(copy, list); // race: list
  cilk_sync;
}

static void publish(void) {
  char *text;
  asprintf(&text, "%d", 12); // race: text
  atomic_store_explicit(&published, text, memory_order_relaxed);
}

int main(void) {
  FILE *file = tmpfile(), *other = tmpfile();
  int descriptor = fileno(tmpfile());
  DIR *directory = opendir("/");
  locale_t plain = newlocale(LC_ALL_MASK, "C", 0);
  const struct tm day = {.tm_year = 100};
  char stamp[16], converted[8];
  wchar_t wide[4];
  int length;
  cilk_for (int i = 0; i < 2; i++) {
    char byte = 0, *from = "ab", *to = converted;
    const char *source = "ab";
    size_t left = 2, room = sizeof converted;
    mbstate_t shift = {0};
    wchar_t letter;
    i ? fseek(file, 0, SEEK_SET) : fputc('x', file); // race: file
    i ? fputc('x', other) : ftell(other); // race: other
    i ? read(descriptor, &byte, 1) : lseek(descriptor, 0, SEEK_SET); // race: descriptor
    recover();
    readdir(directory); // race: directory
    getpwuid(0); // race: passwd
    mbrtowc(&letter, "a", 1, NULL); // race: shift
    mbsrtowcs(wide, &source, 4, &shift); // race: wide
    strftime_l(stamp, sizeof stamp, "%Y", &day, plain); // race: stamp
    sscanf("7 end", "%*d end%n", &length); // race: length
    iconv(iconv_open("UTF-8", "ASCII"), &from, &left, &to, &room); // race: converted
  }
  cilk_for (int i = 0; i < 2; i++) i ? !setlocale(LC_ALL, "C") : !atof("1.5"); // race: locale
  cilk_for (time_t i = 0; i < 2; i++) i ? !ctime(&i) : !gmtime(&i); // race: fields
  print_twice("%d", 1);

  cilk_spawn publish();
  char *seen = atomic_load_explicit(&published, memory_order_relaxed);
  if (seen) putchar(seen[1]); // race: text
}
