// Takes the steps that its arguments name. After a fork the child takes the rest, and the parent waits.
#define _GNU_SOURCE
#include <cilk/cilk.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int cell[2];
_Atomic int turn;

static void fill(int races) { cilk_for (int i = 0; i < 2; i++) cell[races ? 0 : i] = i; }

static void useUpDescriptors(void) {
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 16});
  while (open("/dev/null", O_RDONLY) >= 0) continue;
}

static void leaveRestTo(pid_t child) {
  if (child == 0) return;
  waitpid(child, NULL, 0);
  exit(0);
}

#define ON(name) if (strcmp(*step, name) == 0)

int main(int count, char **arguments) {
  char *self = arguments[0], *none[] = {NULL};
  pid_t child;
  for (char **step = arguments + 1; *step; step++) {
    ON("clean") fill(0);
    ON("race") fill(1);
    ON("atomics") cilk_for (int i = 0; i < 2; i++) turn = i;
    ON("exit_in_loop") cilk_for (int i = 0; i < 2; i++) exit(0);
    ON("kill") raise(SIGKILL);
    ON("abort") abort();
    ON("_exit") _exit(0);
    ON("pause") printf("%d\n", getpid()), fclose(stdout), pause();
    ON("closefrom") closefrom(0);
    ON("close_others") closefrom(3);
    ON("no_descriptors") useUpDescriptors();
    ON("clearenv") clearenv();
    ON("daemon") daemon(0, 0);
    ON("fork") leaveRestTo(fork());
    ON("raw_fork") leaveRestTo(syscall(SYS_fork));
    ON("kill_child") (child = fork()) ? kill(child, SIGKILL) : pause();
    ON("execl") execl(self, self, step[1], NULL);
    ON("execle") execle(self, self, step[1], NULL, none);
    ON("execlp") execlp("true", "true", NULL);
    ON("execvp") execvp(self, step);
    ON("fexecve") fexecve(open(self, O_RDONLY), step, none);
    ON("failed_exec") execv("/missing", step);
    ON("posix_spawn") posix_spawn(&child, self, NULL, NULL, step, none), leaveRestTo(child);
    ON("vfork") {
      if ((child = vfork()) == 0) execve(self, step, none), _exit(1);
      leaveRestTo(child);
    }
  }
}
