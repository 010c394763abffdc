#include "workloads/runtime/runtime.h"

namespace gclab::runtime {

void PmcStack::Grow(Mutator& m) {
  auto larger = m.NewVarray<Field<Pmc>>(2 * size_ + 14);
  if (slots_) m.CopyElements(larger, 0, slots_, 0, size_);
  slots_ = std::move(larger);
}

Value Runtime::Pop() {
  if (stack_.size() == (marks_.empty() ? 0 : marks_.back()))
    throw RuntimeError("the argument stack is empty");
  Value top = m.Hold(stack_[stack_.size() - 1]);
  stack_.Truncate(m, stack_.size() - 1);
  return top;
}

}  // namespace gclab::runtime
