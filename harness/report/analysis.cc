#include "harness/report/analysis.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "harness/metrics/quantiles.h"
#include "harness/statistics/bootstrap.h"

namespace gclab {
namespace {

double TailOf(const Json& run) {
  constexpr double kHighest = 0.999;
  const Json& metered = FieldOf(run, "curves.metered_100ms");
  const Json& curve = metered.is_null() ? FieldOf(run, "curves.latency") : metered;
  if (curve.is_null()) return NumberOf(run, "latency_ms.p999");
  const Json& quantiles = curve.at("q");
  double tail = kUnknown;
  for (size_t index = 0; index < quantiles.size() && quantiles[index] <= kHighest; ++index) {
    if (WellSampled(quantiles[index], curve.at("count"))) tail = curve.at("ms").at(index);
  }
  return tail;
}

// A workload's name is enough, unless it was run with several sets of parameters.
std::string ShortName(const Dataset& data, const Case& group) {
  const std::string name = group.variant.substr(0, group.variant.find(' '));
  const auto is_sibling = [&](const Case& other) {
    return other.variant != group.variant && other.variant.starts_with(name);
  };
  return std::ranges::any_of(data.cases, is_sibling) ? group.variant : name;
}

// The samples that a geometric mean is taken over.
class Terms {
 public:
  void Add(const std::string& variant, std::vector<double> top, std::vector<double> bottom) {
    if (!(Mean(top) > 0 && Mean(bottom) > 0)) return;
    samples_.push_back({variant, std::move(top), std::move(bottom)});
    ++per_variant_[variant];
  }

  Comparison Combine(bool with_interval) const {
    Comparison comparison = {.ratio = {}, .cells = samples_.size(), .variants = {}};
    if (samples_.empty()) return comparison;
    std::vector<RatioTerm> terms;
    double logarithm = 0;
    for (const auto& [variant, top, bottom] : samples_) {
      terms.push_back({top, bottom, 1.0 / per_variant_.at(variant)});
      logarithm += terms.back().weight * std::log(Mean(top) / Mean(bottom));
    }
    for (const auto& entry : per_variant_) comparison.variants.push_back(entry.first);
    comparison.ratio =
        with_interval ? GeometricMeanRatio(terms)
                      : Estimate{std::exp(logarithm / static_cast<double>(per_variant_.size()))};
    return comparison;
  }

