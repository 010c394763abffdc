#include "workloads/random.h"
#include "workloads/runtime/runtime_workload.h"

namespace gclab::runtime {
namespace {

// In Perl:
//
//   sub add { $_[0] += $_[1]; return $_[0] }
//   my ($count, $weight, $label) = @{$records[rand @records]};   # as aliases
//   my $sum = 0;
//   for (my $i = 0; $i < 8; $i++) { $sum = $sum + $i; $copy = $sum }
//   $weight += 0.5;
//   $label = length $label < 40 ? $label . "ab" : "";
//   add($count, $copy) + length($label) + int($weight)
class Values final : public RuntimeWorkload {
 public:
  explicit Values(const WorkloadInput& input)
      : RuntimeWorkload(input), records_(CountOf(input, "records")) {}

  uint64_t Answer() const {
    std::vector<uint64_t> visits(records_);
    Random random(seed_);
    uint64_t sum = 0;
    for (size_t request = 0; request < requests_; ++request) {
      const uint64_t visit = ++visits[random.Below(records_)];
      sum +=
          visit * (kTurns * (kTurns - 1) / 2) + 2 * (visit % (kLongestLabel / 2 + 1)) + visit / 2;
    }
    return sum;
  }

 private:
  static constexpr int64_t kTurns = 8;
  static constexpr size_t kLongestLabel = 40;
  static inline const Function kAdd{"values.add", [](Call& call) {
                                      Update(call.rt, call[0], Op::kAdd, call[1]);
                                      call.Return(call[0]);
                                    }};

  void Work(Runtime& rt, Worker& worker) override {
    const Value zero = NewInteger(rt, 0);
    const Value half = NewDouble(rt, 0.5);
    const Value empty = NewString(rt, "");
    const Value suffix = NewString(rt, "ab");
    const Value add = NewCode(rt, kAdd);
    const Value records = NewArray(rt);
    for (size_t made = 0; made < records_; ++made)
      Push(rt, records, NewReference(rt, NewArray(rt, {zero, zero, empty})));
    Random random(seed_);
    ServeAll(rt, worker, [&](size_t /*request*/) {
      const Value record = Dereference(
          rt, Fetch(rt, records, static_cast<int64_t>(random.Below(records_))), Kind::kArray);
      const Value sum = NewScalar(rt, zero);
      const Value copy = NewScalar(rt);
      for (const Value turn = NewScalar(rt, zero); ToInteger(rt, turn) < kTurns;
           Update(rt, turn, Op::kIncrement)) {
        Compute(rt, sum, Op::kAdd, sum, turn);
        Assign(rt, copy, sum);
      }
      Update(rt, record, 1, Op::kAdd, half);
      if (TextOf(Fetch(rt, record, 2)).length < kLongestLabel) {
        Update(rt, record, 2, Op::kConcatenate, suffix);
      } else {
        Store(rt, record, 2, empty);
      }
      const int64_t count = ToInteger(rt, CallScalar(rt, add, {ElementOf(rt, record, 0), copy}));
      return count + static_cast<int64_t>(TextOf(Fetch(rt, record, 2)).length) +
             ToInteger(rt, Fetch(rt, record, 1));
    });
  }

  size_t records_;
};

const bool kValuesRegistered = RegisterWorkload<Values>({
    .name = "values",
    .summary = "Perl's counters, appends, assignments and calls",
    .parameters = {OptionSpec::Integer("records", 50000, 1, 100000000,
                                       "Of three values each, kept by each thread"),
                   OptionSpec::Integer("requests", 1000000, 1, 100000000, "For each thread"),
                   RuntimeWorkload::StrategyParameter()},
    .scaling = Scaling::kCopyPerThread,
    .quick = {{"records", "10000"}, {"requests", "100000"}},
    .tiny = {{"records", "10"}, {"requests", "400"}},
});

}  // namespace
}  // namespace gclab::runtime
