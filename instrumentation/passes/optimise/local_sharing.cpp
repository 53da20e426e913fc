#include "instrumentation/passes/optimise/local_sharing.h"

#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/private_locals.h"
#include "instrumentation/passes/ir/runtime_calls.h"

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

/// Every member of a team then calls the region's function, and the call returns when all have ended.
bool startsTeam(const CallBase &call) { return entryPointOf(call) == "kmpc_fork_call"; }

// Such a call passes its arguments after the function on to it, after two of the runtime's own.
constexpr unsigned kRegionArgument = 2;
constexpr unsigned kFirstCapture = 2;

/// Null unless it is passed straight to a parameter.
Argument *parameterFor(const Use &use) {
  auto *call = dyn_cast<CallBase>(use.getUser());
  if (!call || !call->isArgOperand(&use)) return nullptr;
  Function *callee = call->getCalledFunction();
  unsigned number = use.getOperandNo();
  if (startsTeam(*call)) {
    callee = number > kRegionArgument ? dyn_cast<Function>(call->getArgOperand(kRegionArgument)) : nullptr;
    number += kFirstCapture - kRegionArgument - 1;
  }
  return callee && number < callee->arg_size() ? callee->getArg(number) : nullptr;
}

Function &ownerOf(Value &pointer) {
  auto *parameter = dyn_cast<Argument>(&pointer);
  return parameter ? *parameter->getParent() : *cast<Instruction>(pointer).getFunction();
}

} // namespace

LocalSharing::LocalSharing(Module &module, const TaskData &tasks) : tasks_(tasks) {
  for (Function &function : module)
    for (const Mark mark : marksIn(function))
      if (mark.kind == MarkKind::Birth && isa<AllocaInst>(mark.address())) add(*mark.address());
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
  for (std::size_t next = 0; next < pointers_.size(); ++next)
    follow(*pointers_[next], sharing_[pointers_[next]]);

  for (const auto fact : {&Sharing::escapes, &Sharing::accesses, &Sharing::writes, &Sharing::outlives})
    tellSources(fact);
  for (Sharing &sharing : make_second_range(sharing_))
    if (!sharing.escapes) findConflicts(sharing);
  tellSources(&Sharing::conflicts);

  for (Sharing &sharing : make_second_range(sharing_)) {
    sharing.isAlone = !sharing.escapes;
    sharing.isRaceFree = !sharing.escapes && !sharing.conflicts && !sharing.outlives;
  }
  keepWhile(&Sharing::isRaceFree, [&](const Value *object, const CallBase *) { return isRaceFree(object); });
  keepWhile(&Sharing::isAlone, [&](const Value *object, const CallBase *call) {
    return call && !OpenChildren::isSpawn(*call) && !startsTeam(*call) &&
           (isRaceFree(object) || isAloneAt(object, call));
  });
}

const Sharing *LocalSharing::of(const Value *pointer) const {
  if (const TaskParameter *parameter = tasks_.parameterAt(pointer)) pointer = parameter->loads.front();
  const auto found = sharing_.find(pointer);
  return found != sharing_.end() ? &found->second : nullptr;
}

bool LocalSharing::isRaceFree(const Value *object) const {
  if (const auto *global = dyn_cast<GlobalVariable>(object)) return global->isConstant();
  const Sharing *sharing = of(object);
  return sharing && sharing->isRaceFree;
}

bool LocalSharing::isAloneAt(const Value *object, const CallBase *call) const {
  const Sharing *sharing = of(object);
  return sharing && sharing->isAlone && !sharing->mayRace.contains(call);
}

Sharing &LocalSharing::add(Value &pointer) {
  const auto [entry, isNew] = sharing_.try_emplace(&pointer);
  if (isNew) pointers_.push_back(&pointer);
  return entry->second;
}

