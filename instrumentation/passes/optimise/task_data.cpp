#include "instrumentation/passes/optimise/task_data.h"

#include "instrumentation/passes/ir/marks.h"
#include "instrumentation/passes/ir/rules.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "runtime/abi/openmp.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include <map>

namespace spawnsan {
using namespace llvm;

namespace {

// Of a request for a block, and of the task's function.
constexpr unsigned kFlagsArgument = 2;
constexpr unsigned kRoutineArgument = 5;
constexpr unsigned kDescriptorParameter = 1;
constexpr unsigned kLaunchedArgument = 2;

/// The descriptor starts with a pointer to the addresses of the shared variables.
struct Place {
  bool isInShareds = false;
  std::int64_t offset = 0;

  friend auto operator<=>(const Place &, const Place &) = default;
};

bool hasLanes(Function &function) {
  return any_of(instructions(function),
                [](const Instruction &at) { return entryPointOf(at) == "simd_next"; });
}

/// Empty if anything but a request or a call names the function.
SmallVector<CallBase *> requestsFor(Function &routine) {
  constexpr std::uint64_t kHasDestructors = 8;
  SmallVector<CallBase *> requests;
  for (const Use &use : routine.uses()) {
    auto *call = dyn_cast<CallBase>(use.getUser());
    if (call && (call->isCallee(&use) || call->getIntrinsicID() == Intrinsic::annotation)) continue;
    if (!call || entryPointOf(*call) != "kmpc_omp_task_alloc" || use.getOperandNo() != kRoutineArgument)
      return {};
    // A `final` clause computes its flag.
    if (!computeKnownBits(call->getArgOperand(kFlagsArgument), routine.getDataLayout())
             .Zero[Log2_64(kHasDestructors)])
      return {};
    requests.push_back(call);
  }
  return requests;
}

} // namespace

/// What one function does with a block.
struct TaskData::Uses {
  Uses(Value &descriptor, const Function &routine) : routine(&routine) { follow(descriptor, {}); }

  void follow(Value &pointer, Place place) {
    for (const Use &use : pointer.uses()) {
      auto &user = *cast<Instruction>(use.getUser());
      if (auto *step = dyn_cast<GEPOperator>(&user)) {
        APInt offset(64, 0);
        isIrregular |= !step->accumulateConstantOffset(user.getDataLayout(), offset);
        follow(user, {place.isInShareds, place.offset + offset.getSExtValue()});
      } else if (isa<LoadInst, StoreInst>(user)) {
        addAccess(user, use, place);
      } else if (const auto mark = Mark::of(user); mark && !mark->synchronises()) {
        marks.push_back(*mark);
      } else if (isa<MemIntrinsic>(user)) {
        isIrregular = true;
      } else {
        addCall(user);
      }
    }
  }

  void addAccess(Instruction &access, const Use &use, Place place) {
    escapes |= access.isAtomic() || (isa<StoreInst>(access) && use.getOperandNo() == 0);
    Type *type = getLoadStoreType(&access);
    // Such as a vector, which may hold a pointer among other things.
    isIrregular |= access.getDataLayout().getTypeStoreSize(type) > sizeof(void *);
    if (isa<LoadInst>(access) && place == Place() && type->isPointerTy())
      follow(access, {.isInShareds = true});
    else
      accesses[{place.isInShareds, place.offset & -std::int64_t{sizeof(void *)}}].push_back(&access);
  }

  void addCall(Instruction &user) {
    auto *call = dyn_cast<CallBase>(&user);
    const StringRef entry = entryPointOf(user);
    if (entry == "kmpc_omp_task" || entry == "kmpc_omp_task_with_deps" ||
        (call && call->getCalledFunction() == routine)) {
      launches.push_back(call);
    } else if (entry == "kmpc_taskloop") {
      // Its last argument is the function that copies the private variables, if any needs one.
      isLoop = true;
      escapes |= !isa<ConstantPointerNull>(call->getArgOperand(call->arg_size() - 1));
    } else {
      escapes |= !entry.ends_with("_if0");
    }
  }

