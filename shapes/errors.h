#pragma once

#include <stdexcept>
#include <string>

namespace gclab {

// The base of everything that gclab throws. The message names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An unknown name, a bad option or a bad input file.
class UsageError : public Error {
 public:
  using Error::Error;
};

// The budget is spent, even after collecting. The heap stays usable.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

// The collector cannot do what was asked, and its capability record says so.
class Unsupported : public Error {
 public:
  using Error::Error;
};

// The program broke a rule of the heap, such as allocating inside a safe region.
class MisuseError : public Error {
 public:
  using Error::Error;
};

// The misuse of reaching a safepoint while an edit guard is open.
class SafepointInEdit : public MisuseError {
 public:
  SafepointInEdit() : MisuseError("an edit guard must not allocate, poll, lock or block") {}
};

// Verification found the heap unsound.
class HeapCorrupt : public Error {
 public:
  using Error::Error;
};

// A thread cannot go on: it is in a cycle of lock waiters, or a peer never reached a safepoint.
class Stuck : public Error {
 public:
  using Error::Error;
};

// Another thread failed and called Heap::Abort.
class Aborted : public Error {
 public:
  using Error::Error;
};

// For a broken rule found where nothing may be thrown, such as in a destructor.
[[noreturn]] void Fatal(const std::string& message);

}  // namespace gclab
