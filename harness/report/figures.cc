#include "harness/report/figures.h"

#include <algorithm>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "harness/running/run_order.h"
#include "heap/collector_info.h"

namespace gclab {
namespace {

Plot RatioBars(const Conclusions& conclusions, const Styles& styles, Comparison Standing::* which,
               Plot plot) {
  plot.kind = Plot::kBars;
  for (const Standing& standing : conclusions.standings) {
    if (!(standing.*which).ratio.known()) continue;
    const auto row = static_cast<double>(plot.x.ticks.size());
    plot.x.ticks.emplace_back(row, standing.series);
    plot.series.emplace_back(styles.NewSeries(standing.series))
        .points.push_back({row, (standing.*which).ratio});
  }
  return plot;
}

// The cells that differ in one setting only, by line and then by that setting's value.
struct Family {
  std::map<std::string, std::map<std::string, const Cell*>> lines;
  std::map<std::string, std::string> style_of_line;
  std::set<std::string> values;
  bool open_loop = false;
};

// "cache entries=5000 layout=pmc" without one of its settings.
std::string Without(const std::string& label, const std::string& key) {
  std::string rest = label;
  const size_t found = rest.find(key + "=");
  if (found == std::string::npos || found == 0) return rest;
  const size_t end = std::min(rest.find(rest[found - 1] == ' ' ? ' ' : ',', found), rest.size());
  if (end < rest.size()) return rest.erase(found, end + 1 - found);
  return rest.erase(found - 1);
}

Plot FamilyPlot(const std::string& title, const std::string& key, const Family& family,
                const Styles& styles) {
  const auto number = [](const std::string& text) {
    double value = 0;
    return absl::SimpleAtod(text, &value) ? value : kUnknown;
  };
  std::vector<std::string> values(family.values.begin(), family.values.end());
  const bool numeric =
      std::ranges::all_of(values, [&](const std::string& text) { return number(text) >= 0; });
  if (numeric) std::ranges::sort(values, {}, number);
  const bool proportional = numeric && number(values.front()) > 0;
  const bool threads = key == "threads";

  Plot plot = {absl::StrCat(title, " against ", key),
               absl::StrCat(title, ": ", family.open_loop ? "tail latency" : "throughput",
                            " against ", key, ", with 95% bands.")};
  plot.x = {key, proportional};
  plot.y = family.open_loop ? Plot::Axis{"Tail latency (ms)", true}
                            : Plot::Axis{threads ? "Million objects a second" : "Runs a second"};
  for (const std::string& value : values) {
    const bool bytes =
        numeric && number(value) >= kKiB && static_cast<size_t>(number(value)) % kKiB == 0;
    plot.x.ticks.emplace_back(
        proportional ? number(value) : static_cast<double>(plot.x.ticks.size() + 1),
        bytes ? SpellBytes(static_cast<size_t>(number(value))) : value);
  }
  // More threads do more work, so that is counted; a parameter may change what an object is.
  const Metric throughput = [threads](const Json& run) {
    return (threads ? NumberOf(run, "allocated_objects") / 1e3 : 1e3) / NumberOf(run, "wall_ms");
  };
  for (const auto& [line, cells] : family.lines) {
    Plot::Series& series =
        plot.series.emplace_back(styles.NewSeries(family.style_of_line.at(line)));
    series.label = line;
    for (size_t index = 0; index < values.size(); ++index) {
      const auto cell = cells.find(values[index]);
      if (cell == cells.end() || !cell->second->complete()) continue;
      series.points.push_back(
          {plot.x.ticks[index].first, MeanInterval(cell->second->Values(
                                          family.open_loop ? TailLatency().metric : throughput))});
    }
  }
  return plot;
}

}  // namespace

Styles::Styles(const Dataset& data) {
  for (const std::string& name : Collectors().Names()) styles_.emplace(name, styles_.size());
  for (const std::string& series : data.series) styles_.emplace(series, styles_.size());
}

std::vector<Plot> HeadlinePlots(const Conclusions& conclusions, const Styles& styles) {
  const std::string& baseline = conclusions.baseline;
  const std::string method = " Geometric means, with 95% intervals. Longer is better.";
  return {RatioBars(conclusions, styles, &Standing::speed,
                    {.name = "throughput",
                     .caption = "Throughput in equal heap bytes." + method,
                     .y = {"Speed (x " + baseline + ")"}}),
          RatioBars(conclusions, styles, &Standing::pause,
                    {.name = "pauses",
                     .caption = "How many times shorter the longest pause or stall is." + method,
                     .y = {"Longest pause or stall (x shorter than " + baseline + ")", true}})};
}

std::vector<Plot> SweepPlots(const Dataset& data, const Styles& styles) {
  // By all that is held fixed, and then the setting that varies.
  std::map<std::pair<std::string, std::string>, Family> families;
  // Of each workload's heaps, one label stands for all its cases, so that a line changes one thing.
  std::map<std::string, std::string> heap_of_workload;
  for (const Case& group : data.cases) {
    const auto typical =
        std::ranges::find(group.cells, RepresentativeHeap(group), &Cell::heap_bytes);
    const std::string& heap =
        heap_of_workload.emplace(TextOf(group.any_run(), "workload"), typical->HeapLabel())
            .first->second;
    for (const Cell& cell : group.cells) {
      if (cell.HeapLabel() != heap) continue;
      const Json& run = *cell.runs.front();
      const auto add = [&](const std::string& fixed, const std::string& key,
                           const std::string& value, const std::string& line) {
        Family& family = families[{absl::StrCat(fixed, ", heap ", heap), key}];
        family.lines[line][value] = &cell;
        family.style_of_line.emplace(line, cell.series);
        family.values.insert(value);
        family.open_loop |= group.open_loop();
      };
      add(group.variant, "threads", absl::StrCat(group.threads), cell.series);
      for (const auto& item : FieldOf(run, "parameters").items()) {
        add(CaseLabel(Without(group.variant, item.key()), group.threads), item.key(), item.value(),
            cell.series);
      }
      for (const auto& item : FieldOf(run, "collector_options").items()) {
        add(group.label, item.key(), item.value(), Without(cell.series, item.key()));
      }
    }
  }
  std::vector<Plot> plots;
  for (auto& [key, family] : families) {
    std::erase_if(family.lines, [](const auto& line) { return line.second.size() < 2; });
    if (!family.lines.empty()) plots.push_back(FamilyPlot(key.first, key.second, family, styles));
  }
  return plots;
}

}  // namespace gclab
