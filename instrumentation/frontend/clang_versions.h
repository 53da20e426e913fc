// What the frontend does differently in Clang 19 and Clang 22.
#pragma once

#include <clang/AST/Attr.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/Config/llvm-config.h>

#include <optional>

namespace spawnsan {

using TemplateArguments = llvm::SmallVector<clang::TemplateArgument, 4>;

#if LLVM_VERSION_MAJOR < 22
using PackExpansionScope = clang::Sema::ArgumentPackSubstitutionIndexRAII;
#else
using PackExpansionScope = clang::Sema::ArgPackSubstIndexRAII;
#endif

inline clang::AsmLabelAttr *symbolNameAttribute(clang::ASTContext &context, llvm::StringRef name) {
#if LLVM_VERSION_MAJOR < 22
  return clang::AsmLabelAttr::CreateImplicit(context, name, /*IsLiteralLabel=*/false);
#else
  return clang::AsmLabelAttr::CreateImplicit(context, name);
#endif
}

/// Clang 22 expands none in a preprocessed file, where the keywords may still be macros.
inline void expandMacrosInAnyInput([[maybe_unused]] clang::Preprocessor &preprocessor) {
#if LLVM_VERSION_MAJOR >= 22
  preprocessor.SetEnableMacroExpansion();
#endif
}

/// For a C++ variable of class type.
inline void requireDestructor(clang::Sema &sema, clang::VarDecl *variable) {
#if LLVM_VERSION_MAJOR < 22
  sema.FinalizeVarWithDestructor(variable, variable->getType()->castAs<clang::RecordType>());
#else
  sema.FinalizeVarWithDestructor(variable, variable->getType()->castAsCXXRecordDecl());
#endif
}

/// With defaults filled in. Empty if they do not fit the template.
inline std::optional<TemplateArguments> canonicalArguments(clang::Sema &sema, clang::TemplateDecl *pattern,
                                                           clang::SourceLocation at,
                                                           clang::TemplateArgumentListInfo &written) {
#if LLVM_VERSION_MAJOR < 22
  TemplateArguments sugared;
  TemplateArguments canonical;
  if (sema.CheckTemplateArgumentList(pattern, at, written, false, sugared, canonical)) return std::nullopt;
  return canonical;
#else
  clang::Sema::CheckTemplateArgumentInfo checked;
  if (sema.CheckTemplateArgumentList(pattern, at, written, {}, false, checked)) return std::nullopt;
  return checked.CanonicalConverted;
#endif
}

/// Clang 19 turns a `loop` into a `for`, a `distribute` or a `simd`.
inline bool isWrittenAsLoop(const clang::OMPExecutableDirective &directive) {
#if LLVM_VERSION_MAJOR < 20
  if (directive.getMappedDirective() == llvm::omp::OMPD_loop) return true;
#endif
  return clang::isOpenMPGenericLoopDirective(directive.getDirectiveKind());
}

} // namespace spawnsan
