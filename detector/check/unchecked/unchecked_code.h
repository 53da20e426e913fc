// Follows the program into code that SpawnSan did not compile.
#pragma once

#include "detector/check/unchecked/guesses.h"

namespace spawnsan {

struct Checker;

class UncheckedCode {
public:
  explicit UncheckedCode(Checker &checker);

  /// As the hooks of runtime/abi/unchecked_code.h.
  void callOut(const void *target, Callee *callee, std::uint32_t uses, std::span<const void *const> pointers);
  void passCallback(const void *function);
  void startConstruct(const char *what, const void *scheduler, const char *symbol);
  /// The same for a construct that a prebuilt scheduler was asked for by the code at `caller`.
  void enterScheduler(const char *what, const void *caller);

  /// Reports what other threads and constructors have left word of.
  void finish();

  Origins origins;
  Guesses guesses;

private:
  struct Call {
    const Location *place = nullptr;
    const void *target = nullptr;
    const char *symbol = nullptr;
  };

  [[nodiscard]] const Site *currentSite() const;
  [[nodiscard]] std::string here() const;
  [[nodiscard]] bool isUnderOptOut() const;
  [[nodiscard]] bool isChecking() const;
  bool trustsScheduler(const void *target, const char *symbol);
  void reportPlainObject(const Origin &origin, const char *verb);
  void noteLibrary(const Origin &origin, bool getsPointers);
  void reportForeignConstruct(const char *what, const Origin &origin);

  Checker &checker_;
  Call lastCall_;
  const Location *lastConstruct_ = nullptr; ///< A scheduler that is entered from here has been dealt with.
  bool ranSuspectCode_ = false;
  std::set<std::string> reportedFiles_;
  std::set<std::pair<const Origin *, bool>> notedFunctions_;
  std::set<const Location *> constructPlaces_;
  std::set<const void *> schedulerCallers_;
};

// Any thread may call these two, even before checking starts.
void rememberConstruct(const char *what, const void *caller);
void rememberKeywords(const char *source, const void *constructor);

} // namespace spawnsan
