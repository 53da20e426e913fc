#include "instrumentation/passes/mark/spawn_coverage.h"

#include "instrumentation/passes/ir/marker_calls.h"
#include "instrumentation/passes/ir/runtime_calls.h"
#include "instrumentation/passes/openmp/openmp_lowering.h"
#include "runtime/abi/check.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace spawnsan {
using namespace llvm;

namespace {

constexpr unsigned kRanField = 4;

StringRef workingDirectoryOf(const DILocation &place) {
  return place.getScope()->getSubprogram()->getUnit()->getDirectory();
}

SmallString<128> pathFrom(StringRef directory, StringRef file) {
  SmallString<128> path(sys::path::is_absolute(file) ? "" : directory);
  sys::path::append(path, file);
  return path;
}

/// Clang splits an absolute path where it leaves the working directory.
SmallString<128> fileAsGiven(const DILocation &place) {
  return pathFrom(place.getDirectory() == workingDirectoryOf(place) ? "" : place.getDirectory(),
                  place.getFilename());
}

bool startsTasks(const Function &callee) {
  return callee.getName() == StringRef(infoOf(Marker::TaskBegin).name) ||
         callee.getName() == StringRef(infoOf(Marker::LoopBegin).name) || startsOpenMpTasks(callee);
}

SmallVector<CallBase *> usersTasksIn(Module &module, const SourceFacts &facts) {
  SmallVector<CallBase *> begins;
  for (Function &callee : module) {
    if (!startsTasks(callee)) continue;
    for (User *user : callee.users()) {
      const DILocation *place = cast<CallBase>(user)->getDebugLoc();
      if (place && !facts.isSystemHeader(fileAsGiven(*place).str()) &&
          !facts.isSystemHeader(pathFrom(place->getDirectory(), place->getFilename()).str()))
        begins.push_back(cast<CallBase>(user));
    }
  }
  return begins;
}

void flagWhenRun(CallBase &begin, GlobalVariable &table, unsigned index) {
  IRBuilder<> builder(&begin);
  Value *flag =
      builder.CreateInBoundsGEP(table.getValueType(), &table,
                                {builder.getInt32(0), builder.getInt32(index), builder.getInt32(kRanField)});
  Value *ran = builder.getInt8(1);
  // A loop with no iterations has not been tried.
  if (isMarker(begin, Marker::LoopBegin))
    ran = builder.CreateSelect(builder.CreateIsNotNull(begin.getArgOperand(2)), ran,
                               unchecked(builder.CreateLoad(builder.getInt8Ty(), flag)));
  unchecked(builder.CreateStore(ran, flag));
}

} // namespace

void recordSpawnCoverage(Module &module, const SourceFacts &facts) {
  const SmallVector<CallBase *> begins = usersTasksIn(module, facts);
  if (begins.empty()) return;
  Function *constructor = createSanitizerCtor(module, "spawnsan.register_spawns");
  IRBuilder<> builder(constructor->getEntryBlock().getTerminator());
  StringMap<Constant *> texts;
  const auto text = [&](StringRef value) {
    Constant *&known = texts[value];
    if (!known) known = builder.CreateGlobalString(value);
    return known;
  };

  SmallVector<Constant *> entries; // Each is a SpawnEntry of runtime/abi/check.h.
  for (const CallBase *begin : begins) {
    const DILocation &place = *begin->getDebugLoc();
    entries.push_back(ConstantStruct::getAnon({text(fileAsGiven(place)), text(workingDirectoryOf(place)),
                                               builder.getInt32(place.getLine()),
                                               builder.getInt32(place.getColumn()), builder.getInt8(0)}));
  }
  auto *type = ArrayType::get(entries.front()->getType(), entries.size());
  auto *table = new GlobalVariable(module, type, /*isConstant=*/false, GlobalValue::PrivateLinkage,
                                   ConstantArray::get(type, entries), "spawnsan.spawns");
  for (unsigned index = 0; index < begins.size(); ++index) flagWhenRun(*begins[index], *table, index);
  callRuntime(builder, HOOK(register_spawns), table, builder.getInt64(entries.size()));
  appendToGlobalCtors(module, constructor, /*Priority=*/0);
}

} // namespace spawnsan
