// What the checked process and its copies tell each other. They are one program at one address, so plain
// structures go as bytes, pointers to the program's tables included.
#pragma once

#include "detector/check/trials/doubts.h"
#include "detector/check/trials/mailbox.h"
#include "detector/check/trials/plan.h"

namespace spawnsan {

/// On the polls of a trial.
struct Bounds {
  /// By what this process has done in the running phase.
  static Bounds soFar();
  void raiseTo(const Bounds &other);

  std::uint64_t mostPolls = 0; ///< As in Detour.
  std::uint64_t mostSteps = 0; ///< Of all strands.
};

/// Comes before the messages that name the doubts: a Verdict for each that is known, and then a Doubt for
/// each that the judge is to try.
struct Order {
  std::optional<std::uint64_t> region; ///< Its first phase. None if the snapshot was taken inside it.
  std::uint64_t phase;
  bool mayHideOthers; ///< One access stood for others, which may have doubts of their own.
  bool hasRace = false;
  bool hasAnyRace = false; ///< Even a suppressed one.
  Bounds bounds{};
};

/// The same for a doubt as for the race that it would be.
using RaceDigest = std::uint64_t;
RaceDigest digestOf(const Finding &finding);

/// The part of a message that is quick to read.
struct Heading {
  enum class Kind : std::uint8_t { Doubt, Verdict, Race, Gap };

  Kind kind;
  DoubtKey key{};
  RaceDigest race = 0; ///< Zero for a doubt that the judge knows already.
  Whereabouts where{};
  Bounds bounds{}; ///< Of the search that found a doubt. Unlike the checked run, it sees each poll of a plain
                   ///< flag.
  Ending ending{}; ///< Of a verdict. Finished if all of the doubt's trials were.
};

template <class T> std::string_view bytesOf(const T &value) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

/// Takes it off the front of `bytes`.
template <class T> void readFrom(std::string_view &bytes, T &value) {
  static_assert(std::is_trivially_copyable_v<T>);
  bytes.copy(reinterpret_cast<char *>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
}

/// Takes it off the front of `message`.
inline Heading takeHeading(std::string_view &message) {
  Heading heading{};
  readFrom(message, heading);
  return heading;
}

std::string encode(const Finding &finding);
Finding decodeFinding(std::string_view bytes);

/// From a copy. `rest` is the text of a gap, or a finding that the checked run does not have.
inline void send(const Heading &heading, std::string_view rest = {}) {
  Mailbox::send(std::string(bytesOf(heading)).append(rest));
}

} // namespace spawnsan
