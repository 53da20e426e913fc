#include "instrumentation/passes/mark/vector_accesses.h"

#include "instrumentation/passes/ir/llvm_versions.h"
#include "runtime/platform/vector_intrinsics.h"

#include <llvm/IR/Module.h>

namespace spawnsan {
using namespace llvm;
using platform::kNone;
using platform::VectorForm;

namespace {

/// Those that every target has.
constexpr VectorForm kMaskedForms[] = {
    {"masked.load", 0, 1 + kAlignmentOperands},
    {"masked.gather", 0, 1 + kAlignmentOperands},
    {"masked.expandload", 0, 1},
    {"masked.store", 1, 2 + kAlignmentOperands, 0},
    {"masked.scatter", 1, 2 + kAlignmentOperands, 0},
    {"masked.compressstore", 1, 2, 0},
};

const VectorForm *formOf(StringRef name) {
  for (const VectorForm &form : concat<const VectorForm>(kMaskedForms, platform::kVectorForms))
    if (name.starts_with(form.prefix)) return &form;
  return nullptr;
}

unsigned laneCount(const Value *vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

/// A mask is an integer with a bit for each lane, or a vector whose elements have it as their sign.
Value *isEnabled(IRBuilderBase &builder, Value *mask, unsigned lane) {
  if (mask->getType()->isIntegerTy())
    return builder.CreateTrunc(builder.CreateLShr(mask, lane), builder.getInt1Ty());
  Value *element = builder.CreateExtractElement(mask, lane);
  return builder.CreateIsNeg(
      builder.CreateBitCast(element, builder.getIntNTy(element->getType()->getScalarSizeInBits())));
}

/// In memory. A narrowing store such as pmov.qb.mem names it by the last letter before `.mem`.
std::uint64_t laneSize(const IntrinsicInst &call, Type *data) {
  const StringRef name = call.getCalledFunction()->getName();
  if (!name.contains(".mem.")) return call.getDataLayout().getTypeStoreSize(data->getScalarType());
  return std::uint64_t{1} << StringRef("bwd").find(name.split(".mem.").first.back());
}

} // namespace

void markVectorAccess(IntrinsicInst &call, const AccessMarker &marker) {
  const StringRef name = call.getCalledFunction()->getName().drop_front(StringRef("llvm.").size());
  const VectorForm *form = formOf(name);
  if (!form || !call.getArgOperand(form->address)->getType()->isPtrOrPtrVectorTy()) return;

  IRBuilder<> builder(&call);
  const MarkKind kind = form->data == kNone ? MarkKind::Read : MarkKind::Write;
  Value *data = form->data == kNone ? &call : call.getArgOperand(form->data);
  Value *base = call.getArgOperand(form->address);
  if (form->mask == kNone) return marker.mark(builder, kind, base, data->getType());

  Value *indices = form->indices == kNone ? nullptr : call.getArgOperand(form->indices);
  const bool isPacked = name.contains("expand") || name.contains("compress");
  Value *fullSize = builder.getInt64(laneSize(call, data->getType()));
  Value *offset = builder.getInt64(0);
  for (unsigned lane = 0; lane < std::min(laneCount(data), laneCount(indices ? indices : data)); ++lane) {
    if (indices)
      offset = builder.CreateMul(
          builder.CreateSExt(builder.CreateExtractElement(indices, lane), builder.getInt64Ty()),
          builder.CreateZExt(call.getArgOperand(call.arg_size() - 1), builder.getInt64Ty()));
    Value *address = base->getType()->isVectorTy() ? builder.CreateExtractElement(base, lane)
                                                   : builder.CreatePtrAdd(base, offset);
    Value *size = builder.CreateSelect(isEnabled(builder, call.getArgOperand(form->mask), lane), fullSize,
                                       builder.getInt64(0));
    marker.mark(builder, kind, address, size);
    offset = builder.CreateAdd(offset, isPacked ? size : fullSize);
  }
}

} // namespace spawnsan
