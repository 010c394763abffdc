#include "harness/running/measurements.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/metrics/latency.h"
#include "harness/metrics/quantiles.h"
#include "harness/metrics/utilisation.h"

namespace gclab {
namespace {

double Milliseconds(Nanos time) { return static_cast<double>(time) / kMillisecond; }

const char* NameOf(Outcome outcome) {
  switch (outcome) {
    case Outcome::kOk:
      return "ok";
    case Outcome::kOutOfMemory:
      return "oom";
    case Outcome::kWrong:
      return "wrong";
    case Outcome::kUnsupported:
      return "unsupported";
    case Outcome::kCrash:
      break;
  }
  return "crash";
}

Json CurveJson(const QuantileCurve& curve) {
  Json stored = {{"count", curve.count()}, {"q", Json::array()}, {"ms", Json::array()}};
  for (const QuantileCurve::Point& point : curve.points()) {
    stored["q"].push_back(point.quantile);
    stored["ms"].push_back(Milliseconds(point.value));
  }
  return stored;
}

void AddLatency(const RunResult& result, Json& record) {
  std::vector<Request> requests;
  for (const RequestLog& log : result.requests) {
    const auto merged = static_cast<ptrdiff_t>(requests.size());
    log.AppendTo(requests);
    std::ranges::inplace_merge(requests, requests.begin() + merged, {}, &Request::start);
  }
  if (requests.empty()) return;
  const QuantileCurve simple(SimpleLatencies(requests));
  record["latency_ms"] = {{"count", simple.count()},
                          {"p50", Milliseconds(simple.At(0.5))},
                          {"p99", Milliseconds(simple.At(0.99))},
                          {"p999", Milliseconds(simple.At(0.999))},
                          {"max", Milliseconds(simple.At(1))}};
  record["curves"]["latency"] = CurveJson(simple);
  if (!result.open_loop) {
    record["curves"]["metered_100ms"] =
        CurveJson(QuantileCurve(MeteredLatencies(requests, 100 * kMillisecond)));
    record["curves"]["metered_full"] =
        CurveJson(QuantileCurve(MeteredLatencies(requests, kWholeRun)));
    return;
  }
  const auto rate_until = [&](Nanos end) {
    return static_cast<double>(requests.size()) * kSecond /
           static_cast<double>(std::max<Nanos>(end - requests.front().start, 1));
  };
  const double offered = rate_until(requests.back().start);
  const double achieved = rate_until(std::ranges::max(requests, {}, &Request::end).end);
  constexpr double kKeepingUp = 0.95;
  record["open_loop"] = {{"offered_rate", std::round(offered)},
                         {"achieved_rate", std::round(achieved)},
                         {"saturated", achieved < kKeepingUp * offered}};
}

// For each window, the worst of the threads.
Json UtilisationCurves(const std::vector<LostTime>& threads, Nanos length) {
  Json curves = {{"window_ms", Json::array()}, {"mmu", Json::array()}, {"bmu", Json::array()}};
  const auto rounded = [](double share) { return std::round(share * 1e4) / 1e4; };
  for (Nanos decade = 10 * kMicrosecond; decade <= length; decade *= 10) {
    for (const Nanos window : {decade, 2 * decade, 5 * decade}) {
      if (window > length) break;
      double minimum = 1;
      double bounded = 1;
      for (const LostTime& thread : threads) {
        minimum = std::min(minimum, thread.MinimumUtilisation(window));
        bounded = std::min(bounded, thread.BoundedUtilisation(window));
      }
      curves["window_ms"].push_back(Milliseconds(window));
      curves["mmu"].push_back(rounded(minimum));
      curves["bmu"].push_back(rounded(bounded));
    }
  }
  return curves;
}

void AddPauses(const RunResult& result, Json& record) {
  std::vector<Nanos> lengths;
  std::vector<Nanos> arrivals;
  std::map<std::string, Nanos> phases;
  for (const Pause& pause : result.events.pauses) {
    lengths.push_back(pause.released - pause.requested);
    for (const Arrival& arrival : pause.arrivals)
      arrivals.push_back(arrival.time - pause.requested);
    phases["safepoint"] += pause.stopped - pause.requested;
    for (const Span& phase : pause.phases) phases[phase.name] += phase.end - phase.start;
  }
  const QuantileCurve pauses(std::move(lengths));
  const QuantileCurve safepoints(std::move(arrivals));
  record["pause_ms"] = {{"count", pauses.count()},
                        {"total", Milliseconds(pauses.total())},
                        {"p50", Milliseconds(pauses.At(0.5))},
                        {"p99", Milliseconds(pauses.At(0.99))},
                        {"max", Milliseconds(pauses.At(1))}};
  record["safepoint_ms"] = {{"p50", Milliseconds(safepoints.At(0.5))},
                            {"p99", Milliseconds(safepoints.At(0.99))},
                            {"max", Milliseconds(safepoints.At(1))}};
  record["curves"]["pause"] = CurveJson(pauses);
  record["curves"]["safepoint"] = CurveJson(safepoints);
  record["phases_ms"] = Json::object();
  for (const auto& [name, time] : phases) record["phases_ms"][name] = Milliseconds(time);
}

void AddStalls(const RunResult& result, Json& record) {
  const Interval run = {result.start, result.end};
  std::vector<Nanos> lengths;
  std::vector<LostTime> threads;
  uint64_t untimed = 0;
  Nanos outside_pauses = 0;
  for (const ThreadLog& thread : result.events.threads) {
    std::vector<Interval> lost;
    for (const Pause& pause : result.events.pauses) {
      if (pause.released < thread.attached || pause.requested > thread.detached) continue;
      lost.push_back({pause.requested, pause.released});
    }
    const Nanos paused = LostTime(lost, run).total();
    std::vector<Interval> stalls;
    stalls.reserve(thread.stalls.size());
    for (const Span& stall : thread.stalls) stalls.push_back({stall.start, stall.end});
    const LostTime stalled(std::move(stalls), run);
    for (const Interval& stall : stalled.intervals()) {
      lengths.push_back(stall.end - stall.start);
      lost.push_back(stall);
    }
    outside_pauses += threads.emplace_back(std::move(lost), run).total() - paused;
    untimed += thread.short_stalls;
  }
  const QuantileCurve stalls(std::move(lengths));
  record["stall_ms"] = {{"count", stalls.count()},
                        {"total", Milliseconds(outside_pauses)},
                        {"max", Milliseconds(stalls.At(1))},
                        {"untimed", untimed}};
  record["curves"]["stall"] = CurveJson(stalls);
  record["mmu"] = UtilisationCurves(threads, result.end - result.start);
}

// The highest and lowest of each stretch of the run, which keeps a sawtooth's envelope.
Json Occupancy(const RunResult& result) {
  constexpr Nanos kStretches = 40;
  std::vector<HeapSample> samples(result.events.samples.begin(), result.events.samples.end());
  std::erase_if(samples, [&](const HeapSample& sample) { return sample.time > result.end; });
  std::ranges::stable_sort(samples, {}, &HeapSample::time);
  const Nanos stretch = (result.end - result.start) / kStretches + 1;
  Json series = {{"ms", {0}}, {"bytes", {0}}};
  for (auto first = samples.begin(); first != samples.end();) {
    const auto end = std::ranges::lower_bound(first, samples.end(), first->time + stretch, {},
                                              &HeapSample::time);
    const auto [low, high] = std::ranges::minmax_element(first, end, {}, &HeapSample::used_bytes);
    for (const auto sample : {std::min(low, high), std::max(low, high)}) {
      series["ms"].push_back(std::round(Milliseconds(sample->time - result.start) * 100) / 100);
      series["bytes"].push_back(sample->used_bytes);
      if (low == high) break;
    }
    first = end;
  }
  return series;
}

}  // namespace

Json NoMeasurements(const std::string& outcome, const std::string& message) {
  Json record = {{"outcome", outcome}, {"message", message}};
  for (const char* field :
       {"checksum", "wall_ms", "cpu_ms", "peak_rss_bytes", "allocated_bytes", "allocated_objects",
        "collections", "pause_ms", "stall_ms", "gc_cpu_ms", "safepoint_ms", "latency_ms"}) {
    record[field] = nullptr;
  }
  record["facts"] = Json::object();
  return record;
}

Json JsonOf(const Finding& finding) {
  return {{"id", IdOf(finding.fault)},
          {"type", finding.type},
          {"place", finding.place},
          {"detail", finding.detail},
          {"operations", finding.operations},
          {"path", finding.path},
          {"remedy", RemedyFor(finding.fault)}};
}

Json MeasurementsOf(const RunResult& result, bool logged) {
  Json record = NoMeasurements(NameOf(result.outcome), result.message);
  if (result.finding) record["findings"] = Json::array({JsonOf(*result.finding)});
  if (result.start == 0) return record;
  const EventLog& events = result.events;
  uint64_t bytes = 0;
  uint64_t objects = 0;
  for (const ThreadLog& thread : events.threads) {
    bytes += thread.allocated_bytes;
    objects += thread.allocated_objects;
  }
  if (result.outcome == Outcome::kOk || result.checksum_checked) {
    record["checksum"] = std::to_string(result.checksum);
  }
  record["checksum_checked"] = result.checksum_checked;
  record["wall_ms"] = Milliseconds(result.end - result.start);
  record["cpu_ms"] = Milliseconds(result.cpu);
  record["peak_rss_bytes"] = result.peak_rss_bytes;
  record["allocated_bytes"] = bytes;
  record["allocated_objects"] = objects;
  record["collections"] = events.collections;
  for (const auto& [name, value] : result.facts) {
    // Counts stay integers for those who read them.
    constexpr double kExact = 0x1p53;
    const bool whole = value == std::floor(value) && std::abs(value) < kExact;
    record["facts"][name] = whole ? Json(static_cast<int64_t>(value)) : Json(value);
  }
  record["counters"] = events.counters;
  record["log_overflowed"] = events.overflowed;
  AddLatency(result, record);
  if (!logged) return record;
  record["gc_cpu_ms"] = Milliseconds(std::min(events.collector_cpu, result.cpu));
  record["occupancy"] = Occupancy(result);
  if (events.overflowed) return record;
  AddPauses(result, record);
  AddStalls(result, record);
  return record;
}

}  // namespace gclab
