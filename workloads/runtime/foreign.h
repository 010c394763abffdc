#pragma once

#include "workloads/runtime/code.h"

namespace gclab::runtime {

// How to use the objects of another language. It must outlive the heap.
struct ForeignClass {
  // The call's first argument is the proxy.
  void (*call)(void* object, std::string_view method, Call& call);
  void (*destroy)(void* object);
};

// A value that forwards method calls to the object, and destroys it when it dies. `bytes`, the
// memory that the object takes, count towards the heap's budget.
Value NewProxy(Runtime& rt, const ForeignClass& type, void* object, size_t bytes = 0);

}  // namespace gclab::runtime
