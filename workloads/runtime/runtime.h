#pragma once

#include <vector>

#include "workloads/runtime/types.h"

namespace gclab::runtime {

// How variables, arrays and hashes keep their values. The results are the same under each.
enum class Strategy : uint8_t {
  kImmutable,  // Assignment shares a value, and each operation makes a new one.
  kInPlace,    // Simple values are copied on assignment, and overwritten by operations.
  kVtable,     // Only types with an assign slot are: here, integers and doubles.
};

// A stack of PMCs, which lives on the thread's own stack.
class PmcStack {
 public:
  size_t size() const { return size_; }
  Pmc* operator[](size_t index) const { return (*slots_)[index].get(); }

  void Push(Mutator& m, Arg any) {
    if (!slots_ || size_ == slots_->size()) [[unlikely]]
      Grow(m);
    m.Store(slots_, size_++, any);
  }
  void Set(Mutator& m, size_t index, Arg any) { m.Store(slots_, index, any); }
  void Truncate(Mutator& m, size_t size) {
    while (size_ > size) m.Store(slots_, --size_, nullptr);
  }

 private:
  void Grow(Mutator& m);

  Local<Varray<Field<Pmc>>> slots_;
  size_t size_ = 0;
};

// One thread's state: its strategy, and Perl 5's stacks. It lives on that thread's stack.
class Runtime {
 public:
  explicit Runtime(Mutator& mutator, Strategy strategy = Strategy::kVtable)
      : m(mutator), strategy_(strategy) {}
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  Strategy strategy() const { return strategy_; }

  // The argument stack. A call takes what was pushed since the last mark, and leaves its results.
  void PushMark() { marks_.push_back(stack_.size()); }
  void Push(Arg any) { stack_.Push(m, any); }
  Value Pop();

  // Keeps the PMC until the next flush of the present scope.
  void Mortalise(Arg any) { mortals_.Push(m, any); }
  void Flush() {
    mortals_.Truncate(m, mortal_floor_);
    m.Poll();
  }

  Mutator& m;

 private:
  friend class Call;
  friend class FlushScope;

  Strategy strategy_;
  PmcStack stack_;
  std::vector<size_t> marks_;
  PmcStack mortals_;
  size_t mortal_floor_ = 0;
  size_t call_depth_ = 0;
};

// A flush inside this leaves the mortals from before it. Its own go when it ends.
class FlushScope {
 public:
  explicit FlushScope(Runtime& rt)
      : rt_(rt), outer_floor_(std::exchange(rt.mortal_floor_, rt.mortals_.size())) {}
  FlushScope(const FlushScope&) = delete;
  FlushScope& operator=(const FlushScope&) = delete;
  ~FlushScope() { rt_.mortals_.Truncate(rt_.m, std::exchange(rt_.mortal_floor_, outer_floor_)); }

 private:
  Runtime& rt_;
  size_t outer_floor_;
};

}  // namespace gclab::runtime
