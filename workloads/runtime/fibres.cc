#include "workloads/runtime/fibres.h"

namespace gclab::runtime::felix {

void Scheduler::MakeReady(Fibre* fibre) {
  Edit edit(m, ready_);
  ready_->items.emplace_back() = edit.Add(fibre);
}

Fibre* Scheduler::Suspend() {
  if (!running_ || std::exchange(suspended_, true))
    throw RuntimeError("only a running fibre may wait, and for one thing at a time");
  return running_.get();
}

void Scheduler::Write(Channel* channel, Object* message) {
  if (running_ && !suspended_) m.Store(running_, &Fibre::message, message);
  Meet(channel, /*writing=*/true);
}

void Scheduler::Meet(Channel* channel, bool writing) {
  if (channel == nullptr || channel->shared())
    throw RuntimeError("a channel must exist, and belong to one thread");
  Fibre* self = Suspend();
  if (!channel->first || channel->writers == writing) {
    if (channel->first) {
      m.Store(channel->last, &Fibre::next, self);
    } else {
      m.Store(channel, &Channel::first, self);
    }
    m.Store(channel, &Channel::last, self);
    channel->writers = writing;
    return;
  }
  Fibre* other = channel->first.get();
  Fibre* reader = writing ? other : self;
  Fibre* writer = writing ? self : other;
  MakeReady(reader);
  MakeReady(writer);
  m.Store(channel, &Channel::first, other->next);
  if (!channel->first) m.Store(channel, &Channel::last, nullptr);
  m.Store(other, &Fibre::next, nullptr);
  m.Store(reader, &Fibre::message, writer->message);
  m.Store(writer, &Fibre::message, nullptr);
}

Scheduler::Ticket Scheduler::Await() {
  awaiting_.emplace(last_ticket_ + 1, Root(m, Suspend()));
  return ++last_ticket_;
}

void Scheduler::Reply(Ticket ticket, uint64_t reply) {
  const std::lock_guard lock(mutex_);
  replies_.emplace_back(ticket, reply);
  replied_.notify_one();
}

void Scheduler::TakeReplies(bool wait) {
  if (wait) {
    m.SafeRegion([&] {
      std::unique_lock lock(mutex_);
      while (replies_.empty()) {
        m.heap().ThrowIfAborted();
        replied_.wait_until(lock, std::chrono::system_clock::now() +
                                      std::chrono::nanoseconds(kBlockedCheckInterval));
      }
    });
  }
  const auto replies = [&] {
    const std::lock_guard lock(mutex_);
    return std::exchange(replies_, {});
  }();
  for (const auto& [ticket, reply] : replies) {
    const auto waiter = awaiting_.extract(ticket);
    if (!waiter) throw RuntimeError("a reply came for a request that nothing awaits");
    waiter.mapped()->reply = reply;
    MakeReady(waiter.mapped().get());
  }
}

void Scheduler::Run() {
  constexpr size_t kStepsBetweenReplies = 64;
  for (size_t steps = 1; !ready_->items.empty() || !awaiting_.empty(); ++steps) {
    if (!awaiting_.empty() && (ready_->items.empty() || steps % kStepsBetweenReplies == 0))
      TakeReplies(ready_->items.empty());
    {
      Edit edit(m, ready_);
      running_ = m.Hold(ready_->items.front());
      edit.Remove(running_);
      ready_->items.pop_front();
    }
    suspended_ = false;
    running_->resume(*this, running_.get());
    m.Poll();
  }
  running_ = nullptr;
}

}  // namespace gclab::runtime::felix
