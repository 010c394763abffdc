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
  Handle(Thread& thread, Object* counted) : word_(counted), thread_(&thread) {
    if constexpr (kStyle == RootStyle::kAny) thread.CheckOnStack(this);
    if (in_table()) word_ = thread.handles().Acquire(counted);
  }
  Handle(const Handle& other) {
    if (other.thread_ == nullptr) return;
    other.thread_->template Retain<kStyle>(other.get());
    *this = Handle(*other.thread_, other.get());
  }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): a move off the stack is an error.
  Handle(Handle&& other) { *this = std::move(other); }
  Handle& operator=(const Handle& other) {
    if (this != &other) *this = Handle(other);
    return *this;
  }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  Handle& operator=(Handle&& other) {
    if constexpr (kStyle == RootStyle::kAny) {
      if (other.thread_ != nullptr) other.thread_->CheckOnStack(this);
    }
    if (this == &other) return *this;
    Drop();
    word_ = std::exchange(other.word_, nullptr);
    thread_ = std::exchange(other.thread_, nullptr);
    return *this;
  }
  [[gnu::always_inline]] ~Handle() { Drop(); }

  Object* get() const {
    return thread_ != nullptr && in_table() ? *static_cast<Object**>(word_)
                                            : static_cast<Object*>(word_);
  }

  // Returns the target with its count, which this handle no longer has.
  Object* Steal() {
    if (thread_ == nullptr || in_table()) return get();
    thread_ = nullptr;
    return static_cast<Object*>(std::exchange(word_, nullptr));
  }

 private:
  bool in_table() const {
    return (kStyle == RootStyle::kAny ? thread_->style() : kStyle) == RootStyle::kPrecise;
  }

  [[gnu::always_inline]] void Drop() {
    if (thread_ == nullptr) return;
    if (in_table()) {
      thread_->handles().Release(static_cast<Object**>(word_));
    } else {
      thread_->Release<kStyle>(static_cast<Object*>(word_));
    }
  }

  void* word_ = nullptr;
  Thread* thread_ = nullptr;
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
  template <std::derived_from<T> U>
  Local(Local<U, kStyle> other) : handle_(std::move(other.handle_)) {}

  // The pointer expires at the thread's next poll.
  T* get() const { return static_cast<T*>(handle_.get()); }
  T* operator->() const { return get(); }
  T& operator*() const { return *get(); }
  explicit operator bool() const { return get() != nullptr; }

 private:
  template <class, RootStyle>
  friend class Local;
  template <RootStyle, class>
  friend class BasicMutator;

  Local(Thread& thread, Object* counted) : handle_(thread, counted) {}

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
