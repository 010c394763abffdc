#pragma once

#include "heap/local.h"
#include "heap/thread.h"
#include "shapes/field.h"
#include "shapes/trace.h"

namespace gclab {

// The scope in which a custom-scanned object changes. It must be told of each reference that is
// added or removed, and nothing inside it may allocate in the heap, poll or block.
//
//   Edit edit(m, queue);
//   queue->items.push_back(edit.Add(item));
class Edit {
 public:
  template <Reference R>
  Edit(Thread& thread, const R& holder)
      : thread_(thread), holder_(Raw(holder)), outer_(thread.edit_) {
    if (thread.WatchesEveryStore()) [[unlikely]]
      BeginSlowly();
// g++ 12 cannot always see that the destructor undoes this.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
    thread.edit_ = this;
#pragma GCC diagnostic pop
  }
  Edit(const Edit&) = delete;
  Edit& operator=(const Edit&) = delete;
  ~Edit() {
    thread_.edit_ = outer_;
    if (needs_end_) [[unlikely]]
      EndSlowly();
  }

  template <Reference R>
  Edge<TargetOf<R>> Add(const R& reference) {
    Object* target = Raw(reference);
    thread_.NoteWrite(holder_, nullptr, nullptr, target);
    if (thread_.counts<RootStyle::kAny>()) Count(target, 1);
    return Edge<TargetOf<R>>(target);
  }

  // For a reference that the scanner reports by value. Its target never moves again.
  template <Reference R>
  Key<TargetOf<R>> AddBare(const R& reference) {
    auto* target = Add(reference).get();
    if (target != nullptr) target->Set(header::kPinned);
    return Key(target);
  }

  // A counting collector may free the target at once, so hold it first if it is still wanted.
  template <Reference R>
  void Remove(const R& reference) {
    Object* target = Raw(reference);
    thread_.NoteWrite(holder_, nullptr, target, nullptr);
    if (thread_.counts<RootStyle::kAny>()) Count(target, -1);
  }

 private:
  void Count(Object* target, int change) {
    if (thread_.construction_ != nullptr) [[unlikely]]
      NoteInConstruction(target, change);
    if (change > 0) return thread_.Retain<RootStyle::kCounted>(target);
    thread_.Release<RootStyle::kCounted>(target);
  }
  void NoteInConstruction(Object* target, int change);
  void BeginSlowly();
  void EndSlowly() noexcept;

  Thread& thread_;
  Object* holder_;
  Edit* outer_;
  bool needs_end_ = false;
  bool claimed_ = false;
};

}  // namespace gclab
