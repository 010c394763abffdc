#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "heap/gclab.h"
#include "workloads/random.h"
#include "workloads/request_log.h"
#include "workloads/workload_info.h"

namespace gclab {

using Facts = std::map<std::string, double>;

// One thread's part in a run.
class Worker {
 public:
  Worker(unsigned index, bool paced) : index_(index), paced_(paced) {}

  // From 0.
  unsigned index() const { return index_; }

  // Times one request.
  template <class Body>
  [[gnu::always_inline]] void Serve(Body&& body) {
    const Nanos start = Now();
    body();
    log_.Add({start, Now()});
  }

  // In an open loop: waits until the request is due, and times it from then however late it is.
  template <class Body>
  void ServeAt(Mutator& mutator, Nanos due, Body&& body) {
    if (paced_) WaitUntil(mutator, due);
    body();
    log_.Add({due, Now()});
  }

  RequestLog& log() { return log_; }

 private:
  static void WaitUntil(Mutator& mutator, Nanos due);

  unsigned index_;
  bool paced_;
  RequestLog log_;
};

// A program that drives a heap. Its work is fixed by its WorkloadInput, and its checksum is the sum
// of what Run, Finish and Audit read back from strongly reachable objects.
class Workload {
 public:
  virtual ~Workload() = default;

  // For a workload whose steady state is what counts. Build runs first, on a thread of its own, and
  // is left out of every figure.
  virtual bool BuildsFirst() const { return false; }
  virtual void Build(Mutator& /*mutator*/) {}
  // On the first thread, before the others start.
  virtual void Prepare(Mutator& /*mutator*/) {}
  // On every thread.
  virtual uint64_t Run(Mutator& mutator, Worker& worker) = 0;
  // On the first thread, once the others have ended.
  virtual uint64_t Finish(Mutator& /*mutator*/) { return 0; }
  // The same, after the clock has stopped.
  virtual uint64_t Audit(Mutator& /*mutator*/) { return 0; }
  // After the clock has stopped and every thread has detached.
  virtual void AddFacts(Heap& /*heap*/, Facts& /*facts*/) {}

  // A hint, so that the log is ready before the clock starts.
  virtual size_t RequestsPerThread() const { return 0; }
  virtual bool OpenLoop() const { return false; }
};

// For a hot workload, whose `template <class M> uint64_t Work(M&, Worker&)` is compiled once for
// each root style.
template <class Derived>
class StyledWorkload : public Workload {
 public:
  uint64_t Run(Mutator& mutator, Worker& worker) final {
    return WithStyle(mutator,
                     [&](auto& m) { return static_cast<Derived*>(this)->Work(m, worker); });
  }

 private:
  friend Derived;
  StyledWorkload() = default;
};

// The type is constructed from a WorkloadInput. If it has `uint64_t Answer() const`, that gives the
// right checksum, for one thread where each has its own copy.
template <class Program>
bool RegisterWorkload(WorkloadInfo info) {
  info.make = [](const WorkloadInput& input) { return std::make_unique<Program>(input); };
  if constexpr (requires(const Program& program) { program.Answer(); }) {
    info.answer = [copies = info.scaling == Scaling::kCopyPerThread](const WorkloadInput& input) {
      return Program(input).Answer() * (copies ? input.threads : 1);
    };
  }
  return Workloads().Add(std::move(info));
}

// A parameter that is never negative.
inline size_t CountOf(const WorkloadInput& input, std::string_view parameter) {
  return static_cast<size_t>(input.parameters.Integer(parameter));
}

}  // namespace gclab
