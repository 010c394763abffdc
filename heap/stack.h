#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "heap/range.h"
#include "heap/sanitizers.h"
#include "shapes/object.h"

namespace gclab {

// Zeroes the stack just below the caller. Frames are never written whole, so what earlier calls, or
// the stack's last thread, left there would be taken for roots.
void ScrubStack();

// Reads memory that may be padding or a sanitizer's red zone, or that foreign code is writing to.
uintptr_t PeekWord(uintptr_t address);

struct StackWord {
  uintptr_t address = 0;
  uintptr_t value = 0;
};

// The frames of one thread, from where it attached downwards.
class Stack {
 public:
  // For the calling thread. `top` is the address of the frame that attaches.
  explicit Stack(uintptr_t top);

  // Spills every callee-saved register into a frame, and runs `body` below that frame.
  void Freeze(absl::FunctionRef<void()> body);

  // Appends each word that could be an address. Only while the thread is inside Freeze.
  void CopyWords(std::vector<uintptr_t>& words) const;
  void ForEachWord(absl::FunctionRef<void(StackWord)> visit) const;

  bool Holds(const void* address) const {
    return bounds_.Contains(kAddressSanitizer ? Real(address) : AddressOf(address));
  }

 private:
  void RunBelow(absl::FunctionRef<void()> body);
  // Under ASan, a local's place on the real stack.
  uintptr_t Real(const void* address) const;

  Range bounds_;
  uintptr_t frozen_at_ = 0;
  [[maybe_unused]] void* fake_stack_ = nullptr;
};

}  // namespace gclab
