#pragma once

#include <cstdint>

#include "heap/machine.h"

namespace gclab {

class Thread;

// Logs its scope as time that a mutator lost to the collector outside any pause.
class Stall {
 public:
  enum Kind : uint8_t { kWorking, kWaiting };

  Stall(Thread& thread, const char* name, Kind kind = kWorking);
  Stall(const Stall&) = delete;
  Stall& operator=(const Stall&) = delete;
  ~Stall();

 private:
  Thread& thread_;
  const char* name_;
  Kind kind_;
  Nanos start_ = 0;
  Nanos start_cpu_ = 0;
};

}  // namespace gclab
