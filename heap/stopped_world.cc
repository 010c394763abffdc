#include "heap/stopped_world.h"

#include "heap/heap.h"
#include "heap/thread.h"

namespace gclab {

RootSet StoppedWorld::ThreadRoots() const {
  RootSet roots;
  for (Thread* thread : threads_) thread->AddRoots(roots);
  return roots;
}

RootSet StoppedWorld::Roots() const {
  RootSet roots = ThreadRoots();
  heap_.root_table().CopyTo(roots.pinned);
  return roots;
}

void StoppedWorld::GatherSpecials() const {
  for (Thread* thread : threads_) heap_.specials().Adopt(thread->specials());
}

uint64_t StoppedWorld::allocated_bytes() const {
  uint64_t bytes = heap_.allocated_by_departed();
  for (const Thread* thread : threads_) bytes += thread->allocated_bytes();
  return bytes;
}

void StoppedWorld::BeginPhase(const char* name) {
  EndPhase();
  pause_.phases.push_back({name, Now(), 0});
}

void StoppedWorld::EndPhase() {
  if (!pause_.phases.empty()) pause_.phases.back().end = Now();
}

}  // namespace gclab
