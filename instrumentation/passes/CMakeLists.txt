file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(spawnsan_passes STATIC ${sources})
target_include_directories(spawnsan_passes SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_options(spawnsan_passes PUBLIC -fno-exceptions)
if(SPAWNSAN_LLVM GREATER 19)
  # LLVM 22 deprecates calls whose replacements LLVM 19 lacks.
  target_compile_options(spawnsan_passes PUBLIC -Wno-deprecated-declarations)
endif()
target_precompile_headers(spawnsan_passes PRIVATE
  <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>
  <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Dominators.h>)
# LLVM identifies analyses and registries by the address of inline variables, which must not be private copies.
set_target_properties(spawnsan_passes PROPERTIES CXX_VISIBILITY_PRESET default)
