#include "heap/stopped_world.h"

#include <algorithm>

#include "heap/collector.h"
#include "heap/heap.h"
#include "heap/thread.h"
#include "shapes/slots.h"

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

void StoppedWorld::ForEachStackTarget(absl::FunctionRef<void(Thread&, StackWord, Object*)> visit) {
  if (heap_.root_style() != RootStyle::kConservative) return;
  std::vector<std::pair<StackWord, Thread*>> words;
  for (Thread* thread : threads_) {
    thread->record().stack.ForEachWord([&](StackWord word) { words.emplace_back(word, thread); });
  }
  const auto value = [](const auto& entry) { return entry.first.value; };
  std::ranges::stable_sort(words, {}, value);
  Collector& collector = heap_.collector();
  collector.ForEachObject(*this, [&](Object* object) {
    const Range extent = {AddressOf(object), AddressOf(object) + SizeOf(object)};
    auto word = std::ranges::lower_bound(words, extent.begin, {}, value);
    for (; word != words.end() && extent.Contains(value(*word)); ++word) {
      if (collector.StackKeeps(*word->second, object)) visit(*word->second, word->first, object);
    }
  });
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
