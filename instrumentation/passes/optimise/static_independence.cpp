#include "instrumentation/passes/optimise/static_independence.h"

#include "instrumentation/passes/ir/private_locals.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/optimise/local_sharing.h"
#include "runtime/abi/check.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// Whether it is a local that only pointers which are visibly derived from it can reach.
bool isConfined(const Value *object) {
  if (!isa<AllocaInst>(object)) return false;
  SmallSetVector<const Value *, 16> pointers;
  pointers.insert(object);
  for (std::size_t next = 0; next < pointers.size(); ++next) {
    for (const Use &use : pointers[next]->uses()) {
      User &user = *use.getUser();
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user))
        pointers.insert(&user);
      else if (!Mark::of(user) && !keepsPrivate(use) && !isRuntimeCall(user, HOOK(simd_shared)))
        return false;
    }
  }
  return true;
}

struct Access {
  Mark mark;
  SmallVector<const Value *> objects;
  bool isConfined;
  const SCEVAddRecExpr *progression; ///< Null unless the address steps with this very loop.
};

bool areInDifferentObjects(const Access &one, const Access &other) {
  return (one.isConfined || other.isConfined) &&
         none_of(one.objects, [&](const Value *object) { return is_contained(other.objects, object); });
}

std::optional<std::int64_t> smallConstant(const SCEV *value) {
  const auto *constant = dyn_cast<SCEVConstant>(value);
  return constant && constant->getAPInt().isSignedIntN(32) ? constant->getAPInt().trySExtValue()
                                                           : std::nullopt;
}

/// As with `a[i]` and `a[i]`: the two fit in one step, so each iteration keeps to a window of its own.
bool shareWindow(const Access &one, const Access &other, ScalarEvolution &evolution) {
  if (!one.progression || !other.progression) return false;
  const auto step = smallConstant(one.progression->getStepRecurrence(evolution));
  const auto offset = smallConstant(evolution.getMinusSCEV(other.progression, one.progression));
  const auto size = smallConstant(evolution.getSCEV(one.mark.size()));
  const auto otherSize = smallConstant(evolution.getSCEV(other.mark.size()));
  return step && offset && size && otherSize &&
         std::max(*size, *offset + *otherSize) - std::min<std::int64_t>(0, *offset) <= std::abs(*step);
}

} // namespace

SmallVector<Mark> marksThatMayConflict(const Loop &loop, ScalarEvolution &evolution) {
  SmallVector<Access, 0> accesses;
  for (BasicBlock *block : loop.blocks()) {
    for (Instruction &instruction : *block) {
      const auto mark = Mark::of(instruction);
      if (!mark) continue;
      const auto objects = objectsOf(mark->address());
      const auto *progression = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(mark->address()));
      accesses.push_back({*mark, objects, all_of(objects, isConfined),
                          progression && progression->getLoop() == &loop ? progression : nullptr});
    }
  }
  SmallVector<Mark> marks;
  for (const Access &one : accesses) {
    const auto mayConflict = [&](const Access &other) {
      return (one.mark.kind == MarkKind::Write || other.mark.kind == MarkKind::Write) &&
             !areInDifferentObjects(one, other) && !shareWindow(one, other, evolution);
    };
    if (any_of(accesses, mayConflict)) marks.push_back(one.mark);
  }
  return marks;
}

} // namespace spawnsan
