#include "heap/stack.h"

#include <pthread.h>

#include <array>
#include <cstring>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "heap/sanitizers.h"
#include "shapes/object.h"

namespace gclab {
namespace {

uintptr_t LowestStackAddress() {
  pthread_attr_t attributes;
  void* lowest = nullptr;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  return AddressOf(lowest);
}

// Frames hold red zones and padding, and foreign code in a safe region may be writing to them.
__attribute__((no_sanitize("address", "thread"), noinline)) uintptr_t Peek(uintptr_t address) {
  return *reinterpret_cast<volatile uintptr_t*>(address);
}

void CopyRange(Range range, std::vector<uintptr_t>& words) {
  constexpr uintptr_t kLowestMapped = 4096;
  for (uintptr_t at = range.begin; at < range.end; at += sizeof(uintptr_t)) {
    if (const uintptr_t word = Peek(at); word >= kLowestMapped) words.push_back(word);
  }
}

}  // namespace

__attribute__((no_sanitize("address"), noinline)) void ScrubStack() {
  std::array<char, 32768> below;
  explicit_bzero(below.data(), below.size());
}

Stack::Stack(uintptr_t top) {
  // Finding the main thread's bounds means reading /proc, so each thread does it once.
  static thread_local const uintptr_t lowest = LowestStackAddress();
  bounds_ = {lowest, top};
#if GCLAB_ASAN
  fake_stack_ = __asan_get_current_fake_stack();
#endif
}

// Not setjmp, since glibc scrambles the frame pointer that it saves.
[[gnu::noinline]] void Stack::Freeze(absl::FunctionRef<void()> body) {
  __builtin_unwind_init();
  RunBelow(body);
  // Rules out a tail call, which would pop the spilled registers first.
  asm volatile("" ::: "memory");
}

[[gnu::noinline]] void Stack::RunBelow(absl::FunctionRef<void()> body) {
  const uintptr_t outer = std::exchange(frozen_at_, AddressOf(__builtin_frame_address(0)));
  const absl::Cleanup thaw = [&] { frozen_at_ = outer; };
  body();
}

void Stack::CopyWords(std::vector<uintptr_t>& words) const {
  [[maybe_unused]] const size_t first = words.size();
  CopyRange({frozen_at_, bounds_.end}, words);
#if GCLAB_ASAN
  // ASan moves locals to fake frames, which the real frames point to.
  for (size_t index = first, real = words.size(); index < real; ++index) {
    void* begin = nullptr;
    void* end = nullptr;
    if (__asan_addr_is_in_fake_stack(fake_stack_, At(words[index]), &begin, &end) != nullptr) {
      CopyRange({AddressOf(begin), AddressOf(end)}, words);
    }
  }
#endif
}

uintptr_t Stack::Real(const void* address) const {
#if GCLAB_ASAN
  void* real =
      __asan_addr_is_in_fake_stack(fake_stack_, const_cast<void*>(address), nullptr, nullptr);
  if (real != nullptr) return AddressOf(real);
#endif
  return AddressOf(address);
}

}  // namespace gclab
