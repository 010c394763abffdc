#include "harness/report/conclusions.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace gclab {
namespace {

template <class Items>
std::string Listed(const Items& items, const char* separator = "; ", size_t most = 6) {
  const std::vector<std::string> all(items.begin(), items.end());
  if (all.size() <= most) return absl::StrJoin(all, separator);
  return absl::StrCat(
      absl::StrJoin(all.begin(), all.begin() + static_cast<ptrdiff_t>(most), separator), separator,
      "and ", all.size() - most, " more");
}

std::string Verdict(const Dataset& data, const Criterion& criterion, const std::string& baseline) {
  const std::vector<std::string> order = Rank(data, criterion);
  if (order.empty()) return "no collector completed a cell that measures it.";
  if (order.size() == 1)
    return "only " + order[0] + " completed a cell that measures it, so there is no ranking.";
  const Comparison margin = Compare(data, order[1], order[0], criterion);
  if (margin.cells == 0)
    return order[0] + " and " + order[1] +
           " completed no cell in common, so they cannot be compared.";
  std::string text;
  if (!margin.ratio.has_interval()) {
    text = absl::StrCat(order[0], " leads, but one run of a cell cannot tell how surely.");
  } else if (margin.ratio.low > 1) {
    text = absl::StrCat(order[0], " wins, with 95% confidence.");
  } else {
    text = absl::StrCat("no detectable difference between ", order[0], " and ", order[1],
                        ", which lead.");
  }
  absl::StrAppend(&text, " The ", criterion.name, " of ", order[1], " is ",
                  WithInterval(margin.ratio, "x"), " that of ", order[0], ", over ",
                  Counted(margin.cells, "cell"), " of ", Listed(margin.variants, "; ", 20), ".");
  if (baseline == order[0] || baseline == order[1]) return text;
  const Comparison against = Compare(data, baseline, order[0], criterion);
  if (against.cells == 0) return text;
  absl::StrAppend(&text, " That of ", baseline, " is ", WithInterval(against.ratio, "x"));
  return text + (against.variants == margin.variants
                     ? "."
                     : ", over " + Listed(against.variants, "; ", 20) + ".");
}

std::string MemoryVerdict(const Dataset& data, const Json& min_heaps) {
  struct Need {
    size_t missed = 0;
    double logarithm = 0;
    size_t cases = 0;
  };
  std::map<std::string, Need> needs;
  bool bisected = true;
  for (const Case& group : data.cases) {
    const double live = NumberOf(group.any_run(), "calibration.peak_live_bytes");
    for (const std::string& series : live > 0 ? data.ranked : std::vector<std::string>()) {
      const auto smallest = SmallestHeapOf(group, series, min_heaps);
      Need& need = needs[series];
      ++(smallest ? need.cases : need.missed);
      if (!smallest) continue;
      need.logarithm += std::log(static_cast<double>(smallest->bytes) / live);
      bisected &= smallest->bisected;
    }
  }
  std::erase_if(needs, [](const auto& entry) { return entry.second.missed != 0; });
  if (needs.empty())
    return "no collector completed every workload in a fixed heap of known live bytes, so there is "
           "no ranking.";
  // Within the 1% that bisection resolves, they tie.
  std::map<long, std::vector<std::string>> by_percent;
  for (const auto& [series, need] : needs) {
    by_percent[std::lround(100 * std::exp(need.logarithm / static_cast<double>(need.cases)))]
        .push_back(series);
  }
  const auto describe = [](const auto& entry) {
    return absl::StrCat(Figures(static_cast<double>(entry.first) / 100), "x the peak live bytes");
  };
  const auto& best = *by_percent.begin();
  if (!bisected && best.second.size() > 1 && best.second.size() == data.ranked.size()) {
    return absl::StrCat("every collector finished in a heap of ", describe(best),
                        ", so none wins; `compare --minheap` finds what each needs.");
  }
  std::string text = absl::StrCat(
      Listed(best.second, ", ", 10), best.second.size() == 1 ? " needs" : " tie, and need",
      " the least: a heap of ", describe(best), ", as a geometric mean.");
  if (by_percent.size() > 1) {
    const auto& next = *std::next(by_percent.begin());
    absl::StrAppend(&text, " Next, at ", describe(next), ": ", Listed(next.second, ", ", 10), ".");
  }
  return text + (bisected
                     ? " Each heap is bisected to 1%."
                     : " That is only the smallest heap swept; `compare --minheap` bisects it.");
}

Bullets WarningsFor(const Dataset& data, const std::string& baseline) {
  Bullets warnings;
  const auto flag = [&](const std::string& what, auto applies) {
    std::vector<std::string> cells;
    for (const Case& group : data.cases) {
      for (const Cell& cell : group.cells) {
        if (std::ranges::any_of(cell.runs, [&](const Json* run) { return applies(*run); })) {
          cells.push_back(group.label + ", " + cell.HeapLabel() + ", " + cell.series);
        }
      }
    }
    if (!cells.empty())
      warnings.push_back(absl::StrCat("In ", Counted(cells.size(), "cell"), " ", what, " (",
                                      Listed(cells, "; ", 3), ")."));
  };
  using Run = const Json&;
  flag("a run crashed, hung or was wrong, and is in no statistic", [](Run run) {
    return run["outcome"] != "ok" && run["outcome"] != "oom" && run["outcome"] != "unsupported";
  });
  // Counting frees without collecting, and a floor is meant not to.
  flag("a run never collected, so the heap is too large to test the collector", [](Run run) {
    return run["outcome"] == "ok" && FieldOf(run, "collections") == 0 &&
           FieldOf(run, "ranked") != false && TextOf(run, "roots") != "counted";
  });
  flag("the machine was busy with other work",
       [](Run run) { return FieldOf(run, "busy") == true; });
  flag("there were more threads than cores",
       [](Run run) { return NumberOf(run, "threads") > NumberOf(run, "machine.cores"); });
  flag("the event log overflowed, so pause and stall figures are withheld",
       [](Run run) { return FieldOf(run, "log_overflowed") == true; });
  flag("the load was more than could be served",
       [](Run run) { return FieldOf(run, "open_loop.saturated") == true; });

  const Estimate control = Control(data, baseline).ratio;
  if (control.known()) {
    warnings.push_back(absl::StrCat(
        "Control: ", baseline, " against itself, odd runs over even, gives ",
        WithInterval(control, "x"),
        control.Excludes(1) ? ". That should include 1, so distrust differences of this size."
                            : ". A difference no larger is noise."));
  }
  std::set<std::string> caveats;
  for (const Case& group : data.cases) {
    const std::string caveat = TextOf(group.any_run(), "caveat");
    if (!caveat.empty()) caveats.insert(TextOf(group.any_run(), "workload") + ": " + caveat);
  }
  warnings.insert(warnings.end(), caveats.begin(), caveats.end());
  return warnings;
}

}  // namespace

