// Each request adds an event to a random session. A session that grows too long starts again.

#include "workloads/random.h"
#include "workloads/workload.h"

namespace {

using namespace gclab;

struct Event : Object {
  Field<Event> earlier;
  uint64_t depth;
  static constexpr auto kShape = Fields(&Event::earlier);
};

class Sessions final : public Workload {
 public:
  explicit Sessions(const WorkloadInput& input)
      : sessions_(CountOf(input, "sessions")),
        requests_(CountOf(input, "requests")),
        seed_(input.seed) {}

  uint64_t Run(Mutator& m, Worker& worker) override {
    constexpr uint64_t kLongest = 20;
    const auto table = m.NewVarray<Field<Event>>(sessions_);
    Random random(seed_);
    for (size_t request = 0; request < requests_; ++request) {
      worker.Serve([&] {
        const size_t session = random.Below(sessions_);
        // A Local, since a raw pointer would not survive the allocation.
        Local<Event> last = m.Hold((*table)[session]);
        if (last && last->depth == kLongest) last = nullptr;
        m.Store(table, session, m.New<Event>(last, last ? last->depth + 1 : 1));
      });
    }
    uint64_t checksum = 0;
    for (size_t session = 0; session < sessions_; ++session) {
      for (Event* event = (*table)[session].get(); event != nullptr; event = event->earlier.get())
        checksum += event->depth;
      m.Poll();
    }
    return checksum;
  }

 private:
  size_t sessions_;
  size_t requests_;
  uint64_t seed_;
};

const bool kRegistered = RegisterWorkload<Sessions>({
    .name = "sessions",
    .summary = "Short histories that grow and start again",
    .parameters = {OptionSpec::Integer("sessions", 20000, 1, 100000000, "Kept at a time"),
                   OptionSpec::Integer("requests", 1000000, 1, 10000000000, "For each thread")},
    .scaling = Scaling::kCopyPerThread,
});

}  // namespace
