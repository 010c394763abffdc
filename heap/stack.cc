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

template <class Visit>
void VisitRange(Range range, Visit visit) {
  constexpr uintptr_t kLowestMapped = 4096;
  for (uintptr_t at = range.begin; at < range.end; at += sizeof(uintptr_t)) {
    if (const uintptr_t word = PeekWord(at); word >= kLowestMapped) visit(StackWord{at, word});
  }
}

}  // namespace

__attribute__((no_sanitize("address", "thread"), noinline)) uintptr_t PeekWord(uintptr_t address) {
  return *reinterpret_cast<volatile uintptr_t*>(address);
}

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
  ForEachWord([&](StackWord word) { words.push_back(word.value); });
}

void Stack::ForEachWord(absl::FunctionRef<void(StackWord)> visit) const {
  VisitRange({frozen_at_, bounds_.end}, [&](StackWord word) {
    visit(word);
#if GCLAB_ASAN
    // ASan moves locals to fake frames, which the real frames point to.
    void* begin = nullptr;
    void* end = nullptr;
    if (__asan_addr_is_in_fake_stack(fake_stack_, At(word.value), &begin, &end) != nullptr) {
      VisitRange({AddressOf(begin), AddressOf(end)}, visit);
    }
#endif
  });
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
