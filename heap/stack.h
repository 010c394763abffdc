#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "heap/range.h"

namespace gclab {

// Zeroes the stack just below the caller. Frames are never written whole, so what earlier calls, or
// the stack's last thread, left there would be taken for roots.
void ScrubStack();

// The frames of one thread, from where it attached downwards.
class Stack {
 public:
  // For the calling thread. `top` is the address of the frame that attaches.
  explicit Stack(uintptr_t top);

  // Spills every callee-saved register into a frame, and runs `body` below that frame.
  void Freeze(absl::FunctionRef<void()> body);

  // Appends each word that could be an address. Only while the thread is inside Freeze.
  void CopyWords(std::vector<uintptr_t>& words) const;

  bool Holds(const void* address) const { return bounds_.Contains(Real(address)); }

 private:
  void RunBelow(absl::FunctionRef<void()> body);
  // Under ASan, a local's place on the real stack.
  uintptr_t Real(const void* address) const;

  Range bounds_;
  uintptr_t frozen_at_ = 0;
  [[maybe_unused]] void* fake_stack_ = nullptr;
};

}  // namespace gclab
