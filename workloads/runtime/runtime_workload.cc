#include "workloads/runtime/runtime_workload.h"

namespace gclab::runtime {

OptionSpec RuntimeWorkload::StrategyParameter() {
  return OptionSpec::Choice("strategy", {"vtable", "immutable", "inplace"},
                            "Whether values are changed in place");
}

RuntimeWorkload::RuntimeWorkload(const WorkloadInput& input)
    : requests_(CountOf(input, "requests")), seed_(input.seed) {
  if (!input.parameters.values().contains("strategy")) return;
  const std::string& name = input.parameters.Text("strategy");
  strategy_ = name == "immutable" ? Strategy::kImmutable
              : name == "inplace" ? Strategy::kInPlace
                                  : Strategy::kVtable;
}

void RuntimeWorkload::Prepare(Mutator& m) {
  Runtime rt(m);
  totals_ = Root(m, NewHash(rt));
  m.Share(totals_.get());
}

uint64_t RuntimeWorkload::Run(Mutator& m, Worker& worker) {
  Runtime rt(m, strategy_);
  Work(rt, worker);
  return 0;
}

void RuntimeWorkload::ServeAll(Runtime& rt, Worker& worker,
                               absl::FunctionRef<int64_t(size_t)> serve) const {
  constexpr size_t kRequestsToAReport = 16;
  const std::array<Key, 3> keys = {"north", "south", "west"};
  int64_t unreported = 0;
  for (size_t request = 0; request < requests_; ++request) {
    worker.Serve([&] {
      unreported += serve(request);
      if ((requests_ - 1 - request) % kRequestsToAReport != 0) return;
      Update(rt, totals_, keys[request % keys.size()], Op::kAdd,
             NewInteger(rt, std::exchange(unreported, 0)));
    });
  }
}

uint64_t RuntimeWorkload::Finish(Mutator& m) {
  Runtime rt(m);
  uint64_t sum = 0;
  for (Value key = FirstKey(rt, totals_); key; key = NextKey(rt, totals_, Key(rt, key))) {
    sum += static_cast<uint64_t>(ToInteger(rt, Fetch(rt, totals_, Key(rt, key))));
  }
  totals_ = {};
  return sum;
}

}  // namespace gclab::runtime
