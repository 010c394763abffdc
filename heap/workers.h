#pragma once

#include <memory>

#include "absl/functional/function_ref.h"

namespace gclab {

class EventRecorder;

// The threads that share a pause's work, in a oneTBB arena of their own.
class Workers {
 public:
  Workers(unsigned count, EventRecorder& events);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  unsigned count() const { return count_; }

  // Calls `work` on this thread, and offers count() - 1 more calls to the others. Those may start
  // late, or only after the first has returned, so no call may wait for another to start.
  void Run(absl::FunctionRef<void()> work);

  // Calls `work` once for each index below `total`, in no order.
  void ForEach(size_t total, absl::FunctionRef<void(size_t)> work);

 private:
  struct Arena;

  unsigned count_;
  EventRecorder& events_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace gclab
