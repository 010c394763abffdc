#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __has_feature
#define GCLAB_HAS_FEATURE(name) __has_feature(name)
#else
#define GCLAB_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || GCLAB_HAS_FEATURE(address_sanitizer)
#define GCLAB_ASAN 1
#include <sanitizer/asan_interface.h>
#else
#define GCLAB_ASAN 0
#endif

namespace gclab {

inline constexpr bool kAddressSanitizer = GCLAB_ASAN;
#if defined(__SANITIZE_THREAD__) || GCLAB_HAS_FEATURE(thread_sanitizer)
inline constexpr bool kThreadSanitizer = true;
#else
inline constexpr bool kThreadSanitizer = false;
#endif

// Free memory is poisoned, or ASan would see nothing wrong inside the heap.
inline void SetPoison([[maybe_unused]] uintptr_t begin, [[maybe_unused]] size_t bytes,
                      [[maybe_unused]] bool poisoned) {
#if GCLAB_ASAN
  auto* set = poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region;
  set(reinterpret_cast<void*>(begin), bytes);
#endif
}
inline void Poison(uintptr_t begin, size_t bytes) { SetPoison(begin, bytes, true); }
inline void Unpoison(uintptr_t begin, size_t bytes) { SetPoison(begin, bytes, false); }

}  // namespace gclab
