#pragma once

#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "workloads/replay/recording.h"

namespace gclab::replay {

// Follows a trace as it is read, to know which objects are alive. Counts find most deaths at once.
// A dead cycle takes a trace of the whole heap, which is made before each doubtful use for as long
// as that costs no more than the reading does. So time is linear, and only in a long trace can a
// use of a newly dead cycle go unnoticed.
class ShadowHeap {
 public:
  // A living object. It is used again once that has died.
  using Handle = uint32_t;

  // kNone if it is dead or unknown.
  Handle Find(uint64_t id);
  // Nothing holds it yet, but it lives until something has.
  Handle Allocate(uint64_t id, Index index, uint64_t bytes, uint32_t slots);
  void AddRoot(Handle object);
  void RemoveRoot(Handle object);
  // `target` may be kNone.
  void Write(Handle object, uint32_t slot, Handle target);

  Index IndexOf(Handle object) const { return objects_[object].index; }
  uint32_t SlotsOf(Handle object) const { return objects_[object].slots; }
  uint64_t peak_bytes() const { return peak_bytes_; }

  // Gives the graph, whose objects are already there, its roots and the edges of what they reach.
  void Finish(Graph& graph);

 private:
  struct Shadow {
    uint64_t id = 0;
    uint64_t bytes = 0;
    Index index = kNone;  // kNone while the handle is free.
    uint32_t slots = 0;
    uint64_t roots = 0;
    uint64_t holders = 0;
    bool newborn = false;
    bool marked = false;
    // A count of slots is not trusted, so many of them are kept in a map.
    absl::InlinedVector<Handle, 4> few;
    std::unique_ptr<absl::flat_hash_map<uint32_t, Handle>> many;
  };

  template <class Visit>
  static void ForEachTarget(const Shadow& shadow, Visit visit);
  void Review(Handle object);
  void Bury(Handle object);
  void BuryCycles();

  std::vector<Shadow> objects_;
  std::vector<Handle> free_;
  std::vector<Handle> pending_;
  absl::flat_hash_map<uint64_t, Handle> by_id_;
  uint64_t bytes_ = 0;
  uint64_t peak_bytes_ = 0;
  // Something has lost a reference, and lives on by its count alone.
  bool doubtful_ = false;
  // In objects and slots that a trace may visit.
  int64_t credit_ = 2000000;
};

}  // namespace gclab::replay