void LocalSharing::follow(Value &pointer, Sharing &sharing) {
  SmallSetVector<Value *, 16> derived;
  derived.insert(&pointer);
  if (const TaskParameter *parameter = tasks_.parameterAt(&pointer))
    derived.insert(parameter->loads.begin(), parameter->loads.end());
  for (std::size_t next = 0; next < derived.size() && !sharing.escapes; ++next) {
    for (const Use &use : derived[next]->uses()) {
      if (isa<GetElementPtrInst, PHINode, SelectInst>(use.getUser())) {
        derived.insert(use.getUser());
      } else if (const auto mark = Mark::of(*use.getUser()); mark && !mark->synchronises()) {
        if (mark->kind == MarkKind::Birth) continue;
        sharing.accesses = true;
        sharing.writes |= writes(sharing.touches.emplace_back(Sharing::Touch{mark->call}));
      } else if (!keepsPrivate(use) && !followIntoCallee(use, sharing) && !followIntoTask(use, sharing)) {
        sharing.escapes = true;
      }
    }
  }
  // After a longjmp, code that comes before a spawn can run beside it.
  sharing.escapes = sharing.escapes || ownerOf(pointer).callsFunctionThatReturnsTwice();
}

bool LocalSharing::followIntoCallee(const Use &use, Sharing &sharing) {
  Argument *parameter = parameterFor(use);
  const Function *callee = parameter ? parameter->getParent() : nullptr;
  if (!callee || callee->isDeclaration() || callee->isInterposable() ||
      !callee->hasFnAttribute(kMarkedAttribute) || !parameter->getType()->isPointerTy())
    return false;
  pass(sharing, *cast<CallBase>(use.getUser()), *parameter);
  return true;
}

bool LocalSharing::followIntoTask(const Use &use, Sharing &sharing) {
  const TaskData::Passing *passing = tasks_.passingAt(use.getUser());
  if (!passing) return false;
  if (passing->parameter->loads.empty()) return true;
  for (CallBase *launch : passing->launches) {
    pass(sharing, *launch, *passing->parameter->loads.front());
    sharing.outlives |= OpenChildren::isSpawn(*launch) && children_.spanOf(*launch, false).mayOutlive;
  }
  return true;
}

void LocalSharing::pass(Sharing &sharing, CallBase &call, Value &parameter) {
  Sharing &passed = add(parameter);
  passed.sources.push_back(&sharing);
  sharing.touches.push_back({&call, &passed});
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
    const bool isNeverJoined = first.parameter->outlives;
    const bool goesOn = isNeverJoined || OpenChildren::isSpawn(*first.call);
    for (const Sharing::Touch &second : sharing.touches) {
      if (!accesses(second) || !(writes(first) || writes(second))) continue;
      // A callee was followed one parameter at a time, and a region one member at a time.
      const bool isPassedTwice = first.call == second.call && (&first != &second || startsTeam(*first.call));
      if (isPassedTwice ||
          (goesOn && children_.spanOf(*first.call, isNeverJoined).calls.contains(second.call)))
        sharing.mayRace.insert(second.call);
    }
  }
  sharing.conflicts = !sharing.mayRace.empty();
}

/// Assumes the best of every parameter until a call shows otherwise, so that recursion is no obstacle.
void LocalSharing::keepWhile(bool Sharing::*fact, Fits fits) {
  for (bool changed = true; std::exchange(changed, false);) {
    for (Value *pointer : pointers_) {
      Sharing &sharing = sharing_[pointer];
      if (!(sharing.*fact) || isa<AllocaInst>(pointer) || getsOnly(*pointer, fits)) continue;
      sharing.*fact = false;
      changed = true;
    }
  }
}

bool LocalSharing::getsOnly(const Value &parameter, Fits fits) const {
  const auto allFit = [&](const Value *passed, const CallBase *call) {
    return all_of(objectsOf(passed), [&](const Value *object) { return fits(object, call); });
  };
  if (const TaskParameter *ofTask = tasks_.parameterAt(&parameter))
    return all_of(ofTask->stores,
                  [&](const StoreInst *store) { return allFit(store->getValueOperand(), nullptr); });
  const auto &argument = cast<Argument>(parameter);
  const Function &function = *argument.getParent();
  return function.hasLocalLinkage() && all_of(function.uses(), [&](const Use &use) {
           const auto *call = dyn_cast<CallBase>(use.getUser());
           if (!call || !(call->isCallee(&use) || startsTeam(*call))) return false;
           const auto *passed =
               find_if(call->args(), [&](const Use &each) { return parameterFor(each) == &argument; });
           return passed != call->arg_end() && allFit(*passed, call);
         });
}

SmallVector<const Value *> objectsOf(const Value *address) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
  return objects;
}

} // namespace spawnsan
