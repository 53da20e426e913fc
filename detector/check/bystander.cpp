#include "detector/check/bystander.h"

#include "detector/core/call_stack.h"
#include "runtime/abi/check.h"

#include <pthread.h>

namespace spawnsan {
namespace {

constexpr RecordId kRecordLimit = 1024;

/// The start of a HotState: all that code touches while the gate is shut.
struct Bystander {
  HotHeader header;
  std::array<Record, kRecordLimit + kMaxGroupsPerFunction> records;
  CallStack::Words words;
};
static_assert(offsetof(Bystander, records) == offsetof(HotState, records));

constinit HotHeader unstarted{Gate::Idle, false, false, false, 0, 0, nullptr};
[[gnu::tls_model("initial-exec")]] constinit thread_local Bystander *own = nullptr;

void releaseAtThreadExit(Bystander *bystander) {
  static const pthread_key_t kKey = [] {
    pthread_key_t key{};
    pthread_key_create(&key, [](void *ended) {
      __spawnsan_state = &unstarted;
      own = nullptr;
      releaseReserved(ended, sizeof(Bystander));
    });
    return key;
  }();
  pthread_setspecific(kKey, bystander);
}

} // namespace

HotHeader *becomeBystander() {
  if (!own) {
    own = reserve<Bystander>().release();
    own->header = {Gate::Idle, false, false, false, 0, kRecordLimit, own->words.data()};
    releaseAtThreadExit(own);
  }
  own->header.nextRecord = 0;
  return __spawnsan_state = &own->header;
}

} // namespace spawnsan

constinit thread_local spawnsan::HotHeader *__spawnsan_state = &spawnsan::unstarted;
