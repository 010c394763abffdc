#pragma once

// Why objects are alive. Each call stops the world and walks the whole heap.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "heap/local.h"
#include "shapes/ephemeron.h"

namespace gclab {

class StoppedWorld;

struct RetentionPath {
  enum class Root : uint8_t { kNone, kRootCount, kPin, kLocal, kStackWord };
  struct Link {
    const Object* object;  // Where it was during the call.
    std::string type;
    std::string via;  // The part of the link before that leads here: "offset 16".
  };

  explicit operator bool() const { return root != Root::kNone; }
  // "a root count -> Node -> offset 8: Node".
  std::string Text() const;

  Root root = Root::kNone;
  std::string thread = {};      // Empty for a root count, and for a Local known only by its count.
  uintptr_t stack_address = 0;  // Of a conservative root, and what it holds.
  uintptr_t stack_word = 0;
  std::vector<Link> links = {};  // From the root's target to the object.
};

// A shortest path from a root, or none if the object is garbage. The caller's own reference to the
// object is given only if nothing else keeps it.
RetentionPath WhyAlive(Thread& thread, const Local<Object>& object);
// The same for the target of a weak reference, which the caller need not hold.
RetentionPath WhyKeyAlive(Thread& thread, const Local<Ephemeron>& weak);
// For code that has stopped the world and retired every buffer.
RetentionPath WhyAlive(Heap& heap, StoppedWorld& world, const Object* object);

struct Retention {
  size_t reachable_bytes = 0;  // Without what only waits for a finaliser.
  size_t pinned_bytes = 0;     // Of objects that could otherwise move.
};
Retention MeasureRetention(Thread& thread);

}  // namespace gclab
