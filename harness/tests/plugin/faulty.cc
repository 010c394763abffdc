// A workload that fails as it is told to, in every run but its calibration.

#include <unistd.h>

#include <cstdlib>

#include "workloads/workload.h"

namespace gclab {
namespace {

class Faulty final : public Workload {
 public:
  explicit Faulty(const WorkloadInput& input) : fault_(input.parameters.Text("fault")) {}

  uint64_t Run(Mutator& m, Worker& /*worker*/) override {
    if (m.heap().options().calibrate) return 1;
    if (fault_ == "crash") std::abort();
    if (fault_ == "hang") pause();
    return fault_ == "wrong" ? 2 : 1;
  }

 private:
  std::string fault_;
};

const bool kFaultyRegistered = RegisterWorkload<Faulty>({
    .name = "faulty",
    .summary = "Fails on purpose",
    .parameters = {OptionSpec::Choice("fault", {"none", "crash", "hang", "wrong"}, "How")},
});

}  // namespace
}  // namespace gclab
