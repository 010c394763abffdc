#include "heap/edit.h"

#include "heap/claim.h"
#include "heap/collector.h"
#include "heap/futex.h"
#include "heap/heap.h"
#include "heap/stall.h"

namespace gclab {

void Edit::BeginSlowly() {
  thread_.CheckAccess();
  if (holder_->shared()) thread_.CheckSharedWrite(holder_);
  Heap& heap = thread_.heap();
  if (heap.options().verify) heap.scanner_audit().BeforeChange(holder_);
  if (thread_.observer_ != nullptr) {
    thread_.observer_->OnEditBegin(thread_, holder_);
    needs_end_ = true;
  }
  if (!thread_.collector_.marking_concurrently()) return;
  for (const Edit* open = outer_; open != nullptr; open = open->outer_) {
    if (open->holder_ == holder_) return;
  }
  needs_end_ = claimed_ = true;
  if (SpinUntil([&] { return TryClaim(holder_); }, 5 * kMicrosecond)) return;
  const Stall stall(thread_, "wait for marker", Stall::kWaiting);
  Claim(holder_);
}

void Edit::NoteInConstruction(Object* target, int change) {
  for (Construction* open = thread_.construction_; open != nullptr; open = open->outer) {
    if (open->object == holder_) open->added[target] += change;
  }
}

void Edit::EndSlowly() noexcept {
  if (claimed_) holder_->Clear(header::kClaimed);
  if (thread_.observer_ != nullptr) thread_.observer_->OnEditEnd(thread_, holder_);
}

}  // namespace gclab
