#include "workloads/random.h"
#include "workloads/runtime/runtime_workload.h"

namespace gclab::runtime {
namespace {

using namespace felix;

struct Parcel : Object {
  int64_t value;
};

// Reads `left` parcels, or makes them if it has no input. Adds one to each, and writes it on, or
// adds it to `total` if it has no output.
struct Stage : Fibre {
  Stage(Birth birth, Initial<Channel> from, Initial<Channel> to, int64_t count, int64_t* sum)
      : Fibre(birth), input(from), output(to), left(count), total(sum) {}

  static void Resume(Scheduler& scheduler, const Local<Stage>& self) {
    enum Step : uint8_t { kWanting, kHasRead };
    while (self->step == kHasRead || self->left > 0) {
      if (self->step == kWanting && self->input) {
        self->step = kHasRead;
        return scheduler.Read(self->input.get());
      }
      const int64_t value =
          1 + (self->input ? static_cast<Parcel*>(self->message.get())->value : self->left);
      self->step = kWanting;
      --self->left;
      if (self->output) {
        const auto parcel = scheduler.m.New<Parcel>(value);
        return scheduler.Write(self->output.get(), parcel.get());
      }
      self->total[0] += value;
    }
    ++self->total[1];
  }

  Field<Channel> input;
  Field<Channel> output;
  int64_t left;
  int64_t* total;  // The sum, and the fibres that have ended.
  static constexpr auto kShape = FibreFields(&Stage::input, &Stage::output);
};

// Each request builds a pipeline, and runs it. In a share of them the last stage stops early, which
// leaves the rest deadlocked. Those are kept, by their last channel, until another takes the place.
class Fibres final : public RuntimeWorkload {
 public:
  explicit Fibres(const WorkloadInput& input)
      : RuntimeWorkload(input),
        kept_(CountOf(input, "kept")),
        deadlocks_(input.parameters.Number("deadlocks")) {}

  uint64_t Answer() const {
    Random random(seed_);
    uint64_t sum = 0;
    for (size_t request = 0; request < requests_; ++request) {
      const bool deadlocks = random.Chance(deadlocks_);
      if (deadlocks) random.Below(kept_);
      for (int64_t parcel = 0; parcel < (deadlocks ? 1 : kParcels); ++parcel)
        sum += static_cast<uint64_t>(kParcels - parcel + kStages);
    }
    return sum;
  }

  void AddFacts(Heap& heap, Facts& facts) override {
    int64_t remaining = 0;
    heap.Attach("census", [&](Mutator& m) {
      m.Collect();
      heap.ForEachObject(m, [&](Object* object) {
        if (Is<Stage>(object) && static_cast<Stage*>(object)->left > 0) ++remaining;
      });
    });
    facts["deadlocked"] = static_cast<double>(deadlocked_);
    facts["reaped"] = static_cast<double>(deadlocked_ - remaining);
  }

 private:
  static constexpr int64_t kStages = 5;
  static constexpr int64_t kParcels = 6;

  void Work(Runtime& rt, Worker& worker) override {
    Mutator& m = rt.m;
    Scheduler scheduler(m);
    const auto kept = m.NewVarray<Field<Channel>>(kept_);
    Random random(seed_);
    std::array<int64_t, 2> totals{};
    ServeAll(rt, worker, [&](size_t /*request*/) {
      const bool deadlocks = random.Chance(deadlocks_);
      Local<Channel> input;
      for (int64_t stage = 1; stage < kStages; ++stage) {
        auto output = m.New<Channel>();
        scheduler.Spawn(m.New<Stage>(input, output, kParcels, totals.data()));
        input = std::move(output);
      }
      scheduler.Spawn(
          m.New<Stage>(input, Local<Channel>(), deadlocks ? 1 : kParcels, totals.data()));
      scheduler.Run();
      if (deadlocks) m.Store(kept, random.Below(kept_), input);
      return std::exchange(totals[0], 0);
    });
    deadlocked_ += static_cast<int64_t>(requests_) * kStages - totals[1];
  }

  size_t kept_;
  double deadlocks_;
  std::atomic<int64_t> deadlocked_ = 0;
};

const bool kFibresRegistered = RegisterWorkload<Fibres>({
    .name = "fibres",
    .summary = "Felix's pipelines of fibres, a share of which deadlock and are collected",
    .parameters = {OptionSpec::Integer("kept", 50000, 1, 100000000,
                                       "Deadlocked pipelines that each thread keeps"),
                   OptionSpec::Number("deadlocks", 0.3, 0, 1,
                                      "The share of pipelines that deadlock"),
                   OptionSpec::Integer("requests", 1000000, 1, 100000000,
                                       "Pipelines for each thread")},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"kept", "10000"}, {"requests", "100000"}},
    .tiny = {{"kept", "10"}, {"requests", "200"}},
});

}  // namespace
}  // namespace gclab::runtime
