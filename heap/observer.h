#pragma once

#include <cstddef>

#include "shapes/object.h"

namespace gclab {

class Thread;

// A reference that is about to change. A root count has no holder. Neither it nor a reference in a
// custom container has a slot, and then one of the two values is null.
struct Write {
  Object* holder = nullptr;
  Object** slot = nullptr;
  Object* old_value = nullptr;
  Object* new_value = nullptr;
};

// Sees what mutators do, on their own threads. A heap that has one takes no inline path, so it is
// for checking and recording, never for timing.
class HeapObserver {
 public:
  // Before each poll, allocation, safe region and requested collection.
  virtual void OnSafepoint(Thread& /*thread*/) {}
  // The memory has no header yet. It has one by the thread's next call here.
  virtual void OnAllocate(Thread& /*thread*/, void* /*memory*/, size_t /*size*/) {}
  // The object has gained a finaliser or a destructor, or is a new ephemeron.
  virtual void OnSpecial(Thread& /*thread*/, Object* /*object*/) {}
  virtual void OnWrite(Thread& /*thread*/, const Write& /*write*/) {}
  virtual void OnEditBegin(Thread& /*thread*/, Object* /*holder*/) {}
  virtual void OnEditEnd(Thread& /*thread*/, Object* /*holder*/) {}
  // At the end of a full stop-the-world collection, in its pause.
  virtual void OnCollected() {}
  virtual void OnDetach(Thread& /*thread*/) {}

 protected:
  ~HeapObserver() = default;
};

}  // namespace gclab
