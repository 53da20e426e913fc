#include "detector/check/unchecked/guesses.h"

#include "detector/check/checker.h"
#include "detector/check/memory/stacks.h"

namespace spawnsan {
namespace {

/// Programs pass small numbers and -1 as pointers.
bool mayBeAddress(std::uintptr_t address) {
  constexpr std::uintptr_t kLowestMapping = 1U << 16;
  return address >= kLowestMapping && address >> kAddressBits == 0;
}

} // namespace

void Guesses::access(const void *pointer, PointerUse use, Handle site, const Origin *callee) {
  const std::uintptr_t address = addressOf(pointer);
  if (!mayBeAddress(address)) return;
  callees_[&detector_.state().siteFor(site)] = callee;
  detector_.acquire(lock_, /*shared=*/true);
  if (use == PointerUse::Read)
    detector_.read(address, 1, site);
  else if (use == PointerUse::Write)
    detector_.write(address, 1, site);
  else
    detector_.accessAtomically(address, 1, site, /*writes=*/true);
  detector_.release(lock_);
}

bool Guesses::isImplausible(const Conflict &conflict) {
  if (implausible_.contains(conflict.address)) return true;
  const LoadedFile file = fileAt(reinterpret_cast<const void *>(conflict.address));
  if (!file.start) return false;
  // An executable may have its own copy of std::cout.
  const bool isGuarded =
      file.isExecutable ? lookUp(conflict.address).symbol.starts_with("std::") : isStandardFile(file.path);
  if (!isGuarded && !isReadOnly(conflict.address)) return false;
  implausible_.insert(conflict.address);
  return true;
}

std::string Guesses::explain(const Conflict &conflict, const report::Object &object) const {
  const HotState &state = detector_.state();
  const bool isSecond = isGuess(conflict.second);
  const Handle guess = isSecond ? conflict.second : conflict.first;
  const Handle other = isSecond ? conflict.first : conflict.second;
  const Origin *callee = callees_.at(&state.siteFor(guess));
  const std::string receiver =
      callee ? (callee->function.empty() ? "a function" : callee->function) + " in " + callee->file
             : "assembly";
  return describePlace(userLocationOf(state, guess)) + " passes " +
         (object.name.empty() ? "a pointer" : "the address of '" + object.name + '\'') + " to " + receiver +
         ", whose accesses are not checked; a " +
         ((isSecond ? conflict.secondWrites : conflict.firstWrites) ? "write" : "read") +
         " there would race with " + describePlace(userLocationOf(state, other)) + "; " +
         (callee ? adviceFor(*callee)
                 : "name the memory that it touches in \"m\" operands, in place of the clobber");
}

} // namespace spawnsan
