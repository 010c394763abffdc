#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace gclab {

// Decides when a concurrent cycle starts, and when mutators have outrun its marker. The aim is for
// marking to end just before the free memory does: sooner wastes cycles, and later stalls.
class Pacer {
 public:
  void NoteAllocated(size_t bytes) { allocated_ += bytes; }
  void NoteMarked(size_t bytes) { marked_ += bytes; }

  // `spare` is the memory that is free now.
  bool ShouldStart(size_t spare, size_t capacity) const {
    const size_t free_after_cycle = capacity - std::min<size_t>(capacity, live_);
    // Before the first cycle nothing is known. Later, start with twice the room that the last
    // needed.
    const size_t wanted = cycles_ == 0 ? capacity / 2 : 2 * needed_;
    return spare < std::clamp(wanted, free_after_cycle / 8, free_after_cycle / 2);
  }

  void BeginCycle(size_t spare, size_t capacity) {
    runway_ = spare;
    allocated_ = 0;
    marked_ = 0;
    in_use_ = capacity - std::min(capacity, spare);
  }

  // Whether a larger share of the runway is gone than of the marking is done.
  bool Behind() const {
    constexpr double kGrace = 0.25;
    constexpr double kFinishBy = 0.9;
    // Expect a little more than the last cycle found, until that proves too few; then the worst.
    const size_t likely = live_ + live_ / 8;
    const size_t expected = cycles_ != 0 && marked_ < likely ? likely : in_use_.load();
    const double spent = static_cast<double>(allocated_) / static_cast<double>(runway_ + 1);
    const double done = static_cast<double>(marked_) / static_cast<double>(expected + 1);
    return (spent - kGrace) / (kFinishBy - kGrace) > done;
  }

  void EndMarking() {
    needed_ = std::max<size_t>(allocated_, needed_ / 2);
    live_ = marked_.load();
    ++cycles_;
  }

  // What was allocated since the cycle began, all of which it keeps.
  size_t allocated() const { return allocated_; }

 private:
  std::atomic<size_t> allocated_ = 0;
  std::atomic<size_t> marked_ = 0;
  std::atomic<size_t> runway_ = 0;
  std::atomic<size_t> in_use_ = 0;
  std::atomic<size_t> live_ = 0;
  std::atomic<size_t> needed_ = 0;
  std::atomic<size_t> cycles_ = 0;
};

}  // namespace gclab
