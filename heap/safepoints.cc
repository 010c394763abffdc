#include "heap/safepoints.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_format.h"
#include "heap/futex.h"
#include "heap/jitter.h"
#include "shapes/errors.h"

namespace gclab {

void SafepointRecord::Leave(State next) {
  if ((poll & kStop) != 0) arrival = Now();
  Jitter();
  state = next;
  Jitter();
  if ((poll & kStop) != 0) FutexWakeAll(&state);
}

void SafepointRecord::Resume() {
  const auto released = [this] { return (poll & kStop) == 0; };
  while (true) {
    if (!SpinUntil(released)) {
      for (uint32_t word = poll; (word & kStop) != 0; word = poll) FutexWait(&poll, word, kSecond);
    }
    Jitter();
    state = kRunning;
    Jitter();
    if (released()) return;
    // It never ran, so this is no new arrival.
    state = kStopped;
    FutexWakeAll(&state);
  }
}

void Safepoints::TakeTurn(SafepointRecord* self, absl::FunctionRef<void()> body) {
  if (self == nullptr) {
    const std::lock_guard turn(turn_);
    body();
    return;
  }
  self->stack.Freeze([&] {
    self->Leave(SafepointRecord::kSafe);
    const std::lock_guard turn(turn_);
    self->Resume();
    Jitter();
    body();
  });
}

void Safepoints::Add(Pmc& thread_pmc) {
  const std::lock_guard lock(list_lock_);
  RecordOf(thread_pmc).id = ++last_id_;
  RecordOf(thread_pmc).state = SafepointRecord::kRunning;
  threads_.push_back(&thread_pmc);
  ++attached_;
}

void Safepoints::Remove(Pmc& thread_pmc) {
  const std::lock_guard lock(list_lock_);
  std::erase(threads_, &thread_pmc);
  --attached_;
}

std::vector<SafepointRecord*> Safepoints::Records() const {
  std::vector<SafepointRecord*> records;
  records.reserve(threads_.size());
  for (Pmc* thread : threads_) records.push_back(&RecordOf(*thread));
  return records;
}

void Safepoints::Stop(const std::vector<SafepointRecord*>& targets, Pause& pause,
                      absl::FunctionRef<void()> work) const {
  pause.arrivals.reserve(targets.size());
  pause.requested = Now();
  pause.stopped = pause.requested;
  for (SafepointRecord* record : targets) record->poll |= SafepointRecord::kStop;
  const absl::Cleanup release = [&] {
    for (SafepointRecord* record : targets) record->poll &= ~uint32_t{SafepointRecord::kStop};
    pause.released = Now();
    Jitter();
    for (SafepointRecord* record : targets) FutexWakeAll(&record->poll);
  };
  for (SafepointRecord* record : targets) {
    Jitter();
    AwaitArrival(*record, pause.requested);
    const Nanos arrival = std::max<Nanos>(record->arrival, pause.requested);
    pause.arrivals.push_back({record->id, arrival});
    pause.stopped = std::max(pause.stopped, arrival);
  }
  work();
}

void Safepoints::AwaitArrival(SafepointRecord& record, Nanos requested) const {
  const auto arrived = [&] { return record.state != SafepointRecord::kRunning; };
  if (SpinUntil(arrived)) return;
  while (!arrived()) {
    const Nanos left = requested + timeout_ - Now();
    if (left <= 0) {
      throw Stuck(absl::StrFormat(
          "thread %d ('%s') did not reach a safepoint within %.3g s: a long loop must call Poll, "
          "and a blocking call must run in a safe region",
          record.id, record.name, static_cast<double>(timeout_) / kSecond));
    }
    FutexWait(&record.state, SafepointRecord::kRunning, left);
  }
}

bool Safepoints::Signal(uint32_t thread, SafepointRecord::Request request) {
  const std::lock_guard lock(list_lock_);
  bool found = false;
  for (Pmc* pmc : threads_) {
    SafepointRecord& record = RecordOf(*pmc);
    if (thread != kEveryThread && record.id != thread) continue;
    record.poll |= request;
    found = true;
  }
  return found;
}

}  // namespace gclab