  const Function *routine;
  SmallVector<Mark> marks;
  std::map<Place, SmallVector<Instruction *, 2>> accesses; ///< By word.
  SmallVector<CallBase *, 2> launches;
  bool escapes = false;
  bool isIrregular = false; ///< Some access is not among `accesses` at its place.
  bool isLoop = false;
};

TaskData::TaskData(Module &module) {
  DenseMap<Function *, bool> lanes;
  const auto isInLanes = [&](Mark mark) {
    const auto [entry, isNew] = lanes.try_emplace(mark.call->getFunction());
    if (isNew) entry->second = hasLanes(*entry->first);
    return entry->second;
  };
  for (Function &routine : module) {
    const auto requests = routine.hasLocalLinkage() ? requestsFor(routine) : SmallVector<CallBase *>();
    if (requests.empty() || routine.arg_size() <= kDescriptorParameter) continue;
    SmallVector<Uses, 2> all{Uses(*routine.getArg(kDescriptorParameter), routine)};
    for (CallBase *request : requests) all.emplace_back(*request, routine);
    // The iterations of a taskloop, and the lanes of a simd loop, share one block and are parallel.
    const bool isLoop = any_of(all, [](const Uses &uses) { return uses.isLoop; });
    if (any_of(all, [&](const Uses &uses) { return uses.escapes || any_of(uses.marks, isInLanes); }) ||
        (isLoop && any_of(all.front().marks, [](Mark mark) { return mark.kind != MarkKind::Read; })))
      continue;

    for (const Uses &uses : all) {
      for (const Mark mark : uses.marks) {
        noteUse(Rule::TaskData, *mark.call);
        mark.call->eraseFromParent();
      }
    }
    for (CallBase *request : requests)
      request->setArgOperand(
          kFlagsArgument,
          IRBuilder<>(request).CreateOr(request->getArgOperand(kFlagsArgument), openmp::kUncheckedDataFlag));
    if (!isLoop && none_of(all, [](const Uses &uses) { return uses.isIrregular; }))
      addParameters(all.front(), ArrayRef(all).drop_front());
  }
}

void TaskData::addParameters(const Uses &ofTask, ArrayRef<Uses> ofCreators) {
  const auto loadsPointer = [](const Instruction *access) {
    return isa<LoadInst>(access) && access->getType()->isPointerTy();
  };
  const auto accessesAt = [](const Uses &uses, Place place) {
    const auto found = uses.accesses.find(place);
    return found != uses.accesses.end() ? ArrayRef(found->second) : ArrayRef<Instruction *>();
  };
  // A creator loads it too if the body of an undeferred task has been inlined.
  const auto onlyStoreIn = [&](ArrayRef<Instruction *> accesses) -> StoreInst * {
    const auto others = to_vector(make_filter_range(accesses, std::not_fn(loadsPointer)));
    auto *store = others.size() == 1 ? dyn_cast<StoreInst>(others.front()) : nullptr;
    if (!store || !store->getValueOperand()->getType()->isPointerTy()) return nullptr;
    if (accesses.size() == 1) return store;
    const DominatorTree dominators(*store->getFunction());
    return all_of(accesses, [&](auto *each) { return each == store || dominators.dominates(store, each); })
               ? store
               : nullptr;
  };

  for (const Place place : make_first_range(ofCreators.front().accesses)) {
    TaskParameter found;
    for (const Uses &creator : ofCreators) found.stores.push_back(onlyStoreIn(accessesAt(creator, place)));
    if (is_contained(found.stores, nullptr) || !all_of(accessesAt(ofTask, place), loadsPointer)) continue;

    TaskParameter &parameter = parameters_.emplace_back(std::move(found));
    for (Instruction *load : accessesAt(ofTask, place))
      byLoad_[parameter.loads.emplace_back(cast<LoadInst>(load))] = &parameter;
    for (const auto [creator, store] : zip(ofCreators, parameter.stores)) {
      byStore_[store] = {&parameter, creator.launches};
      for (Instruction *load : accessesAt(creator, place))
        if (load != store) load->replaceAllUsesWith(store->getValueOperand());
    }
  }
}

const TaskData::Passing *TaskData::passingAt(const Value *store) const {
  const auto found = byStore_.find(store);
  return found != byStore_.end() ? &found->second : nullptr;
}

bool rulesOutTask(const Instruction &instruction, const CallBase &launch) {
  const auto *note = dyn_cast<IntrinsicInst>(&instruction);
  if (!note || note->getIntrinsicID() != Intrinsic::annotation) return false;
  const auto *request = dyn_cast<CallBase>(launch.getArgOperand(kLaunchedArgument));
  return request && entryPointOf(*request) == "kmpc_omp_task_alloc" &&
         note->getArgOperand(1) == request->getArgOperand(kRoutineArgument);
}

} // namespace spawnsan
