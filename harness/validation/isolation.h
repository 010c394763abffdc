#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "heap/machine.h"

namespace gclab {

struct Isolated;

// What code in a child process leaves for its parent, even if it then crashes or hangs.
class Lifeline {
 public:
  // Shows that the child is making progress, and where it is.
  void Beat(uint32_t step, uint32_t phase = 0) {
    step_ = step;
    phase_ = phase;
    ++beats_;
  }
  void Mark(uint32_t flag) { flags_ |= uint64_t{1} << flag; }
  // Replaces any earlier verdict. The texts are cut to a few kilobytes in all.
  void Suggest(int code, const std::vector<std::string>& texts);
  // Ends the child. Of several threads that call this, the first is heard.
  [[noreturn]] void Conclude(int code, const std::vector<std::string>& texts);

 private:
  friend Isolated Isolate(absl::FunctionRef<void(Lifeline&)> body, Nanos patience);

  std::atomic<uint64_t> beats_ = 0;
  std::atomic<uint32_t> step_ = 0;
  std::atomic<uint32_t> phase_ = 0;
  std::atomic<uint64_t> flags_ = 0;
  std::atomic<bool> concluding_ = false;
  bool returned_ = false;
  std::optional<int> code_;
  size_t length_ = 0;
  std::array<char, 4000> texts_;
};

struct Isolated {
  bool clean() const { return !code && death.empty(); }

  std::optional<int> code;  // The child's verdict.
  std::vector<std::string> texts;
  std::string death;  // "crashed with signal 11 (Segmentation fault)", if it did not return.
  bool hung = false;
  uint32_t step = 0;
  uint32_t phase = 0;
  uint64_t flags = 0;
};

// Runs `body` in a forked child, and kills that if it goes `patience` without a beat. Threads of
// the parent do not exist in the child, so it must use no heap but its own.
Isolated Isolate(absl::FunctionRef<void(Lifeline&)> body, Nanos patience);

}  // namespace gclab
