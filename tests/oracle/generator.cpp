#include "tests/oracle/generator.h"

#include "runtime/abi/handle.h"

#include <algorithm>
#include <random>

namespace spawnsan::oracle {
namespace {

class Generator {
public:
  Generator(const Recipe &recipe, std::uint64_t seed) : recipe_(recipe), random_(seed) {
    // A boundary of every power of two that a shadow may be divided at.
    constexpr std::uintptr_t kCentre = std::uintptr_t{0x5555} << 32;
    for (unsigned count = 1 + below(4); count > 0; --count)
      places_.push_back(chance(30) ? kCentre
                                   : kCentre + ((below(5) - 2) << (3 + below(recipe.longestBits + 4))));
    // Locks lie among the data, so that births renew them and ranges pass over them.
    for (unsigned lock = 0; lock < recipe.lockCount; ++lock)
      locks_.push_back(places_.front() + (lock * std::uintptr_t{24}));
    // One race on a byte would hide the loss of another, so most traces write little.
    writeShare_ = recipe.readsUnderManyLocks ? 2 : 3 + below(40);
    lockShare_ = recipe.lockCount != 0 ? 5 + below(30) : 0;
    spawnShare_ = 5 + below(25);
    spread_ = std::uint64_t{8} << below(4);
    usualGrain_ = below(4);
    length_ = 8 + below(recipe.mostEvents);
  }

  Trace run() {
    while (trace_.size() < length_) statement(0);
    trace_.push_back({Op::Sync});
    return std::move(trace_);
  }

private:
  /// Not a standard distribution, whose results differ between libraries.
  std::uint64_t below(std::uint64_t bound) { return random_() % bound; }
  bool chance(unsigned percent) { return below(100) < percent; }
  unsigned site() { return below(3) + (chance(20) ? kSitesPerRecord - 1 : 0); }

  void block(unsigned depth) {
    for (unsigned count = 1 + below(5); count > 0 && trace_.size() < length_; --count) statement(depth + 1);
  }

  void statement(unsigned depth) {
    constexpr unsigned kDeepest = 7;
    if (depth < kDeepest) {
      if (chance(spawnShare_)) return call(Op::Spawn, depth);
      if (chance(6)) return call(Op::Call, depth);
      if (chance(5)) return scope(depth);
      if (chance(lockShare_)) return locked([&] { block(depth); });
    }
    if (chance(depth == 0 ? 3 : 7)) return trace_.push_back({Op::Sync});
    if (chance(recipe_.birthShare)) return birth();
    if (recipe_.readsUnderManyLocks) return locked([&] { access({Op::Read, places_.front(), 8}); });
    access(someBytes());
  }

  void call(Op op, unsigned depth) {
    if (op == Op::Spawn) ++spawnsInRegion_;
    trace_.push_back({.op = op,
                      .site = site(),
                      .function = static_cast<unsigned>(below(kFunctionCount)),
                      .collects = chance(recipe_.collectShare)});
    region(depth, Op::Return);
  }

  void scope(unsigned depth) {
    trace_.push_back({Op::BeginScope});
    region(depth, Op::EndScope);
  }

  void region(unsigned depth, Op end) {
    const unsigned outerSpawns = spawnsInRegion_;
    block(depth);
    spawnsInRegion_ = outerSpawns;
    trace_.push_back({end});
  }

  template <class Body> void locked(Body body) {
    const std::uintptr_t lock = locks_[below(locks_.size())];
    if (std::ranges::count(held_, lock) != 0) return body();
    const unsigned spawnsBefore = spawnsInRegion_;
    held_.push_back(lock);
    trace_.push_back({.op = Op::Acquire, .address = lock, .shared = chance(25)});
    body();
    if (spawnsInRegion_ != spawnsBefore) trace_.push_back({Op::Sync});
    trace_.push_back({Op::Release, lock});
    held_.pop_back();
  }

  Event someBytes() {
    // Going over the same bytes again is what shortcuts are made for.
    if (!trace_.empty() && chance(25))
      if (const Event &earlier = trace_[below(trace_.size())]; earlier.size != 0)
        return {Op::Read, earlier.address, earlier.size};
    const std::uintptr_t near = places_[below(places_.size())] + below(spread_) - (spread_ / 2);
    if (!chance(recipe_.rangeShare)) {
      const std::size_t size = std::size_t{1} << (chance(60) ? usualGrain_ : below(4));
      return {Op::Read, near & -size, size};
    }
    const std::size_t scale = std::size_t{1} << below(recipe_.longestBits + 1);
    if (chance(30)) return {Op::Read, near & -scale, scale * (1 + below(3))};
    const std::size_t size = 1 + below(2 * scale);
    return {Op::Read, near - (chance(50) ? below(size) : below(2) * size), size};
  }

  void access(Event event) {
    event.op = chance(writeShare_) ? Op::Write : Op::Read;
    event.site = site();
    event.atomic = event.size <= 16 && chance(recipe_.atomicShare);
    trace_.push_back(event);
  }

  void birth() {
    Event event = someBytes();
    if (std::ranges::any_of(held_, [&](std::uintptr_t lock) { return event.covers(lock); })) return;
    // The free of the object that was here.
    if (chance(50)) trace_.push_back({Op::Write, event.address, event.size, site()});
    event.op = Op::Birth;
    trace_.push_back(event);
  }

  const Recipe &recipe_;
  std::mt19937_64 random_;
  std::vector<std::uintptr_t> places_, locks_, held_;
  unsigned writeShare_, lockShare_, spawnShare_, usualGrain_;
  std::uint64_t spread_;
  std::size_t length_;
  unsigned spawnsInRegion_ = 0;
  Trace trace_;
};

} // namespace

Trace generate(const Recipe &recipe, std::uint64_t seed) { return Generator(recipe, seed).run(); }

} // namespace spawnsan::oracle
