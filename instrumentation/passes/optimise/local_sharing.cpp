#include "instrumentation/passes/optimise/local_sharing.h"

#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/private_locals.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>

namespace spawnsan {
using namespace llvm;

namespace {

bool writes(const Sharing::Touch &touch) {
  if (touch.parameter) return touch.parameter->writes;
  return !isMark(*touch.call, MarkKind::Read);
}

bool accesses(const Sharing::Touch &touch) { return !touch.parameter || touch.parameter->accesses; }

Function &ownerOf(Value &pointer) {
  auto *parameter = dyn_cast<Argument>(&pointer);
  return parameter ? *parameter->getParent() : *cast<Instruction>(pointer).getFunction();
}

} // namespace

LocalSharing::LocalSharing(Module &module) {
  for (Function &function : module)
    for (const Mark mark : marksIn(function))
      if (mark.kind == MarkKind::Birth && isa<AllocaInst>(mark.address())) add(*mark.address());
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
  for (std::size_t next = 0; next < pointers_.size(); ++next)
    follow(*pointers_[next], sharing_[pointers_[next]]);

  for (const auto fact : {&Sharing::escapes, &Sharing::accesses, &Sharing::writes}) tellSources(fact);
  for (Sharing &sharing : make_second_range(sharing_))
    if (!sharing.escapes) findConflicts(sharing);
  tellSources(&Sharing::conflicts);
  findRaceFree();
}

const Sharing *LocalSharing::of(const Value *pointer) const {
  const auto found = sharing_.find(pointer);
  return found != sharing_.end() ? &found->second : nullptr;
}

bool LocalSharing::isRaceFree(const Value *object) const {
  if (const auto *global = dyn_cast<GlobalVariable>(object)) return global->isConstant();
  const Sharing *sharing = of(object);
  return sharing && sharing->isRaceFree;
}

Sharing &LocalSharing::add(Value &pointer) {
  const auto [entry, isNew] = sharing_.try_emplace(&pointer);
  if (isNew) pointers_.push_back(&pointer);
  return entry->second;
}

void LocalSharing::follow(Value &pointer, Sharing &sharing) {
  SmallSetVector<Value *, 16> derived;
  derived.insert(&pointer);
  for (std::size_t next = 0; next < derived.size() && !sharing.escapes; ++next) {
    for (const Use &use : derived[next]->uses()) {
      if (isa<GetElementPtrInst, PHINode, SelectInst>(use.getUser())) {
        derived.insert(use.getUser());
      } else if (const auto mark = Mark::of(*use.getUser()); mark && !mark->synchronises()) {
        if (mark->kind == MarkKind::Birth) continue;
        sharing.accesses = true;
        sharing.writes |= writes(sharing.touches.emplace_back(Sharing::Touch{mark->call}));
      } else if (!keepsPrivate(use) && !followIntoCallee(use, sharing)) {
        sharing.escapes = true;
      }
    }
  }
  // After a longjmp, code that comes before a spawn can run beside it.
  sharing.escapes = sharing.escapes || ownerOf(pointer).callsFunctionThatReturnsTwice();
}

bool LocalSharing::followIntoCallee(const Use &use, Sharing &sharing) {
  auto *call = dyn_cast<CallBase>(use.getUser());
  Function *callee = call && call->isArgOperand(&use) ? call->getCalledFunction() : nullptr;
  if (!callee || callee->isDeclaration() || callee->isInterposable() ||
      !callee->hasFnAttribute(kMarkedAttribute) || use.getOperandNo() >= callee->arg_size())
    return false;
  Sharing &parameter = add(*callee->getArg(use.getOperandNo()));
  parameter.sources.push_back(&sharing);
  sharing.touches.push_back({call, &parameter});
  return true;
}

void LocalSharing::tellSources(bool Sharing::*fact) {
  SmallVector<Sharing *> pending;
  for (Sharing &sharing : make_second_range(sharing_))
    if (sharing.*fact) pending.push_back(&sharing);
  while (!pending.empty())
    for (Sharing *source : pending.pop_back_val()->sources)
      if (!std::exchange(source->*fact, true)) pending.push_back(source);
}

void LocalSharing::findConflicts(Sharing &sharing) {
  for (const Sharing::Touch &first : sharing.touches) {
    if (!first.parameter || !accesses(first)) continue;
    for (Sharing::Touch &second : sharing.touches) {
      if (!accesses(second) || !(writes(first) || writes(second))) continue;
      // A callee was followed one parameter at a time.
      const bool isPassedTwice = first.call == second.call && &first != &second;
      second.mayRace |= isPassedTwice || (OpenChildren::isSpawn(*first.call) &&
                                          children_.mayBeOutstanding(*first.call, *second.call));
      sharing.conflicts |= second.mayRace;
    }
  }
}

/// Assumes the best of every parameter until a call shows otherwise, so that recursion is no obstacle.
void LocalSharing::findRaceFree() {
  for (Sharing &sharing : make_second_range(sharing_))
    sharing.isRaceFree = !sharing.escapes && !sharing.conflicts;
  for (bool changed = true; std::exchange(changed, false);) {
    for (Value *pointer : pointers_) {
      Sharing &sharing = sharing_[pointer];
      if (!sharing.isRaceFree || !isa<Argument>(pointer) || getsOnlyRaceFree(cast<Argument>(*pointer)))
        continue;
      sharing.isRaceFree = false;
      changed = true;
    }
  }
}

bool LocalSharing::getsOnlyRaceFree(const Argument &parameter) const {
  const Function &function = *parameter.getParent();
  return function.hasLocalLinkage() && all_of(function.uses(), [&](const Use &use) {
           const auto *call = dyn_cast<CallBase>(use.getUser());
           return call && call->isCallee(&use) && call->getCalledFunction() == &function &&
                  all_of(objectsOf(call->getArgOperand(parameter.getArgNo())),
                         [&](const Value *object) { return isRaceFree(object); });
         });
}

SmallVector<const Value *> objectsOf(const Value *address) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return objects;
}

} // namespace spawnsan
