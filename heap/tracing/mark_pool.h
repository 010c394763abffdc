#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "heap/spin_lock.h"
#include "shapes/object.h"

namespace gclab {

// Marking work that any thread may take.
struct MarkPacket {
  bool empty() const { return objects.empty() && slices.empty(); }

  std::vector<Object*> objects = {};            // Perhaps marked already.
  std::vector<std::span<Object*>> slices = {};  // Of large arrays.
};

// Where markers leave work for each other to steal. A marker that has taken a packet is busy until
// it says that it is done, and marking is over when none is busy and no packet is left.
class MarkPool {
 public:
  enum Taker : bool { kCollector, kAssistant };

  // Assistants never get a packet that is `reserved`.
  void Add(MarkPacket packet, bool reserved = false) {
    if (packet.empty()) return;
    const std::lock_guard lock(lock_);
    (reserved ? reserved_ : packets_).push_back(std::move(packet));
    Count();
    ++unfinished_;
  }

  std::optional<MarkPacket> Take(Taker taker = kCollector) {
    if (unfinished_ == 0 || (starved() && !any_reserved_)) return std::nullopt;
    const std::lock_guard lock(lock_);
    auto& from = taker == kCollector && !reserved_.empty() ? reserved_ : packets_;
    if (from.empty() || (taker == kAssistant && !open_to_assistants_)) return std::nullopt;
    MarkPacket packet = std::move(from.back());
    from.pop_back();
    Count();
    return packet;
  }
  void Done() { --unfinished_; }

  // A hint that a marker with work to spare should add some.
  bool starved() const { return waiting_ == 0; }
  bool finished() const { return unfinished_ == 0; }

  void OpenToAssistants() {
    const std::lock_guard lock(lock_);
    open_to_assistants_ = true;
  }
  // Succeeds only if marking is finished, so no assistant is at work afterwards.
  bool TryCloseToAssistants() {
    const std::lock_guard lock(lock_);
    open_to_assistants_ = !finished();
    return !open_to_assistants_;
  }

 private:
  void Count() {
    waiting_ = packets_.size();
    any_reserved_ = !reserved_.empty();
  }

  SpinLock lock_;
  std::vector<MarkPacket> packets_;
  std::vector<MarkPacket> reserved_;
  bool open_to_assistants_ = false;
  std::atomic<size_t> waiting_ = 0;
  std::atomic<bool> any_reserved_ = false;
  // Packets that wait, and packets being worked on.
  std::atomic<size_t> unfinished_ = 0;
};

}  // namespace gclab
