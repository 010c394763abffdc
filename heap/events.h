#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "heap/machine.h"

// What a heap records about itself. Times are Now() readings; names are string literals.
namespace gclab {

// A named stretch of time: a phase of a collection, or a stall.
struct Span {
  const char* name;
  Nanos start;
  Nanos end;
};

// When one thread reached a safepoint. A thread in a safe region arrives at the request.
struct Arrival {
  uint32_t thread;
  Nanos time;
};

// One stop of the world, from the request to the release.
struct Pause {
  const char* name = "";   // What was done: "full", "initial mark".
  const char* cause = "";  // Why: "allocation", "request", "stress".
  uint32_t requester = 0;
  Nanos requested = 0;
  Nanos stopped = 0;  // The last arrival.
  Nanos released = 0;
  size_t used_before = 0;
  size_t used_after = 0;
  size_t limit = 0;
  std::vector<Arrival> arrivals;  // Of every thread but the requester.
  std::vector<Span> phases;
};

struct HeapSample {
  Nanos time;
  size_t used_bytes;
  size_t limit_bytes;
};

// A collection that one thread made alone. It is among that thread's stalls too.
struct LocalCollection {
  Span span;
  size_t used_before;
  size_t used_after;
  size_t limit;
};

struct ThreadLog {
  uint32_t id = 0;  // From 1, in order of attachment.
  std::string name;
  Nanos attached = 0;
  Nanos detached = 0;
  // Work done for the collector outside any pause, or waiting for it. In order of their ends.
  // A wait may span pauses and other stalls.
  std::deque<Span> stalls;
  std::deque<LocalCollection> local_collections;
  uint64_t short_stalls = 0;  // Too short to time, so only counted.
  uint64_t allocated_objects = 0;
  uint64_t allocated_bytes = 0;
  uint64_t slow_stores = 0;  // Every store, in a heap that is calibrating.
  uint64_t collections = 0;  // That this thread made for itself, logged or not.
  Nanos collector_cpu = 0;
  bool overflowed = false;
};

struct EventLog {
  std::deque<Pause> pauses;
  std::vector<ThreadLog> threads;      // Those that have detached.
  std::deque<Span> concurrent_phases;  // On the collector's own threads.
  std::deque<HeapSample> samples;      // Not quite in order of time.
  // Whatever the collector publishes: "minor_collections", "promoted_bytes".
  std::map<std::string, uint64_t> counters;
  uint64_t collections = 0;
  Nanos collector_cpu = 0;  // In pauses, in stalls and on the collector's own threads.
  // Some pauses or stalls were dropped, so figures that need all of them must be withheld.
  bool overflowed = false;
};

}  // namespace gclab
