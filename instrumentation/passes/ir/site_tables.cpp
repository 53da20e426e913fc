#include "instrumentation/passes/ir/site_tables.h"

#include "instrumentation/passes/ir/task_kind.h"
#include "runtime/abi/handle.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace spawnsan {
using namespace llvm;

namespace {

/// Qualified, and without parameters or the suffix of an outlined task.
std::string readableName(StringRef symbol) {
  std::string name = symbol.split('.').first.ltrim('\1').str();
  ItaniumPartialDemangler demangler;
  if (!symbol.starts_with("_Z") || demangler.partialDemangle(name.c_str())) return name;
  const std::unique_ptr<char, decltype(&std::free)> readable(demangler.getFunctionName(nullptr, nullptr),
                                                             &std::free);
  return readable ? readable.get() : name;
}

} // namespace

SiteTables::SiteTables(Module &module, const SourceFacts &facts)
    : module_(module), facts_(facts),
      placeholder_(new GlobalVariable(module, Type::getInt8Ty(module.getContext()), true,
                                      GlobalValue::ExternalLinkage, nullptr)),
      bytes_(1, '\0') {
  if (const NamedMDNode *units = module.getNamedMetadata("llvm.dbg.cu");
      units && units->getNumOperands() != 0)
    workingDirectory_ = cast<DICompileUnit>(units->getOperand(0))->getDirectory();
}

template <class T> SiteTables::Offset SiteTables::append(const T &value) {
  static_assert(std::has_unique_object_representations_v<T>);
  bytes_.resize(alignTo(bytes_.size(), alignof(T)));
  bytes_.append(reinterpret_cast<const char *>(&value), sizeof value);
  return bytes_.size() - sizeof value;
}

void SiteTables::link(std::size_t field, Offset target) {
  const auto distance = static_cast<std::int32_t>(target != 0 ? target - field : 0);
  std::memcpy(&bytes_[field], &distance, sizeof distance);
}

SiteTables::Offset SiteTables::text(StringRef value) {
  const auto [entry, isNew] = texts_.try_emplace(value, bytes_.size());
  if (isNew) bytes_.append(value).push_back('\0');
  return entry->second;
}

const SiteTables::File &SiteTables::file(StringRef name, StringRef directory) {
  // Clang splits an absolute path where it leaves the working directory.
  SmallString<128> path(directory == workingDirectory_ || sys::path::is_absolute(name) ? "" : directory);
  sys::path::append(path, name);
  File &file = files_[path];
  if (file.offset != 0) return file;
  SmallString<128> absolute(sys::path::is_absolute(path) ? "" : workingDirectory_);
  sys::path::append(absolute, path);
  const bool isLibrary = facts_.isSystemHeader(path.str()) || facts_.isSystemHeader(absolute.str());
  file.offset = append(SourceFile{{}, {}, isLibrary});
  link(file.offset + offsetof(SourceFile, name), text(path));
  link(file.offset + offsetof(SourceFile, directory), text(workingDirectory_));
  // Clang has already emptied a pipe, and reading it again could block.
  if (isLibrary || !sys::fs::is_regular_file(absolute)) return file;
  if (auto contents = MemoryBuffer::getFile(absolute)) {
    file.text = std::move(*contents);
    file.lines = splitLines(file.text->getBuffer());
  }
  return file;
}

SiteTables::Offset SiteTables::functionName(StringRef symbol) {
  Offset &name = functionNames_[symbol];
  // Suppression rules may name the parameters too, so a mangled symbol follows the name's null.
  if (name == 0)
    name =
        text(readableName(symbol) + '\0' + (symbol.starts_with("_Z") ? symbol.split('.').first.str() : ""));
  return name;
}

SiteTables::Offset SiteTables::addLocation(StringRef symbol, const DIFile *source, unsigned line,
                                           unsigned column, Offset inlinedAt) {
  const File *holder = source ? &file(source->getFilename(), source->getDirectory()) : nullptr;
  const LineFacts facts = holder ? factsOfLine(holder->lines, line) : LineFacts{};
  hasIgnoredLine_ |= facts.isIgnored;
  const Offset offset =
      append(Location{{}, {}, line, column, {}, namesIteration(symbol), facts.isIgnored, facts.codeHash});
  link(offset + offsetof(Location, function), functionName(symbol));
  link(offset + offsetof(Location, file), holder ? holder->offset : 0);
  link(offset + offsetof(Location, inlinedAt), inlinedAt);
  return offset;
}

