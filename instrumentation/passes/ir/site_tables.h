// Builds the tables of runtime/abi/sites.h, as one block of bytes for each module.
#pragma once

#include "instrumentation/passes/ir/source_facts.h"
#include "runtime/abi/sites.h"
#include "runtime/abi/source_lines.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

namespace spawnsan {

class SiteTables {
public:
  /// Within the block; zero is null.
  using Offset = std::uint32_t;

  struct SiteEntry {
    Offset location;
    SiteKind kind;
    std::uint32_t size;
    Offset variable;

    friend auto operator<=>(const SiteEntry &, const SiteEntry &) = default;
  };

  SiteTables(llvm::Module &module, const SourceFacts &facts);

  Offset location(const llvm::Instruction &instruction);
  Offset location(const llvm::Function &function);
  Offset location(const llvm::DILocation &position);
  /// A temporary takes the position of `use`.
  Offset variable(DeclarationId id, std::uint64_t size, const llvm::DILocation *use);
  /// Returns the first of the function's groups.
  Offset groups(llvm::ArrayRef<SiteEntry> sites, llvm::ArrayRef<Offset> locals);

  [[nodiscard]] llvm::Constant *addressOf(Offset offset) const;
  /// Whether a comment excuses any of the locations so far.
  [[nodiscard]] bool hasIgnoredLine() const { return hasIgnoredLine_; }
  /// Adds the block to the module.
  void finish();

private:
  struct File {
    Offset offset = 0;
    std::unique_ptr<llvm::MemoryBuffer> text; ///< Null for a library's, and for one that cannot be read.
    std::vector<std::string_view> lines;
  };

  template <class T> Offset append(const T &value);
  void link(std::size_t field, Offset target);
  Offset text(llvm::StringRef value);
  const File &file(llvm::StringRef name, llvm::StringRef directory);
  Offset addLocation(llvm::StringRef symbol, const llvm::DIFile *source, unsigned line, unsigned column,
                     Offset inlinedAt);
  Offset functionName(llvm::StringRef symbol);

  llvm::Module &module_;
  const SourceFacts &facts_;
  llvm::StringRef workingDirectory_;
  llvm::GlobalVariable *placeholder_;
  std::string bytes_;
  llvm::StringMap<Offset> texts_;
  llvm::StringMap<File> files_;
  llvm::StringMap<Offset> functionNames_;
  llvm::DenseMap<const llvm::DILocation *, Offset> locations_;
  llvm::DenseMap<DeclarationId, Offset> variables_;
  bool hasIgnoredLine_ = false;
};

} // namespace spawnsan
