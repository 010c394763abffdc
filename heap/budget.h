#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "heap/heap_options.h"

namespace gclab {

// Why a collection is wanted.
struct CollectionRequest {
  const char* cause;
  // Reclaim all that can be, whatever it costs, and do not count on a collection already begun.
  bool thorough = false;
  // An allocation of `wanted_bytes` has failed.
  bool shortage = false;
  size_t wanted_bytes = 0;
};

// The bytes that a heap may use, and does. Every space charges it, and so does owned memory.
class Budget {
 public:
  // Throws UsageError for a budget that this machine cannot hold.
  Budget(const HeapOptions& options, bool collects);

  bool TryCharge(size_t bytes);
  void Charge(size_t bytes) { used_ += bytes; }
  void Refund(size_t bytes) { used_ -= bytes; }
  // Owned memory is asked for where no collection can run, so it may overdraw until the next poll.
  void ChargeOwned(size_t bytes);
  void RefundOwned(size_t bytes);

  size_t used() const { return used_; }
  size_t owned() const { return owned_; }
  size_t limit() const { return limit_; }
  // What the limit may grow to.
  size_t ceiling() const { return ceiling_; }
  void LowerCeiling(size_t bytes);
  bool fixed() const { return fixed_; }
  bool overdrawn() const { return used_ > limit_; }
  // As of the last full collection, with owned memory.
  size_t live() const { return live_; }
  size_t peak_live() const { return peak_live_; }

  // Ends a full collection: resizes a heap that sizes itself, and watches for a lack of progress.
  // `allocated_bytes` is the heap's running total.
  void Collected(const CollectionRequest& request, size_t live_bytes, uint64_t allocated_bytes);

  // The last collection, or the last several, came too soon after the one before to be of use.
  bool struggling() const { return fruitless_ > 0; }
  bool starved() const { return fruitless_ >= kFruitlessLimit; }

  // These throw OutOfMemory: the first for what could never fit, the second always.
  void CheckPossible(size_t wanted_bytes) const {
    if (wanted_bytes > ceiling_) Throw(wanted_bytes);
  }
  [[noreturn]] void GiveUp(size_t wanted_bytes);

 private:
  static constexpr int kFruitlessLimit = 4;

  [[noreturn]] void Throw(size_t wanted_bytes) const;
  size_t NextLimit(size_t live, size_t wanted_bytes);

  bool fixed_;
  bool calibrating_;
  size_t ceiling_;
  std::atomic<size_t> limit_;
  std::atomic<size_t> used_ = 0;
  std::atomic<size_t> owned_ = 0;
  std::atomic<uint64_t> ever_owned_ = 0;
  std::atomic<size_t> live_ = 0;
  std::atomic<size_t> peak_live_ = 0;
  std::atomic<int> fruitless_ = 0;
  uint64_t allocated_at_shortage_ = 0;
  size_t least_live_while_stuck_ = 0;
  size_t calibration_slack_ = 0;
};

}  // namespace gclab
