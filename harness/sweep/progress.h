#pragma once

#include <unistd.h>

#include <cstddef>
#include <iostream>
#include <string>

#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "heap/machine.h"

namespace gclab {

// Shows on standard error how far a sweep is: in place on a terminal, else a line now and then.
class Progress {
 public:
  Progress(size_t done, size_t total) : first_(done), done_(done), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { std::cerr << Wipe(); }

  void Begin(const std::string& what) {
    const Nanos now = Now();
    const size_t timed = done_++ - first_;
    if (!terminal_ && now < next_line_ && done_ != total_) return;
    next_line_ = now + 5 * kSecond;
    std::string left;
    if (timed > 0) {
      const absl::Duration each = absl::Nanoseconds(now - start_) / timed;
      left = ", about " +
             absl::FormatDuration(absl::Ceil(each * (total_ - done_ + 1), absl::Seconds(1))) +
             " left";
    }
    const std::string line = absl::StrFormat("[%d/%d%s] %s", done_, total_, left, what);
    constexpr size_t kNarrowTerminal = 79;
    std::cerr << Wipe() << (terminal_ ? line.substr(0, kNarrowTerminal) : line + "\n")
              << std::flush;
  }

  void Say(const std::string& message) const { std::cerr << Wipe() << message << '\n'; }

 private:
  const char* Wipe() const { return terminal_ ? "\r\x1b[K" : ""; }

  size_t first_;
  size_t done_;
  size_t total_;
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  Nanos start_ = Now();
  Nanos next_line_ = 0;
};

}  // namespace gclab
