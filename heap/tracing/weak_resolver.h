#pragma once

#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#include "heap/spaces/live_map.h"
#include "heap/special.h"
#include "shapes/ephemeron.h"

namespace gclab {

class Heap;

// What a collection has found to be alive so far.
class Liveness {
 public:
  // Where the object now is, or null if it has not been reached.
  virtual Object* Survivor(Object* object) = 0;
  // Marks or copies one object that has not been reached, but not what it points to.
  virtual Object* Keep(Object* object) = 0;

 protected:
  ~Liveness() = default;
};

class MarkLiveness final : public Liveness {
 public:
  explicit MarkLiveness(const LiveMap& marks) : marks_(marks) {}

  Object* Survivor(Object* object) override { return marks_.Has(object) ? object : nullptr; }
  Object* Keep(Object* object) override {
    marks_.Add<Access::kShared>(object, SizeOf(object));
    return object;
  }

 private:
  LiveMap marks_;
};

// Gives ephemerons, finalisers and destructors the same meaning under every collector. It takes
// over once the strong graph is traced, and its time is linear in what it is given and keeps.
class WeakResolver {
 public:
  WeakResolver(Heap& heap, Liveness& liveness, SpecialList specials)
      : heap_(heap), liveness_(liveness), specials_(std::move(specials)) {}

  // All the steps below. Returns the special objects that remain.
  SpecialList Resolve() {
    TraceEphemerons();
    return Conclude();
  }

  // Keeps the value of each live ephemeron with a live key, to a fixed point.
  void TraceEphemerons();

  // For a concurrent collector, whose barrier goes on finding live objects.
  void Reach(Object** slot);
  void Drain();
  // Returns false, with work left, rather than take more than about `steps` or call a scanner.
  bool DrainBriefly(size_t steps);

  // Clears what has a dead key, queues finalisers, runs destructors. Returns what remains.
  SpecialList Conclude();

 private:
  static constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();

  Ephemeron* EphemeronAt(uint32_t index) const {
    return static_cast<Ephemeron*>(specials_[index].object);
  }
  uint32_t& BucketOf(const Object* object);
  void Consider(uint32_t index);
  void WakeWaitersFor(const Object* object);
  void Step();
  void ClearDeadKeys();

  Heap& heap_;
  Liveness& liveness_;
  SpecialList specials_;
  std::vector<Object*> unscanned_;
  // Ephemerons wait for the first of the two things that they still need: themselves, then their
  // key. This is a hash table by that object, chained through `next_waiting_`, of indexes into
  // `specials_`. A general one would take ten times the memory.
  std::vector<uint32_t> buckets_;
  std::vector<uint32_t> next_waiting_;
  std::vector<uint32_t> woken_;
};

}  // namespace gclab
