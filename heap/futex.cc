#include "heap/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <ctime>

namespace gclab {

void FutexWait(const void* word, uint32_t expected, Nanos timeout) {
  const timespec limit = {.tv_sec = timeout / kSecond, .tv_nsec = timeout % kSecond};
  syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, &limit, nullptr, 0);
}

void FutexWakeAll(const void* word) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace gclab
