// A workload that fails as it is told to, and only for the last two faults in its calibration.

#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "workloads/workload.h"

namespace gclab {
namespace {

class Faulty final : public Workload {
 public:
  explicit Faulty(const WorkloadInput& input) : fault_(input.parameters.Text("fault")) {}

  uint64_t Run(Mutator& m, Worker& /*worker*/) override {
    if (fault_ == "absurd") m.NewVarray<char>(size_t{1} << 40);
    if (fault_ == "doomed") std::raise(SIGKILL);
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
    .parameters = {OptionSpec::Choice(
        "fault", {"none", "crash", "hang", "wrong", "absurd", "doomed"}, "How")},
});

}  // namespace
}  // namespace gclab
