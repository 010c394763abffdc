#pragma once

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "heap/root_style.h"
#include "heap/thread.h"

namespace gclab {

// Anything that leads to an object: a pointer, a Local, a Root, a Field or an Edge.
template <class T>
T* Raw(T* pointer) {
  return pointer;
}
template <class R>
auto Raw(const R& reference) -> decltype(reference.get()) {
  return reference.get();
}
template <class R>
concept Reference = requires(const R& reference) { Raw(reference); };
template <Reference R>
using TargetOf = std::remove_pointer_t<decltype(Raw(std::declval<const R&>()))>;

namespace detail {

// One reference, kept as root style kStyle needs it: a pointer that the stack scan finds, a slot in
// the thread's handle table, or a pointer with a count.
template <RootStyle kStyle>
class Handle {
 public:
  Handle() = default;
  // Takes over a count that `counted` already has.
  [[gnu::always_inline]] Handle(Thread& thread, Object* counted)
      : word_(counted),
        owner_(AddressOf(&thread) |
               (kStyle == RootStyle::kAny ? static_cast<uintptr_t>(thread.style()) : 0)) {
    CheckPlace(owner_);
    if (Is(RootStyle::kPrecise)) word_ = thread.handles().Acquire(counted);
  }
  [[gnu::always_inline]] Handle(const Handle& other) : word_(other.word_), owner_(other.owner_) {
    CheckPlace(owner_);
    if (Is(RootStyle::kPrecise)) word_ = thread().handles().Acquire(other.get());
    if (Is(RootStyle::kCounted)) thread().template Retain<RootStyle::kCounted>(get());
  }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): a move off the stack is an error.
  [[gnu::always_inline]] Handle(Handle&& other) {
    CheckPlace(other.owner_);
    word_ = std::exchange(other.word_, nullptr);
    owner_ = std::exchange(other.owner_, 0);
  }
  Handle& operator=(const Handle& other) {
    if (this != &other) *this = Handle(other);
    return *this;
  }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  [[gnu::always_inline]] Handle& operator=(Handle&& other) {
    CheckPlace(other.owner_);
    if (this == &other) return *this;
    Drop();
    word_ = std::exchange(other.word_, nullptr);
    owner_ = std::exchange(other.owner_, 0);
    return *this;
  }
  [[gnu::always_inline]] ~Handle() { Drop(); }

  [[gnu::always_inline]] Object* get() const {
    return Is(RootStyle::kPrecise) ? *static_cast<Object**>(word_) : static_cast<Object*>(word_);
  }

  // Returns the target with its count, which this handle no longer has.
  [[gnu::always_inline]] Object* Steal() {
    if (!Is(RootStyle::kCounted)) return get();
    owner_ = 0;
    return static_cast<Object*>(std::exchange(word_, nullptr));
  }

 private:
  static constexpr uintptr_t kStyleBits = 3;
  static_assert(static_cast<int>(RootStyle::kPrecise) == 1 &&
                static_cast<int>(RootStyle::kCounted) == 2);

  static Thread& ThreadIn(uintptr_t owner) {
    return *At<Thread>(kStyle == RootStyle::kAny ? owner & ~kStyleBits : owner);
  }
  Thread& thread() const { return ThreadIn(owner_); }
  // For the two styles that need work. A handle that never had a thread has neither.
  [[gnu::always_inline]] bool Is(RootStyle style) const {
    return kStyle == RootStyle::kAny ? (owner_ & static_cast<uintptr_t>(style)) != 0
                                     : kStyle == style && owner_ != 0;
  }
  [[gnu::always_inline]] void CheckPlace(uintptr_t owner) const {
    if (kStyle == RootStyle::kAny && owner != 0) ThreadIn(owner).CheckOnStack(this);
  }
  [[gnu::always_inline]] void Drop() {
    if (kStyle == RootStyle::kAny && (owner_ & kStyleBits) == 0) return;
    if (Is(RootStyle::kPrecise)) {
      thread().handles().Release(static_cast<Object**>(word_));
    } else if (Is(RootStyle::kCounted)) {
      thread().template Release<RootStyle::kCounted>(static_cast<Object*>(word_));
    }
  }

  void* word_ = nullptr;
  // The thread. Under kAny its style is in the low bits, which saves a load at each use.
  uintptr_t owner_ = 0;
};

// Trivially copyable, so that it travels in a register.
template <>
class Handle<RootStyle::kConservative> {
 public:
  Handle() = default;
  Handle(Thread& /*thread*/, Object* target) : target_(target) {}

  Object* get() const { return target_; }
  Object* Steal() const { return target_; }

 private:
  Object* target_ = nullptr;
};

}  // namespace detail

// A reference that survives polls. It lives only on its thread's stack.
template <class T, RootStyle kStyle = RootStyle::kAny>
class Local {
 public:
  Local() = default;
  Local(std::nullptr_t) {}
  // Declared only to be inlined, without which a Local lives in memory.
  [[gnu::always_inline]] Local(const Local&) = default;
  [[gnu::always_inline]] Local(Local&&) = default;  // NOLINT(performance-noexcept-move-constructor)
  Local& operator=(const Local&) = default;
  [[gnu::always_inline]] Local& operator=(Local&&) =
      default;  // NOLINT(performance-noexcept-move-constructor)
  [[gnu::always_inline]] ~Local() = default;
  template <std::derived_from<T> U>
  Local(Local<U, kStyle> other) : handle_(std::move(other.handle_)) {}

  // The pointer expires at the thread's next poll.
  [[gnu::always_inline]] T* get() const { return static_cast<T*>(handle_.get()); }
  T* operator->() const { return get(); }
  T& operator*() const { return *get(); }
  explicit operator bool() const { return get() != nullptr; }

 private:
  template <class, RootStyle>
  friend class Local;
  template <RootStyle, class>
  friend class BasicMutator;

  [[gnu::always_inline]] Local(Thread& thread, Object* counted) : handle_(thread, counted) {}

  detail::Handle<kStyle> handle_;
};

// The Local of a mutator type, in code that is compiled for each root style.
template <class M, class T>
using LocalIn = Local<T, M::kRootStyle>;

template <class>
inline constexpr bool kIsLocal = false;
template <class T, RootStyle kStyle>
inline constexpr bool kIsLocal<Local<T, kStyle>> = true;

}  // namespace gclab
