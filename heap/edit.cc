#include "heap/edit.h"

#include "heap/claim.h"
#include "heap/collector.h"
#include "heap/futex.h"
#include "heap/stall.h"

namespace gclab {

void Edit::BeginSlowly() {
  thread_.CheckAccess();
  if (holder_->shared()) thread_.CheckSharedWrite(holder_);
  if (!thread_.collector_.marking_concurrently()) return;
  for (const Edit* open = outer_; open != nullptr; open = open->outer_) {
    if (open->holder_ == holder_) return;
  }
  claimed_ = true;
  if (SpinUntil([&] { return TryClaim(holder_); }, 5 * kMicrosecond)) return;
  const Stall stall(thread_, "wait for marker", Stall::kWaiting);
  Claim(holder_);
}

}  // namespace gclab
