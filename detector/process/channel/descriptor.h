// Owning a file descriptor, and finding room for one.
#pragma once

#include <functional>
#include <unistd.h>
#include <utility>

namespace spawnsan::channel {

class Descriptor {
public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor &&other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor &operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

private:
  int number_;
};

/// Lets `work` open two descriptors even if the program has used up its own. `work` must close them, and must
/// not use the program's.
void withSpareDescriptors(std::function<void()> work);

} // namespace spawnsan::channel
