#include "instrumentation/passes/ir/rules.h"

#include <llvm/ADT/Statistic.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/LLVMContext.h>

namespace spawnsan {
using namespace llvm;

namespace {

constexpr const char *kPass = "spawnsan";

// In the order of Rule.
std::array counters{
    TrackingStatistic(kPass, "PrivateLocal", "dropped: no other function can reach the local"),
    TrackingStatistic(kPass, "OwnerAlone", "dropped: no outstanding child conflicts on the local"),
    TrackingStatistic(kPass, "RaceFreeLocal", "dropped: no two accesses to the local can race"),
    TrackingStatistic(kPass, "TaskData", "dropped: only the task and its creator can reach its variables"),
    TrackingStatistic(kPass, "InertSpawn", "of a spawn dropped: nothing under it can race"),
    TrackingStatistic(kPass, "IndependentLoop",
                      "of a parallel loop made serially if its iterations are independent"),
    TrackingStatistic(kPass, "LoneLoop", "dropped if nothing in the region conflicts with it"),
    TrackingStatistic(kPass, "Repeated", "dropped: an earlier check covers it"),
    TrackingStatistic(kPass, "ReadBeforeWrite", "merged into the write that follows"),
    TrackingStatistic(kPass, "Adjacent", "merged with its neighbour"),
    TrackingStatistic(kPass, "HoistedInvariant", "made once, before the loop"),
    TrackingStatistic(kPass, "HoistedRange", "made as a range, before the loop"),
    TrackingStatistic(kPass, "SunkInvariant", "made once, after the loop"),
    TrackingStatistic(kPass, "SunkRange", "made as a range, after the loop"),
    TrackingStatistic(kPass, "SunkCursor", "made as a cursor's range, after the loop"),
    TrackingStatistic(kPass, "FirstIterations", "made in the first two iterations only: all read the same"),
    TrackingStatistic(kPass, "OtherLine",
                      "made only if races can be suppressed: that of another line covers it"),
    TrackingStatistic(kPass, "Batched", "made in one call with others near it"),
};

} // namespace

void noteUse(Rule rule, const Instruction &mark) {
  TrackingStatistic &counter = counters[static_cast<std::size_t>(rule)];
  ++counter;
  if (LLVMContext &context = mark.getContext(); context.getDiagHandlerPtr()->isPassedOptRemarkEnabled(kPass))
    context.diagnose(OptimizationRemark(kPass, counter.getName(), &mark) << "check " << counter.getDesc());
}

} // namespace spawnsan
