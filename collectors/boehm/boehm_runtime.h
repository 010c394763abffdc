#pragma once

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "shapes/shape.h"

namespace gclab {

// The process's one instance of Boehm GC, which one heap at a time may have.
//
// It is kept disabled, and no mutator is registered with it, so it sends no signal and never stops
// a thread inside a container that a scanner is about to read. When memory runs out, the heap stops
// the world in its own way and hands over the roots.
class BoehmRuntime {
 public:
  // Throws Unsupported while another heap has it. Only the first use sets the number of markers.
  explicit BoehmRuntime(unsigned markers);
  BoehmRuntime(const BoehmRuntime&) = delete;
  BoehmRuntime& operator=(const BoehmRuntime&) = delete;
  ~BoehmRuntime();

  // Lets its heap grow to `ceiling`, and grows it now if `reserve`.
  static void SetSize(size_t ceiling, bool reserve, bool touch);

  // Null when the heap is full. A batch is a list of cleared cells.
  static void* AllocateOne(size_t size, Layout::Contents contents);
  static void* AllocateBatch(size_t size, Layout::Contents contents);

  // `roots` may point anywhere. `after_marking` may test and set marks, before anything is swept.
  static void Collect(std::vector<uintptr_t>& roots, absl::FunctionRef<void()> after_marking);

  // Adds each array that one of these stack words points just past.
  static void AddEndsOfArrays(std::vector<uintptr_t>& roots);
  // The bytes of its blocks that are in use.
  static size_t UsedBytes();
  // Visits what the last collection marked, with the size of its cell.
  static void ForEachMarked(absl::FunctionRef<void(Object*, size_t)> visit);
};

}  // namespace gclab
