#pragma once

#include <utility>
#include <vector>

#include "heap/events.h"
#include "heap/root_set.h"
#include "heap/stack.h"

namespace gclab {

class Heap;
class Thread;

// What a collector is given while every mutator is stopped.
class StoppedWorld {
 public:
  StoppedWorld(Heap& heap, std::vector<Thread*> threads, Pause& pause)
      : heap_(heap), threads_(std::move(threads)), pause_(pause) {}
  StoppedWorld(const StoppedWorld&) = delete;
  StoppedWorld& operator=(const StoppedWorld&) = delete;
  ~StoppedWorld() { EndPhase(); }

  const std::vector<Thread*>& threads() const { return threads_; }

  // Stacks, handles and pins. The time does not depend on the size of the heap.
  RootSet ThreadRoots() const;
  // Those, and the objects with root counts.
  RootSet Roots() const;

  // Each stack word that keeps an object, where roots are conservative. It walks the whole heap.
  void ForEachStackTarget(absl::FunctionRef<void(Thread&, StackWord, Object*)> visit);
  // Moves each thread's special objects to the heap's registry.
  void GatherSpecials() const;
  uint64_t allocated_bytes() const;

  // Ends the phase before it, if any.
  void BeginPhase(const char* name);

 private:
  void EndPhase();

  Heap& heap_;
  std::vector<Thread*> threads_;
  Pause& pause_;
};

}  // namespace gclab
