#include "heap/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <fstream>
#include <limits>
#include <string>

namespace gclab {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

Nanos ReadClock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return (time.tv_sec * kSecond) + time.tv_nsec;
}

// The tightest value of a cgroup v2 limit, from this process's group up to the root. A file holds
// "max", a quantity, or a quota and its period.
double CgroupLimit(const std::string& file) {
  std::string group;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::")) group = line.substr(3);
  }
  double tightest = kUnlimited;
  while (true) {
    std::ifstream limit(std::string("/sys/fs/cgroup").append(group).append("/").append(file));
    double quota = 0;
    double period = 0;
    if (limit >> quota) tightest = std::min(tightest, limit >> period ? quota / period : quota);
    if (group.empty()) return tightest;
    group.resize(group.rfind('/'));
  }
}

}  // namespace

Nanos Now() { return ReadClock(CLOCK_MONOTONIC); }
Nanos ThreadCpuTime() { return ReadClock(CLOCK_THREAD_CPUTIME_ID); }
Nanos ProcessCpuTime() { return ReadClock(CLOCK_PROCESS_CPUTIME_ID); }

unsigned UsableCores() {
  static const double quota = std::ceil(CgroupLimit("cpu.max"));
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return static_cast<unsigned>(std::clamp<double>(quota, 1, cores));
}

size_t UsableMemory() {
  static const double limit = CgroupLimit("memory.max");
  const auto physical = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return static_cast<size_t>(std::min(physical, limit));
}

size_t PrivateCacheBytes() {
  // Not sysconf, which is wrong on some AMD processors.
  size_t kibibytes = 0;
  std::ifstream("/sys/devices/system/cpu/cpu0/cache/index2/size") >> kibibytes;
  return std::clamp<size_t>(kibibytes, 256, 4096) * 1024;
}

}  // namespace gclab
