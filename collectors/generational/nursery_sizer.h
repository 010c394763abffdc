#pragma once

#include <algorithm>
#include <cstddef>

namespace gclab {

// Sizes one thread's nursery from what survives it.
//
// The smallest size fits the core's cache, which is worth more than anything else unless a larger
// one lets far more objects die. So when much survives, the largest size is tried, and is kept for
// a while only if it does. Each trial that fails quadruples the wait before the next, unless the
// program plainly changes its ways.
class NurserySizer {
 public:
  explicit NurserySizer(size_t smallest) : smallest_(smallest), size_(smallest) {}

  size_t size() const { return size_; }
  bool enlarged() const { return size_ > smallest_; }
  // A larger nursery has lately been tried, and did not help.
  bool resigned() const { return wait_ != 0; }

  // After each minor collection. `largest` is what the heap can spare now.
  void Update(size_t allocated, size_t survived, size_t largest) {
    allocated_ += allocated;
    survived_ += survived;
    ++collections_;
    wait_ -= std::min(wait_, allocated);
    const double survival = static_cast<double>(survived_) / static_cast<double>(allocated_ + 1);
    if (enlarged()) {
      ReviewLarge(survival);
    } else if (collections_ >= kWindow) {
      ReviewSmall(survival, largest);
    }
  }

 private:
  // One collection says little, as it may fall anywhere in a structure's life.
  static constexpr size_t kWindow = 4;
  static constexpr double kCostly = 0.02;
  static constexpr double kWorthwhileCut = 0.5;
  static constexpr double kNoCut = 0.9;

  void ReviewSmall(double survival, size_t largest) {
    if (survival > 2 * survival_when_small_) wait_ = patience_ = 0;
    const bool trial = survival > kCostly && wait_ == 0 && largest >= 2 * smallest_;
    if (trial) survival_when_small_ = survival;
    Resize(trial ? largest : smallest_);
  }

  void ReviewLarge(double survival) {
    const double cut = collections_ == 1 ? kNoCut : kWorthwhileCut;
    if (survival > cut * survival_when_small_) {
      wait_ = patience_ = 4 * (patience_ + size_);
      Resize(smallest_);
    } else if (collections_ >= kWindow && allocated_ >= 32 * kWindow * smallest_) {
      // What it is being compared with may be out of date.
      patience_ = 0;
      Resize(smallest_);
    }
  }

  void Resize(size_t size) {
    size_ = size;
    collections_ = allocated_ = survived_ = 0;
  }

  size_t smallest_;
  size_t size_;
  // Since the last review.
  size_t collections_ = 0;
  size_t allocated_ = 0;
  size_t survived_ = 0;
  double survival_when_small_ = 0;
  size_t patience_ = 0;
  size_t wait_ = 0;  // Bytes to allocate before the next trial.
};

}  // namespace gclab
