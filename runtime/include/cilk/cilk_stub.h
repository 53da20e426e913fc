/* Gives the Cilk keywords their serial meaning from here on. */
#undef _Cilk_spawn
#undef _Cilk_sync
#undef _Cilk_for
#undef _Cilk_scope
#define _Cilk_spawn
#define _Cilk_sync
#define _Cilk_for for
#define _Cilk_scope

/* If this file is linked into a checked program, the check must not pass over its parallel code in silence.
 */
#if defined __GNUC__ && defined __ELF__ && !defined SPAWNSAN_STUB_ANNOUNCED
#define SPAWNSAN_STUB_ANNOUNCED
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((weak, visibility("default"))) void
    __spawnsan_unchecked_keywords(const char *source, void (*code)(void));
__attribute__((constructor)) static void spawnsan_announce_stub(void) {
  if (__spawnsan_unchecked_keywords) __spawnsan_unchecked_keywords(__BASE_FILE__, spawnsan_announce_stub);
}
#endif

#include <cilk/cilk.h>
