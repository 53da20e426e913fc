// What the checked process and its copies tell each other. They are one program at one address, so plain
// structures go as bytes, pointers to the program's tables included.
#pragma once

#include "detector/check/trials/doubts.h"
#include "detector/check/trials/plan.h"

namespace spawnsan {

struct Order {
  static constexpr std::size_t kMostSought = 256;

  std::uint64_t phase;
  std::uint64_t mostPolls;
  std::uint64_t mostSteps;
  /// With no plan, the copy repeats the checked run until it has found where these doubts arise.
  std::optional<Plan> plan{};
  std::array<DoubtKey, kMostSought> sought{};
  std::size_t soughtCount = 0;
  bool keepsEveryReader = false;
};

struct Message {
  enum class Kind : std::uint8_t { Doubt, Race, Gap };

  Kind kind;
  DoubtKey key{};
  Whereabouts where{};
  Finding finding{};
  std::string gap{};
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

std::string encode(const Message &message);
Message decodeMessage(std::string_view bytes);

} // namespace spawnsan
