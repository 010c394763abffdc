#pragma once

#include <atomic>
#include <thread>

#include "heap/machine.h"

namespace gclab {

// For sections so short that a sleep would cost far more than the wait.
class SpinLock {
 public:
  void lock() {
    // Acquire pairs with the release in unlock.
    for (int turn = 0; held_.exchange(true, std::memory_order_acquire);) {
      while (held_) Backoff(turn);
    }
  }
  void unlock() { held_.store(false, std::memory_order_release); }

  // One turn of waiting. It soon yields, since whoever is awaited may need this core.
  static void Backoff(int& turn) {
    constexpr int kSpins = 200;
    if (turn < kSpins) {
      ++turn;
      SpinPause();
    } else {
      std::this_thread::yield();
    }
  }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace gclab
