#pragma once

// Felix's fibres: stackless heap objects that meet on synchronous channels. A waiting fibre is held
// only by its channel, so fibres that are deadlocked are garbage.

#include <condition_variable>
#include <map>
#include <mutex>

#include "workloads/deque.h"
#include "workloads/runtime/types.h"

namespace gclab::runtime::felix {

// A reference that is never null. Field is the optional one: a word, zero or the pointer.
template <class T>
struct Required {
  template <std::derived_from<T> U>
  Required(Initial<U> initial) : field(initial) {
    if (!field) throw RuntimeError("a required reference is null");
  }
  T* get() const { return field.get(); }
  T* operator->() const { return get(); }

  Field<T> field;
  static constexpr auto kShape = Fields(&Required::field);
};

class Scheduler;

// The base of a fibre's frame. The derived type adds its variables, lists them with FibreFields,
// and has `static void Resume(Scheduler&, const Local<Derived>&)`. That goes on from `step`, and
// asks the scheduler for one thing before it returns; if it asks for nothing, the fibre has ended.
struct Fibre : Object {
  explicit Fibre(Birth birth) : Object(birth) {}

  Field<Fibre> next;      // On its channel.
  Field<Object> message;  // What it is writing, or has just read.
  void (*resume)(Scheduler&, Fibre*) = nullptr;
  uint64_t reply = 0;  // To its last request.
  uint32_t step = 0;
};

template <class... Members>
constexpr auto FibreFields(Members... members) {
  return Fields(&Fibre::next, &Fibre::message, members...);
}

// Its waiters are all readers or all writers.
struct Channel : Object {
  Field<Fibre> first;
  Field<Fibre> last;
  bool writers;
  static constexpr auto kShape = Fields(&Channel::first, &Channel::last);
};

// Runs fibres on one thread. It lives on that thread's stack.
class Scheduler {
 public:
  using Ticket = uint64_t;

  explicit Scheduler(Mutator& mutator) : m(mutator), ready_(mutator.New<Deque<Edge<Fibre>>>()) {}

  template <std::derived_from<Fibre> Frame>
  void Spawn(const Local<Frame>& fibre) {
    fibre->resume = [](Scheduler& scheduler, Fibre* self) {
      Frame::Resume(scheduler, scheduler.m.Hold(static_cast<Frame*>(self)));
    };
    MakeReady(fibre.get());
  }
  // Until no fibre can go on, and none awaits a reply.
  void Run();

  // For the running fibre.
  void Read(Channel* channel) { Meet(channel, /*writing=*/false); }
  void Write(Channel* channel, Object* message);
  void Yield() { MakeReady(Suspend()); }
  // The fibre has a root count until Reply is given the ticket.
  Ticket Await();

  // From any thread, attached or not.
  void Reply(Ticket ticket, uint64_t reply);

  Mutator& m;

 private:
  Fibre* Suspend();
  void Meet(Channel* channel, bool writing);
  void MakeReady(Fibre* fibre);
  void TakeReplies(bool wait);

  Local<Deque<Edge<Fibre>>> ready_;
  Local<Fibre> running_;
  bool suspended_ = false;
  std::map<Ticket, Root<Fibre>> awaiting_;
  Ticket last_ticket_ = 0;
  std::mutex mutex_;
  std::condition_variable replied_;
  std::vector<std::pair<Ticket, uint64_t>> replies_;
};

}  // namespace gclab::runtime::felix
