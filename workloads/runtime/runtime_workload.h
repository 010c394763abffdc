#pragma once

#include "workloads/runtime/all.h"
#include "workloads/workload.h"

namespace gclab::runtime {

// A workload in which each thread serves `requests` requests on data of its own, and reports to one
// hash that all threads share. What they report is part of the checksum.
class RuntimeWorkload : public Workload {
 public:
  static OptionSpec StrategyParameter();

  explicit RuntimeWorkload(const WorkloadInput& input);

  size_t RequestsPerThread() const final { return requests_; }
  void Prepare(Mutator& m) final;
  uint64_t Run(Mutator& m, Worker& worker) final;
  uint64_t Finish(Mutator& m) final;

 protected:
  virtual void Work(Runtime& rt, Worker& worker) = 0;
  // Times `serve(number)` for each request, and reports the sum of what it returns.
  void ServeAll(Runtime& rt, Worker& worker, absl::FunctionRef<int64_t(size_t)> serve) const;

  size_t requests_;
  uint64_t seed_;

 private:
  Strategy strategy_ = Strategy::kVtable;
  Root<Pmc> totals_;
};

}  // namespace gclab::runtime
