#include "workloads/run.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <fstream>
#include <mutex>
#include <new>
#include <thread>

#include "workloads/workload.h"

namespace gclab {
namespace {

// Not getrusage, whose peak includes that of the process which started this one.
size_t PeakResidentBytes() {
  std::ifstream status("/proc/self/status");
  size_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * kKiB;
}

// Runs one workload's threads on one heap.
class Crew {
 public:
  Crew(Heap& heap, Workload& workload, unsigned threads, RunResult& result)
      : heap_(heap), workload_(workload), result_(result) {
    for (unsigned index = 0; index < threads; ++index) {
      workers_.emplace_back(index, !heap.options().calibrate)
          .log()
          .Reserve(workload.RequestsPerThread());
    }
  }

  // A failure on any thread aborts the heap, which keeps the first.
  void Run() {
    {
      std::vector<std::jthread> others;
      Guard([&] {
        for (size_t index = 1; index < workers_.size(); ++index) {
          others.emplace_back([this, index] { Follow(workers_[index]); });
        }
        heap_.Attach("worker 0", [&](Mutator& mutator) { Lead(mutator); });
      });
      Announce([&] { started_ = true; });
    }
    result_.checksum = checksum_;
    for (Worker& worker : workers_) result_.requests.push_back(std::move(worker.log()));
  }

 private:
  template <class Body>
  void Guard(Body body) {
    try {
      body();
    } catch (...) {
      heap_.Abort(std::current_exception());
    }
  }

  template <class Change>
  void Announce(Change change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
  }

  template <class Done>
  void Await(Done done) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, done);
  }

  void Lead(Mutator& mutator) {
    const Nanos cpu = ProcessCpuTime();
    result_.start = Now();
    Guard([&] {
      workload_.Prepare(mutator);
      if (heap_.options().calibrate) mutator.Collect();
      Announce([&] { started_ = true; });
      checksum_ += workload_.Run(mutator, workers_[0]);
      mutator.SafeRegion([&] { Await([&] { return ended_ == workers_.size() - 1; }); });
      heap_.ThrowIfAborted();
      checksum_ += workload_.Finish(mutator);
    });
    result_.end = Now();
    result_.cpu = ProcessCpuTime() - cpu;
    Guard([&] {
      heap_.ThrowIfAborted();
      checksum_ += workload_.Audit(mutator);
    });
  }

  void Follow(Worker& worker) {
    Await([&] { return started_; });
    Guard([&] {
      heap_.ThrowIfAborted();
      heap_.Attach("worker " + std::to_string(worker.index()), [&](Mutator& mutator) {
        Guard([&] { checksum_ += workload_.Run(mutator, worker); });
      });
    });
    Announce([&] { ++ended_; });
  }

  Heap& heap_;
  Workload& workload_;
  RunResult& result_;
  std::deque<Worker> workers_;
  std::atomic<uint64_t> checksum_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool started_ = false;
  size_t ended_ = 0;
};

void Execute(const RunSpec& spec, Workload& workload, RunResult& result) {
  Heap heap(spec.heap);
  result.gc_threads = heap.workers().count();
  if (workload.BuildsFirst()) {
    heap.Attach("builder", [&](Mutator& mutator) { workload.Build(mutator); });
    if (!spec.heap.calibrate) heap.events().Clear();
  }
  {
    std::jthread beside;
    if (spec.beside)
      beside = std::jthread([&](const std::stop_token& stop) { spec.beside(heap, stop); });
    Crew(heap, workload, spec.threads, result).Run();
  }
  result.peak_rss_bytes = PeakResidentBytes();
  result.peak_live_bytes = heap.budget().peak_live();
  result.events = heap.events().Copy();
  std::erase_if(result.events.pauses,
                [&](const Pause& pause) { return pause.requested > result.end; });
  if (const std::exception_ptr failure = heap.abort_cause()) std::rethrow_exception(failure);
  workload.AddFacts(heap, result.facts);
  if (spec.afterwards) spec.afterwards(heap);
}

}  // namespace

WorkloadInput InputOf(const RunSpec& spec) {
  const WorkloadInfo& info = Workloads().Find(spec.workload);
  return {Options("workload '" + info.name + "'", info.parameters, spec.parameters), spec.threads,
          spec.seed};
}

RunResult RunWorkload(const RunSpec& spec) {
  const WorkloadInfo& info = Workloads().Find(spec.workload);
  const WorkloadInput input = InputOf(spec);
  RunResult result;
  const auto fail = [&](Outcome outcome, std::string message) {
    result.outcome = outcome;
    result.message = std::move(message);
  };
  try {
    const std::unique_ptr<Workload> workload = info.make(input);
    result.open_loop = workload->OpenLoop();
    Execute(spec, *workload, result);
    if (!info.answer) return result;
    result.checksum_checked = true;
    if (const uint64_t answer = info.answer(input); answer != result.checksum) {
      fail(Outcome::kWrong, "the checksum is " + std::to_string(result.checksum) +
                                ", but should be " + std::to_string(answer));
    }
  } catch (const UsageError&) {
    throw;
  } catch (const OutOfMemory& error) {
    fail(Outcome::kOutOfMemory, error.what());
  } catch (const std::bad_alloc&) {
    fail(Outcome::kOutOfMemory, "out of memory: the system refused memory outside the heap");
  } catch (const Unsupported& error) {
    fail(Outcome::kUnsupported, error.what());
  } catch (const ScannerFault& error) {
    fail(Outcome::kWrong, error.what());
    result.finding = error.finding;
  } catch (const HeapCorrupt& error) {
    fail(Outcome::kWrong, error.what());
  } catch (const std::exception& error) {
    fail(Outcome::kCrash, error.what());
  }
  return result;
}

}  // namespace gclab
