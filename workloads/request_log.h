#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "heap/machine.h"

namespace gclab {

// One request, by its own thread's clock.
struct Request {
  Nanos start;  // In an open loop, the planned start.
  Nanos end;
};

// One thread's requests, exactly, in four bytes each unless one is long. A larger log would push
// the heap out of the cache, and would show in the resident memory.
class RequestLog {
 public:
  // Also touches the memory, so that the run does not.
  void Reserve(size_t requests) {
    packed_.resize(requests);
    packed_.clear();
  }

  void Add(Request request) {
    const auto gap = static_cast<uint64_t>(request.start - last_start_);
    const auto length = static_cast<uint64_t>(request.end - request.start);
    last_start_ = request.start;
    if (gap < kLong && length < kLong) [[likely]] {
      packed_.push_back({static_cast<uint16_t>(gap), static_cast<uint16_t>(length)});
    } else {
      packed_.push_back({kLong, kLong});
      long_ones_.push_back(request);
    }
  }

  void AppendTo(std::vector<Request>& requests) const {
    auto next_long = long_ones_.begin();
    Nanos start = 0;
    for (const Packed packed : packed_) {
      start += packed.gap;
      requests.push_back(packed.gap == kLong ? *next_long++
                                             : Request{start, start + packed.length});
      start = requests.back().start;
    }
  }

 private:
  static constexpr uint16_t kLong = 0xffff;
  struct Packed {
    uint16_t gap;
    uint16_t length;
  };

  Nanos last_start_ = 0;
  std::vector<Packed> packed_;
  std::vector<Request> long_ones_;
};

}  // namespace gclab
