// The slow paths of stores: barriers, sharing, and a PMC's change of type.

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "heap/collector.h"
#include "heap/edit.h"
#include "heap/heap.h"
#include "heap/pmc_lock.h"
#include "heap/thread.h"
#include "shapes/errors.h"
#include "shapes/slots.h"

namespace gclab {

void Thread::NoteWriteSlowly(Object* holder, Object** slot, Object* old_value, Object* new_value) {
  if (barrier_mask_ == header::kValid && record_.requests() != 0) [[unlikely]] {
    CheckAccess();
    const gclab::Write write = {holder, slot, old_value, new_value};
    if (heap_.options().verify) heap_.scanner_audit().Count(write);
    if (observer_ != nullptr) observer_->OnWrite(*this, write);
  }
  ++log_.slow_stores;
  const uint64_t word = holder->header();
  if ((word & header::kShared) != 0) {
    CheckSharedWrite(holder);
    Share(new_value);
  }
  if ((word & collector_.barrier_bits()) != 0) {
    collector_.OnWrite(*this, {holder, slot, old_value, new_value});
  }
}

void Thread::CheckSharedWrite(Object* holder) {
  // A finaliser has its object to itself.
  if (!heap_.options().verify || finalising_) return;
  for (const PinRecord* pin = pins_; pin != nullptr; pin = pin->outer) {
    const bool covers = IsPmc(holder) ? pin->object == holder : pin->object->shared();
    if (pin->kind == PinRecord::kHeld && covers) return;
  }
  throw ScannerFault({Fault::kRacyScanner, ShapeOf(holder).name, "",
                      "thread '" + record_.name +
                          "' changed a shared object without holding the PMC that guards it"});
}

void Thread::Share(Object* object) {
  if (object == nullptr || object->shared()) return;
  CheckAccess();
  absl::InlinedVector<Object*, 32> unvisited;
  const auto reach = [&](Object* target) {
    if (target == nullptr || target->shared()) return;
    collector_.OnShare(*this, target);
    // No other thread can touch an unshared header, but a concurrent marker.
    if (collector_.marking_concurrently()) {
      target->Set(header::kShared);
    } else {
      target->set_header(target->header() | header::kShared);
    }
    if (LayoutOf(target).Is(Layout::kGuarded) && IsPmc(target))
      static_cast<Pmc*>(target)->sync_data() = PmcLock::kFree;
    unvisited.push_back(target);
  };
  // Counted until the end, since another thread may drop a key meanwhile.
  absl::InlinedVector<Object*, 4> weakly_held;
  reach(object);
  while (!unvisited.empty()) {
    Object* next = unvisited.back();
    unvisited.pop_back();
    const Layout& layout = LayoutOf(next);
    ForEachSlot(next, layout, [&](Object** slot) { reach(*slot); });
    if (!layout.Is(Layout::kEphemeron)) continue;
    // Read as a program would, so that a key which a concurrent collector has found dead stays so.
    for (const auto which : {&Ephemeron::key, &Ephemeron::value}) {
      Object* target = collector_.ReadWeak(*this, *static_cast<Ephemeron*>(next), which);
      reach(target);
      weakly_held.push_back(target);
    }
  }
  for (Object* target : weakly_held) Release<RootStyle::kAny>(target);
  // What this thread already holds must be locked before any other thread can see it.
  PinRecord* outermost = nullptr;
  do {
    outermost = nullptr;
    for (PinRecord* pin = pins_; pin != nullptr; pin = pin->outer) {
      if (pin->kind == PinRecord::kHeld && PmcLock(static_cast<Pmc*>(pin->object)).free()) {
        outermost = pin;
      }
    }
    if (outermost != nullptr) {
      outermost->owns_lock = PmcLock(static_cast<Pmc*>(outermost->object)).TryAcquire(id());
    }
  } while (outermost != nullptr);
}

void Thread::Become(Pmc* pmc, const PmcVtable& vtable, uint64_t value) {
  ChangePmc(pmc, vtable, Pmc::kValueHeader, value);
}

void Thread::Become(Pmc* pmc, const PmcVtable& vtable, Object* body) {
  ChangePmc(pmc, vtable, Pmc::kBodyHeader, AddressOf(body));
}

void Thread::ChangePmc(Pmc* pmc, const PmcVtable& vtable, uint64_t shape_word, uint64_t data) {
  Object* old_body = pmc->has_body() ? pmc->body() : nullptr;
  Object* new_body = shape_word == Pmc::kBodyHeader ? At(data) : nullptr;
  {
    const Edit edit(*this, pmc);
    NoteWrite(pmc, BodySlot(pmc), old_body, new_body);
    Retain<RootStyle::kAny>(new_body);
    const uint64_t change =
        (shape_word & header::kShapeMask) - (pmc->header() & header::kShapeMask);
    if (change != 0 && NeedsBarrier(pmc)) {
      pmc->AddToHeader(change);
    } else if (change != 0) {
      pmc->set_header(pmc->header() + change);
    }
    pmc->variable_data_.value = data;
    // So a shared PMC that keeps its type can be asked for that without its lock.
    if (pmc->vtable_ != &vtable) pmc->vtable_ = &vtable;
  }
  if (vtable.destroy != nullptr) RegisterSpecial(pmc);
  Release<RootStyle::kAny>(old_body);
}

}  // namespace gclab
