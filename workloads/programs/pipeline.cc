#include <algorithm>

#include "workloads/deque.h"
#include "workloads/trees.h"

namespace gclab {
namespace {

// Even threads produce and odd ones consume, a batch at a time. A lone thread does both in turn.
// The queue starts full, so its peak does not depend on the schedule.
class Pipeline final : public Workload {
 public:
  explicit Pipeline(const WorkloadInput& input)
      : items_(CountOf(input, "items")),
        capacity_(CountOf(input, "capacity")),
        threads_(input.threads),
        producers_((input.threads + 1) / 2) {}

  size_t RequestsPerThread() const override { return 2 * (items_ / kBatch + 1); }

  void Prepare(Mutator& m) override {
    queue_ = Root(m, m.NewPmc(kQueueType, m.New<Queue>()));
    m.Share(queue_.get());
    for (size_t item = 0; item < capacity_; item += kBatch) {
      Produce(m, 0, std::min(kBatch, capacity_ - item));
    }
    producing_ = producers_;
  }

  uint64_t Run(Mutator& m, Worker& worker) override {
    uint64_t sum = 0;
    if (worker.index() % 2 == 1) {
      for (bool more = true; more;) worker.Serve([&] { more = Consume(m, kBatch, sum); });
      return sum;
    }
    for (size_t item = 0; item < items_; item += kBatch) {
      const size_t count = std::min(kBatch, items_ - item);
      if (threads_ == 1) {
        worker.Serve([&] {
          for (size_t done = 0; done < count; done += capacity_) {
            Consume(m, std::min(capacity_, count - done), sum);
            Produce(m, 1, std::min(capacity_, count - done));
          }
        });
      } else {
        worker.Serve([&] { Produce(m, 1, count); });
      }
    }
    const Held held(m, queue_);
    --producing_;
    not_empty_.NotifyAll();
    return sum;
  }

  uint64_t Finish(Mutator& m) override {
    uint64_t sum = 0;
    while (Consume(m, kBatch, sum)) {
    }
    queue_ = {};
    return sum;
  }

  uint64_t Answer() const {
    return (capacity_ + producers_ * items_) * NodesInTree(kItemDepth) + producers_ * items_;
  }

 private:
  using Items = Trees<NumberedNode>;
  static constexpr size_t kBatch = 16;
  static constexpr int kItemDepth = 3;
  static constexpr PmcVtable kQueueType = {"Queue"};

  using Queue = Deque<Edge<Items::Node>>;

  void Produce(Mutator& m, int32_t stamp, size_t count) {
    std::array<Local<Items::Node>, kBatch> batch;
    for (size_t index = 0; index < count; ++index) {
      batch[index] = Items::BottomUp(m, kItemDepth);
      batch[index]->i = stamp;
      m.Share(batch[index].get());
    }
    Held held(m, queue_);
    auto* queue = held->body<Queue>();
    for (size_t index = 0; index < count; ++index) {
      while (queue->items.size() >= capacity_) held.Wait(not_full_);
      Edit edit(m, queue);
      queue->items.push_back(edit.Add(batch[index]));
      not_empty_.NotifyAll();
    }
  }

  // Returns false once there will be no more.
  bool Consume(Mutator& m, size_t most, uint64_t& sum) {
    std::array<Local<Items::Node>, kBatch> batch;
    size_t count = 0;
    {
      Held held(m, queue_);
      auto* queue = held->body<Queue>();
      while (queue->items.empty() && producing_ > 0) held.Wait(not_empty_);
      Edit edit(m, queue);
      for (; count < most && !queue->items.empty(); ++count) {
        batch[count] = m.Hold(queue->items.front());
        edit.Remove(queue->items.front());
        queue->items.pop_front();
      }
      not_full_.NotifyAll();
    }
    for (size_t index = 0; index < count; ++index) {
      sum += Items::Count(batch[index].get()) + static_cast<uint64_t>(batch[index]->i);
      Items::CountTemporary(m, kItemDepth);
    }
    return count > 0;
  }

  size_t items_;
  size_t capacity_;
  unsigned threads_;
  uint64_t producers_;
  Root<Pmc> queue_;
  // These are guarded by the queue's PMC.
  uint64_t producing_ = 0;
  Condition not_empty_;
  Condition not_full_;
};

const bool kPipelineRegistered = RegisterWorkload<Pipeline>({
    .name = "pipeline",
    .summary = "Producers and consumers around a bounded, blocking, custom-scanned std::deque",
    .parameters = {OptionSpec::Integer("items", 1000000, 1, 2000000000, "From each producer"),
                   OptionSpec::Integer("capacity", 30000, 1, 1000000000, "Of the queue")},
    .scaling = Scaling::kSharedData,
    .quick = {{"items", "200000"}, {"capacity", "10000"}},
    .tiny = {{"items", "600"}, {"capacity", "40"}},
});

}  // namespace
}  // namespace gclab
