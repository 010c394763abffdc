#include "heap/budget.h"

#include <algorithm>
#include <string>

#include "shapes/errors.h"

namespace gclab {
namespace {

constexpr size_t kLeastLimit = 32 * kMiB;
constexpr size_t kLeastCalibrationStep = 64 * kKiB;
// A heap that sizes itself is this many times its live bytes.
constexpr size_t kGrowthFactor = 3;
// A collection must allow this fraction of the limit to be allocated before the next.
constexpr size_t kUsefulFraction = 32;

}  // namespace

Budget::Budget(const HeapOptions& options, bool collects)
    : fixed_(options.budget_bytes != 0 && collects),
      calibrating_(options.calibrate),
      ceiling_(fixed_ ? options.budget_bytes : UsableMemory() / 4 * (collects ? 3 : 2)),
      limit_(fixed_ || !collects
                 ? ceiling_
                 : std::min(ceiling_, calibrating_ ? kLeastCalibrationStep : kLeastLimit)) {
  if (ceiling_ > UsableMemory()) {
    throw UsageError("a heap of " + FormatBytes(ceiling_) + " does not fit in the " +
                     FormatBytes(UsableMemory()) + " of memory that this process may use");
  }
}

bool Budget::TryCharge(size_t bytes) {
  size_t before = used_;
  do {
    if (before + bytes > limit_) return false;
  } while (!used_.compare_exchange_weak(before, before + bytes));
  return true;
}

void Budget::ChargeOwned(size_t bytes) {
  if (bytes > ceiling_) Throw(bytes);
  owned_ += bytes;
  used_ += bytes;
  ever_owned_ += bytes;
}

void Budget::RefundOwned(size_t bytes) {
  owned_ -= bytes;
  used_ -= bytes;
}

void Budget::LowerCeiling(size_t bytes) {
  ceiling_ = std::min(ceiling_, bytes);
  limit_ = std::min<size_t>(limit_, ceiling_);
}

void Budget::Collected(const CollectionRequest& request, size_t live_bytes,
                       uint64_t allocated_bytes) {
  const size_t live = live_bytes + owned_;
  if (!fixed_) limit_ = std::min(ceiling_, NextLimit(live, request.wanted_bytes));
  if (request.shortage) {
    // A heap that can still grow is stuck only if nothing at all can be allocated.
    const size_t useful = limit_ < ceiling_ ? 1 : limit_ / kUsefulFraction;
    const uint64_t allocated = allocated_bytes + ever_owned_;
    const bool allocating = allocated - allocated_at_shortage_ >= useful;
    fruitless_ = allocating || live + useful <= least_live_while_stuck_ ? 0 : fruitless_ + 1;
    least_live_while_stuck_ = allocating ? live : std::min(live, least_live_while_stuck_);
    allocated_at_shortage_ = allocated;
  }
  live_ = live;
  peak_live_ = std::max<size_t>(peak_live_, live + request.wanted_bytes);
}

size_t Budget::NextLimit(size_t live, size_t wanted_bytes) {
  const size_t needed = used_ + wanted_bytes + wanted_bytes / 8;
  if (!calibrating_) {
    return std::max(
        {kLeastLimit, live * kGrowthFactor, needed + std::max(needed / 4, kLeastLimit / 4)});
  }
  // Close to the peak, so that it is seen; further off while collections only find garbage.
  const size_t fine = std::max(live / 32, kLeastCalibrationStep);
  const bool growing = live > peak_live_ + calibration_slack_ / 4;
  calibration_slack_ = growing ? std::max(fine, calibration_slack_ / 2)
                               : std::clamp(2 * calibration_slack_, fine, 16 * fine);
  return std::max<size_t>(needed, peak_live_) + calibration_slack_;
}

void Budget::GiveUp(size_t wanted_bytes) {
  fruitless_ = 0;
  Throw(wanted_bytes);
}

void Budget::Throw(size_t wanted_bytes) const {
  const size_t live = live_ != 0 ? live_ : used_;
  const bool crowded = wanted_bytes > ceiling_ || live + wanted_bytes > ceiling_ / 3 * 2;
  throw OutOfMemory(
      "out of memory: the heap's budget is " + FormatBytes(ceiling_) + " and " + FormatBytes(live) +
      " is live, " +
      (crowded ? "which leaves" : "but fragmentation or the collector's reserve leaves") +
      " too little" + (wanted_bytes == 0 ? "" : " to allocate " + FormatBytes(wanted_bytes)));
}

}  // namespace gclab
