#pragma once

#include <algorithm>
#include <cstddef>

namespace gclab {

// Sizes one thread's nursery from what survives it.
//
// The smallest size fits the core's cache, which is worth more than anything else unless a larger
// one lets far more objects die. So when much survives, the largest size is tried, and is kept only
// if it does. Each trial that fails quadruples the wait before the next.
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
    wait_ -= std::min(wait_, allocated);
    // One collection says little, as it may fall anywhere in a structure's life.
    const double survival = static_cast<double>(survived_) / static_cast<double>(allocated_ + 1);
    const bool plainly_failed = on_trial_ && survival > kNoCut * survival_when_small_;
    if (++collections_ >= (on_trial_ ? kWindow / 2 : kWindow) || plainly_failed) {
      Decide(survival, largest);
      collections_ = allocated_ = survived_ = 0;
    }
  }

 private:
  static constexpr size_t kWindow = 4;
  static constexpr double kCostly = 0.02;
  static constexpr double kNegligible = 0.002;
  static constexpr double kWorthwhileCut = 0.5;
  static constexpr double kNoCut = 0.9;

  void Decide(double survival, size_t largest) {
    if (size_ > smallest_ && survival < kNegligible) {
      size_ = std::max(smallest_, size_ / 2);
    } else if (size_ > smallest_ && survival > kWorthwhileCut * survival_when_small_) {
      patience_ = on_trial_ ? 4 * (patience_ + size_) : 0;
      wait_ = patience_;
      size_ = smallest_;
    } else if (survival > kCostly && wait_ == 0 && largest > size_ + size_ / 4) {
      on_trial_ = size_ == smallest_;
      if (on_trial_) survival_when_small_ = survival;
      size_ = largest;
      return;
    }
    on_trial_ = false;
  }

  size_t smallest_;
  size_t size_;
  size_t collections_ = 0;
  size_t allocated_ = 0;
  size_t survived_ = 0;
  double survival_when_small_ = 0;
  bool on_trial_ = false;
  size_t patience_ = 0;
  size_t wait_ = 0;  // Bytes to allocate before the next trial.
};

}  // namespace gclab
