#include "harness/sweep/plan.h"

#include <algorithm>
#include <iostream>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "harness/running/measurements.h"
#include "harness/running/provenance.h"
#include "harness/running/runner.h"
#include "shapes/errors.h"
#include "shapes/object.h"

namespace gclab {
namespace {

// What a collector that never collects needs, in place of a budget. Zero for any other.
size_t UnbudgetedBytes(const PlannedCell& cell) {
  if (CollectorChoice(cell.order.spec.heap.collector).info->capabilities.collects) return 0;
  if (cell.calibration.is_null()) return UsableMemory();
  return RoundUp(cell.calibration["allocated_bytes"].get<size_t>() / 16 * 17 + 1, kMiB);
}

void AddCells(const Experiment& experiment, PlannedCell cell, std::vector<PlannedCell>& cells) {
  const Json& found = cell.calibration;
  const size_t basis =
      found.is_null() ? 0
                      : found.value("budget_basis_bytes", found["peak_live_bytes"].get<size_t>());
  for (const std::string& collector : experiment.collectors) {
    cell.order.spec.heap.collector = collector;
    cell.order.spec.heap.expected_bytes = UnbudgetedBytes(cell);
    if (cell.order.spec.heap.expected_bytes > UsableMemory() / 3) {
      std::cerr << "Leaving out " << collector << " on " << CalibrationKey(cell.order)
                << ": it would need over a third of the memory\n";
      continue;
    }
    std::set<size_t> budgets;
    for (const HeapSize& heap : experiment.heaps) {
      cell.heap = heap;
      cell.order.spec.heap.budget_bytes = heap.BytesFor(basis);
      CheckFitsInMemory(cell.order.spec.heap.budget_bytes);
      if (budgets.insert(cell.order.spec.heap.budget_bytes).second) cells.push_back(cell);
    }
  }
}

}  // namespace

std::string CalibrationKey(const RunOrder& order) {
  const RunSpec& spec = order.spec;
  return CaseLabel(VariantLabel(spec.workload, spec.parameters), spec.threads);
}

std::string PlannedCell::Label() const {
  return absl::StrCat(CalibrationKey(order), ", ", heap.Spell(), ", ", order.spec.heap.collector);
}

Json PlannedCell::Run(unsigned number, const std::string& program) const {
  Json record;
  if (calibration.is_null() && heap.factor != 0) {
    record = IdentityOf(order);
    record.update(failure);
  } else {
    record = RunInFreshProcess(order, program);
  }
  record["run"] = number;
  if (heap.factor != 0) record["heap_factor"] = heap.factor;
  if (!calibration.is_null()) HoldToCalibration(record, calibration);
  return record;
}

std::vector<PlannedCell> PlanCells(const Experiment& experiment, Json& calibrations) {
  std::vector<PlannedCell> cells;
  std::vector<std::string> workloads;
  for (const Variant& variant : experiment.variants) {
    if (std::ranges::count(workloads, variant.workload) == 0) workloads.push_back(variant.workload);
    const auto place =
        static_cast<size_t>(std::ranges::find(workloads, variant.workload) - workloads.begin());
    if (place % experiment.shards + 1 != experiment.shard) continue;
    for (const unsigned threads : experiment.threads) {
      PlannedCell cell;
      cell.order = experiment.OrderFor(variant, threads);
      const std::string key = CalibrationKey(cell.order);
      const auto fail = [&](const std::string& outcome, const Error& error) {
        cell.failure = NoMeasurements(outcome, error.what());
        std::cerr << "gclab: " << error.what() << '\n';
      };
      try {
        if (!calibrations[key].contains("checksum")) {
          std::cerr << "Measuring the live bytes of " << key << '\n';
          calibrations[key].update(CalibrateInFreshProcess(cell.order));
        }
        cell.calibration = calibrations[key];
      } catch (const UsageError&) {
        throw;
      } catch (const OutOfMemory& error) {
        fail("oom", error);
      } catch (const CalibrationDied& error) {
        fail(error.outcome, error);
      } catch (const Error& error) {
        fail("crash", error);
      }
      AddCells(experiment, cell, cells);
    }
  }
  return cells;
}

std::vector<PlannedRun> Interleave(const std::vector<PlannedCell>& cells, unsigned runs,
                                   uint64_t seed) {
  std::vector<PlannedRun> order;
  std::mt19937_64 random(seed);
  for (unsigned number = 1; number <= runs; ++number) {
    for (const PlannedCell& cell : cells) order.push_back({&cell, number});
    std::shuffle(order.end() - static_cast<ptrdiff_t>(cells.size()), order.end(), random);
  }
  return order;
}

}  // namespace gclab