Conclusions::Conclusions(const Dataset& data, const Json& min_heaps) : baseline(BaselineOf(data)) {
  std::vector<std::string> order = Rank(data, WallTime());
  for (const std::vector<std::string>& rest : {Rank(data, TailLatency()), data.ranked}) {
    for (const std::string& series : rest) {
      if (std::ranges::count(order, series) == 0) order.push_back(series);
    }
  }
  for (const std::string& series : order) {
    const auto against = [&](const Criterion& criterion) {
      return Compare(data, baseline, series, criterion);
    };
    standings.push_back({series,
                         against(WallTime()),
                         against(CpuTime()),
                         against(TailLatency()),
                         against(LongestPause()),
                         {}});
    for (const Case& group : data.cases) {
      for (const Cell& cell : group.cells) {
        if (cell.series != series || cell.complete()) continue;
        standings.back().failures.push_back(group.label + ", " + cell.HeapLabel() + ": " +
                                            cell.Outcomes());
      }
    }
  }
  const bool requests = !Rank(data, TailLatency()).empty();
  findings = {"Throughput: " + Verdict(data, WallTime(), baseline),
              "Latency: " + Verdict(data, requests ? TailLatency() : LongestPause(), baseline)};
  if (requests) findings.push_back("Worst case: " + Verdict(data, LongestRequest(), baseline));
  findings.push_back("Memory: " + MemoryVerdict(data, min_heaps));
  for (const Standing& standing : standings) {
    if (standing.failures.empty()) continue;
    findings.push_back(
        absl::StrCat(standing.series, " failed ", Counted(standing.failures.size(), "cell"),
                     ", which its ratios leave out: ", Listed(standing.failures), "."));
  }
  warnings = WarningsFor(data, baseline);
}

Table Conclusions::RankedTable() const {
  Table table = {"ranking",
                 "How many times better than " + baseline +
                     ", as geometric means over the cells that both completed, with 95% intervals.",
                 {"#", "Collector", "Speed", "CPU time", "Tail latency", "Longest pause or stall",
                  "Cells", "Failed"}};
  for (const Standing& one : standings) {
    table.rows.push_back(
        {absl::StrCat(table.rows.size() + 1), one.series, WithInterval(one.speed.ratio, "x"),
         WithInterval({one.cpu.ratio.value}, "x"), WithInterval({one.tail.ratio.value}, "x"),
         WithInterval({one.pause.ratio.value}, "x"),
         absl::StrCat(std::max(one.speed.cells, one.tail.cells)),
         absl::StrCat(one.failures.size())});
  }
  return table;
}

Json Conclusions::ToJson() const {
  const auto ratio = [](const Comparison& one) {
    return Json{{"value", one.ratio.value},
                {"low", one.ratio.low},
                {"high", one.ratio.high},
                {"workloads", one.variants}};
  };
  Json summary = {{"baseline", baseline},
                  {"ranking", Json::array()},
                  {"conclusions", findings},
                  {"warnings", warnings}};
  for (const Standing& one : standings) {
    summary["ranking"].push_back({{"collector", one.series},
                                  {"speed", ratio(one.speed)},
                                  {"cpu_time", ratio(one.cpu)},
                                  {"tail_latency", ratio(one.tail)},
                                  {"longest_pause", ratio(one.pause)},
                                  {"failures", one.failures}});
  }
  return summary;
}

}  // namespace gclab
