#include "workloads/probe.h"

#include <algorithm>

#include "heap/observer.h"
#include "heap/retention.h"

namespace gclab {
namespace {

// The gaps grow, so a run of any length has a few dozen samples.
class RetentionSampler final : public HeapObserver {
 public:
  static std::vector<Retention> Sample(const RunSpec& spec, const std::string& collector) {
    RetentionSampler sampler;
    RunSpec probe = spec;
    probe.threads = 1;
    // Some collectors can list new objects only when they are verifying.
    probe.heap = {.collector = collector, .verify = true, .observer = &sampler};
    const RunResult run = RunWorkload(probe);
    if (run.outcome != Outcome::kOk) throw Error("cannot measure retention: " + run.message);
    return std::move(sampler.samples_);
  }

  void OnAllocate(Thread& /*thread*/, void* /*memory*/, size_t /*size*/) override {
    ++allocations_;
  }
  void OnSafepoint(Thread& thread) override {
    if (allocations_ < next_) return;
    next_ += next_ / 3;
    samples_.push_back(MeasureRetention(thread));
  }

 private:
  uint64_t allocations_ = 0;
  uint64_t next_ = 100;
  std::vector<Retention> samples_;
};

}  // namespace

Calibration Calibrate(const RunSpec& spec) {
  constexpr size_t kSmallestMeasurable = 64 * kKiB;
  const WorkloadInfo& info = Workloads().Find(spec.workload);
  const bool copies = info.scaling == Scaling::kCopyPerThread;
  const bool alone = copies || (info.scaling == Scaling::kSharedData && info.answer);
  RunSpec probe = spec;
  if (alone) probe.threads = 1;
  // Without an answer of its own, this run's checksum is what the others are held to.
  probe.heap = {.collector = CollectorThat(&Capabilities::calibrates),
                .verify = !info.answer,
                .calibrate = true};
  const RunResult run = RunWorkload(probe);
  const std::string failure = "cannot calibrate '" + info.name + "': " + run.message;
  if (run.outcome == Outcome::kOutOfMemory) throw OutOfMemory(failure);
  if (run.outcome != Outcome::kOk) throw Error(failure);

  const uint64_t scale = copies ? spec.threads : 1;
  const bool same_work = copies || probe.threads == spec.threads;
  Calibration found = {
      .peak_live_bytes = std::max(run.peak_live_bytes, kSmallestMeasurable) * scale,
      .checksum = same_work ? run.checksum * scale : info.answer(InputOf(spec))};
  for (const ThreadLog& thread : run.events.threads) {
    found.allocated_bytes += thread.allocated_bytes * scale;
    found.allocated_objects += thread.allocated_objects * scale;
    found.stores += thread.slow_stores * scale;
  }
  return found;
}

Facts MeasureConservatism(const RunSpec& spec) {
  const std::vector<Retention> own = RetentionSampler::Sample(spec, spec.heap.collector);
  const bool exact = CollectorChoice(spec.heap.collector).root_style != RootStyle::kConservative;
  const std::vector<Retention> precise =
      exact ? own : RetentionSampler::Sample(spec, CollectorThat(&Capabilities::records));
  size_t falsely_retained = 0;
  size_t pinned = 0;
  for (size_t index = 0; index < std::min(own.size(), precise.size()); ++index) {
    const size_t reachable = own[index].reachable_bytes;
    falsely_retained =
        std::max(falsely_retained, reachable - std::min(reachable, precise[index].reachable_bytes));
    pinned = std::max(pinned, own[index].pinned_bytes);
  }
  return {{"falsely_retained_bytes", falsely_retained}, {"pinned_bytes", pinned}};
}

}  // namespace gclab