SiteTables::Offset SiteTables::location(const DILocation &position) {
  if (const Offset known = locations_.lookup(&position)) return known;
  const DISubprogram *function = position.getScope()->getSubprogram();
  const StringRef name =
      function->getLinkageName().empty() ? function->getName() : function->getLinkageName();
  const Offset caller = position.getInlinedAt() ? location(*position.getInlinedAt()) : 0;
  const Offset offset =
      position.getLine() != 0
          ? addLocation(name, position.getFile(), position.getLine(), position.getColumn(), caller)
          : addLocation(name, function->getFile(), function->getLine(), 0, caller);
  return locations_[&position] = offset;
}

SiteTables::Offset SiteTables::location(const Instruction &instruction) {
  return instruction.getDebugLoc() ? location(*instruction.getDebugLoc())
                                   : location(*instruction.getFunction());
}

SiteTables::Offset SiteTables::location(const Function &function) {
  if (DISubprogram *scope = function.getSubprogram())
    return location(*DILocation::get(function.getContext(), 0, 0, scope));
  return addLocation(function.getName(), nullptr, 0, 0, 0);
}

SiteTables::Offset SiteTables::variable(DeclarationId id, std::uint64_t size, const DILocation *use) {
  if (const Offset known = variables_.lookup(id)) return known;
  const auto declared = facts_.variable(id);
  if (!declared) {
    const Offset offset =
        append(Variable{{}, {}, use ? use->getLine() : 0, use ? use->getColumn() : 0, size});
    link(offset + offsetof(Variable, file), use ? file(use->getFilename(), use->getDirectory()).offset : 0);
    return offset;
  }
  const Offset offset = append(Variable{{}, {}, declared->line, declared->column, size});
  link(offset + offsetof(Variable, name), text(declared->name));
  link(offset + offsetof(Variable, file), file(declared->file, workingDirectory_).offset);
  return variables_[id] = offset;
}

SiteTables::Offset SiteTables::groups(ArrayRef<SiteEntry> sites, ArrayRef<Offset> locals) {
  SmallVector<Offset> siteOffsets;
  for (const SiteEntry &site : sites) {
    siteOffsets.push_back(append(Site{{}, site.kind, site.size, {}}));
    link(siteOffsets.back() + offsetof(Site, location), site.location);
    link(siteOffsets.back() + offsetof(Site, variable), site.variable);
  }
  const Offset firstLocal = bytes_.size();
  for (const Offset local : locals) link(append(Ref<Variable>{}), local);

  const Offset firstGroup = bytes_.size();
  const auto count = static_cast<std::uint32_t>(divideCeil(sites.size(), kSitesPerRecord));
  for (std::size_t index = 0; index < count; ++index) {
    const Offset group = append(SiteGroup{{}, {}, static_cast<std::uint32_t>(locals.size()), count});
    link(group + offsetof(SiteGroup, sites), siteOffsets[index * kSitesPerRecord]);
    link(group + offsetof(SiteGroup, locals), firstLocal);
  }
  return firstGroup;
}

Constant *SiteTables::addressOf(Offset offset) const {
  return ConstantExpr::getGetElementPtr(placeholder_->getValueType(), placeholder_,
                                        ConstantInt::get(Type::getInt64Ty(module_.getContext()), offset));
}

void SiteTables::finish() {
  Constant *contents = ConstantDataArray::getString(module_.getContext(), bytes_, /*AddNull=*/false);
  auto *block = new GlobalVariable(module_, contents->getType(), true, GlobalValue::PrivateLinkage, contents,
                                   "spawnsan.sites");
  block->setAlignment(Align::Of<Variable>());
  placeholder_->replaceAllUsesWith(block);
  placeholder_->eraseFromParent();
}

} // namespace spawnsan
