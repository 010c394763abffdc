#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <utility>

#include "heap/events.h"

namespace gclab {

// Builds a heap's EventLog, from any thread. Each list has a cap, past which the log says that it
// has overflowed.
class EventRecorder {
 public:
  explicit EventRecorder(bool enabled) : enabled_(enabled) {}

  void AddPause(Pause pause) {
    const std::lock_guard lock(mutex_);
    AddSample({pause.requested, pause.used_before, pause.limit});
    AddSample({pause.released, pause.used_after, pause.limit});
    Append(log_.pauses, std::move(pause));
  }

  void AddConcurrentPhase(Span span) {
    const std::lock_guard lock(mutex_);
    Append(log_.concurrent_phases, span);
  }

  void Sample(HeapSample sample) {
    const std::lock_guard lock(mutex_);
    AddSample(sample);
  }

  void AddThread(ThreadLog thread) {
    const std::lock_guard lock(mutex_);
    log_.collector_cpu += thread.collector_cpu;
    log_.collections += thread.collections;
    log_.overflowed |= thread.overflowed;
    for (const LocalCollection& local : thread.local_collections) {
      AddSample({local.span.start, local.used_before, local.limit});
      AddSample({local.span.end, local.used_after, local.limit});
    }
    Append(log_.threads, std::move(thread));
  }

  // Publishes a collector's own figure, by adding to it.
  void Count(const std::string& counter, uint64_t amount) {
    const std::lock_guard lock(mutex_);
    log_.counters[counter] += amount;
  }

  void CountCollection() {
    const std::lock_guard lock(mutex_);
    ++log_.collections;
  }

  void AddCollectorCpu(Nanos cpu) {
    const std::lock_guard lock(mutex_);
    log_.collector_cpu += cpu;
  }

  void Clear() {
    const std::lock_guard lock(mutex_);
    log_ = {};
  }

  // A thread's own events are there once it has detached.
  EventLog Copy() const {
    const std::lock_guard lock(mutex_);
    return log_;
  }

 private:
  static constexpr size_t kMaxEntries = size_t{1} << 18;

  template <class List, class Entry>
  void Append(List& list, Entry entry) {
    if (!enabled_) return;
    log_.overflowed |= list.size() >= kMaxEntries;
    if (list.size() < kMaxEntries) list.push_back(std::move(entry));
  }

  // No metric needs every sample, so dropping one is no overflow.
  void AddSample(HeapSample sample) {
    if (enabled_ && log_.samples.size() < kMaxEntries) log_.samples.push_back(sample);
  }

  bool enabled_;
  mutable std::mutex mutex_;
  EventLog log_;
};

}  // namespace gclab