 private:
  struct Pair {
    std::string variant;
    std::vector<double> top, bottom;
  };
  std::vector<Pair> samples_;
  std::map<std::string, int> per_variant_;
};

Terms TermsOf(const Dataset& data, const std::string& top, const std::string& bottom,
              const Criterion& criterion) {
  Terms terms;
  for (const Case& group : data.cases) {
    if (group.open_loop() && !criterion.includes_open_loop) continue;
    for (const size_t heap : group.heaps) {
      const Cell* one = group.Find(top, heap);
      const Cell* other = group.Find(bottom, heap);
      if (one == nullptr || other == nullptr || !one->complete() || !other->complete()) continue;
      terms.Add(ShortName(data, group), one->Values(criterion.metric),
                other->Values(criterion.metric));
    }
  }
  return terms;
}

}  // namespace

const Criterion& WallTime() {
  static const Criterion criterion = {"wall time", FieldMetric("wall_ms"), false};
  return criterion;
}

const Criterion& CpuTime() {
  static const Criterion criterion = {"CPU time", FieldMetric("cpu_ms"), false};
  return criterion;
}

const Criterion& TailLatency() {
  static const Criterion criterion = {"tail latency", TailOf, true};
  return criterion;
}

const Criterion& LongestRequest() {
  static const Criterion criterion = {"longest request", FieldMetric("latency_ms.max"), true};
  return criterion;
}

const Criterion& LongestPause() {
  static const Criterion criterion = {"longest pause or stall",
                                      [](const Json& run) {
                                        return std::fmax(NumberOf(run, "pause_ms.max"),
                                                         NumberOf(run, "stall_ms.max"));
                                      },
                                      true};
  return criterion;
}

Comparison Compare(const Dataset& data, const std::string& top, const std::string& bottom,
                   const Criterion& criterion) {
  return TermsOf(data, top, bottom, criterion).Combine(/*with_interval=*/top != bottom);
}

std::vector<std::string> Rank(const Dataset& data, const Criterion& criterion) {
  const auto ratio = [&](const std::string& top, const std::string& bottom) {
    return TermsOf(data, top, bottom, criterion).Combine(/*with_interval=*/false).ratio.value;
  };
  std::vector<std::string> order = data.ranked;
  std::erase_if(order, [&](const std::string& name) { return std::isnan(ratio(name, name)); });
  // Defeats, then the sum of the margins.
  std::map<std::string, std::pair<int, double>> scores;
  for (size_t first = 0; first < order.size(); ++first) {
    for (size_t second = 0; second < first; ++second) {
      const double margin = std::log(ratio(order[first], order[second]));
      if (std::isnan(margin)) continue;
      ++scores[order[margin > 0 ? first : second]].first;
      scores[order[first]].second += margin;
      scores[order[second]].second -= margin;
    }
  }
  std::ranges::stable_sort(order, {}, [&](const std::string& name) { return scores[name]; });
  return order;
}

std::string BaselineOf(const Dataset& data) {
  std::vector<std::string> order = Rank(data, WallTime());
  if (order.empty()) order = Rank(data, TailLatency());
  if (std::ranges::count(order, "boehm") != 0) return "boehm";
  return order.empty() ? data.series.front() : order.back();
}

Comparison Control(const Dataset& data, const std::string& series) {
  Terms terms;
  for (const Case& group : data.cases) {
    for (const Cell& cell : group.cells) {
      if (cell.series != series || !cell.complete() || group.open_loop()) continue;
      std::array<std::vector<double>, 2> halves;
      size_t turn = 0;
      for (const double time : cell.Values("wall_ms")) halves[turn++ % 2].push_back(time);
      terms.Add(ShortName(data, group), halves[0], halves[1]);
    }
  }
  return terms.Combine(/*with_interval=*/true);
}

Overhead::Overhead(const Case& group, Clock clock) : total_(clock == kWall ? "wall_ms" : "cpu_ms") {
  const char* explicit_cost = clock == kWall ? "pause_ms.total" : "gc_cpu_ms";
  for (const Cell& cell : group.cells) {
    if (!cell.complete() || group.open_loop()) continue;
    std::vector<double> distilled = cell.Values(
        [&](const Json& run) { return NumberOf(run, total_) - NumberOf(run, explicit_cost); });
    if (Mean(distilled) > 0 && (baseline_ == nullptr || Mean(distilled) < Mean(distilled_))) {
      baseline_ = &cell;
      distilled_ = std::move(distilled);
    }
  }
}

Estimate Overhead::Of(const Cell& cell) const {
  if (baseline_ == nullptr || !cell.complete()) return {};
  return RatioOfMeans(cell.Values(total_), distilled_);
}

std::optional<SmallestHeap> SmallestHeapOf(const Case& group, const std::string& series,
                                           const Json& min_heaps) {
  for (const Json& entry : min_heaps) {
    if (TextOf(entry, "variant") == group.variant && FieldOf(entry, "threads") == group.threads &&
        TextOf(entry, "series") == series && FieldOf(entry, "min_heap_bytes").is_number()) {
      return SmallestHeap{entry["min_heap_bytes"], true,
                          FieldOf(entry, "decided_by_timeout") == true};
    }
  }
  for (const Cell& cell : group.cells) {
    if (cell.series == series && cell.heap_bytes != 0 && cell.complete())
      return SmallestHeap{cell.heap_bytes, false, false};
  }
  return std::nullopt;
}

}  // namespace gclab
