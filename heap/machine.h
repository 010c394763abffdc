#pragma once

#include <cstddef>
#include <cstdint>

namespace gclab {

using Nanos = int64_t;

inline constexpr Nanos kMicrosecond = 1000;
inline constexpr Nanos kMillisecond = 1000 * kMicrosecond;
inline constexpr Nanos kSecond = 1000 * kMillisecond;

// The monotonic clock, which every logged time is read from.
Nanos Now();
Nanos ThreadCpuTime();
Nanos ProcessCpuTime();

// The cores and the memory that this process may use, given its affinity and cgroup limits.
unsigned UsableCores();
size_t UsableMemory();

// The data cache that a core has to itself.
size_t PrivateCacheBytes();

inline void SpinPause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace gclab
