#pragma once

#include "heap/spin_lock.h"
#include "shapes/slots.h"

// A concurrent marker and an edit guard exclude each other with a bit of the object's header.
// A marker waits for nothing while it has a claim, so they cannot deadlock.
namespace gclab {

inline bool TryClaim(Object* object) {
  return !object->Has(header::kClaimed) && !object->Set(header::kClaimed);
}

inline void Claim(Object* object) {
  for (int turn = 0; !TryClaim(object);) SpinLock::Backoff(turn);
}

// ForEachSlot for a thread that runs beside the mutators.
template <class Visit>
void ForEachSlotClaimed(Object* object, Visit&& visit) {
  const bool guarded = LayoutOf(object).Is(Layout::kGuarded);
  if (guarded) Claim(object);
  // The shape is read again, as a PMC's may have changed until now.
  ForEachSlot(object, LayoutOf(object), visit);
  if (guarded) object->Clear(header::kClaimed);
}

}  // namespace gclab
