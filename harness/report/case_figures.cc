#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/str_cat.h"
#include "harness/metrics/quantiles.h"
#include "harness/report/figures.h"
#include "heap/bytes.h"

namespace gclab {
namespace {

class CasePlotter {
 public:
  CasePlotter(const Dataset& data, const Case& group, const Styles& styles)
      : data_(data), group_(group), styles_(styles) {
    for (const Cell& cell : group.cells) {
      if (cell.heap_bytes == RepresentativeHeap(group) && cell.complete()) cells_.push_back(&cell);
    }
    if (!cells_.empty()) heap_ = " Heap: " + cells_.front()->HeapLabel() + ".";
  }

  Plot OverheadAgainstHeap(Overhead::Clock clock) const {
    const Overhead overhead(group_, clock);
    if (overhead.baseline() == nullptr) return {};
    const std::string what = clock == Overhead::kWall ? "wall" : "CPU";
    const double live = NumberOf(group_.any_run(), "calibration.peak_live_bytes");
    Plot plot = Named(
        what + " overhead",
        absl::StrCat("Lower-bound overhead in ", what, " time, with 95% bands. The baseline is ",
                     overhead.baseline()->series, " in ", overhead.baseline()->HeapLabel(),
                     ", less its ", clock == Overhead::kWall ? "pauses." : "collector work.",
                     " A missing point failed."));
    plot.x.label = live > 0 ? "Heap size (x peak live bytes)" : "Heap size (MiB)";
    plot.y.label = "Overhead in " + what + " time (x)";
    for (const std::string& name : data_.series) {
      Plot::Series& series = plot.series.emplace_back(styles_.NewSeries(name));
      for (const Cell& cell : group_.cells) {
        if (cell.series != name || cell.heap_bytes == 0) continue;
        series.points.push_back(
            {static_cast<double>(cell.heap_bytes) / (live > 0 ? live : kMiB), overhead.Of(cell)});
      }
    }
    return plot;
  }

  Plot TimeSplit() const {
    const Metric stalls = [](const Json& run) {
      return NumberOf(run, "stall_ms.total") / NumberOf(run, "threads");
    };
    const Metric mutator = [&](const Json& run) {
      return NumberOf(run, "wall_ms") - NumberOf(run, "pause_ms.total") - stalls(run);
    };
    return Stacked(
        "time",
        "Mutator and collector time. Stalls are the mean over threads; those too short to time "
        "count as mutator time.",
        "Wall time (ms)",
        {{"mutator", mutator}, {"stalls", stalls}, {"pauses", FieldMetric("pause_ms.total")}});
  }

  Plot Phases() const {
    std::set<std::string> names;
    for (const Cell* cell : cells_) {
      for (const Json* run : cell->ok) {
        for (const auto& phase : FieldOf(*run, "phases_ms").items()) {
          if (NumberOf(*run, "pause_ms.total") < 200 * phase.value().get<double>())
            names.insert(phase.key());
        }
      }
    }
    std::vector<std::pair<std::string, Metric>> parts;
    parts.reserve(names.size());
    for (const std::string& name : names) {
      parts.emplace_back(name, [name](const Json& run) {
        const Json& phases = FieldOf(run, "phases_ms");
        return phases.contains(name) ? phases[name].get<double>() : 0;
      });
    }
    return Stacked("phases", "Where the time in pauses goes.", "Time in pauses (ms)", parts);
  }

  Plot Percentiles(const std::string& curve, const std::string& caption) const {
    Plot plot =
        Named(curve, caption + " The median over runs, as far as ten samples lie beyond." + heap_);
    plot.x = {"Percentile",
              true,
              {{2, "50"}, {10, "90"}, {100, "99"}, {1e3, "99.9"}, {1e4, "99.99"}, {1e5, "99.999"}}};
    plot.y = {"Latency (ms)", true};
    AddCurves(plot, "curves." + curve, "q", "ms", [](double quantile, const Json& stored) {
      return WellSampled(quantile, stored.at("count")) ? 1 / (1 - quantile) : kUnknown;
    });
    return plot;
  }

  Plot Utilisation() const {
    Plot plot = Named(
        "mmu",
        "Minimum mutator utilisation of the worst thread, with stalls. The median over runs." +
            heap_);
    plot.x = {"Window (ms)", true};
    plot.y.label = "Minimum mutator utilisation";
    AddCurves(plot, "mmu", "window_ms", "mmu",
              [](double window, const Json& /*stored*/) { return window; });
    return plot;
  }

  Plot Pauses() const {
    Plot plot = Named(
        "pauses",
        "Pauses, stalls and times to safepoint, as means over runs with 95% intervals." + heap_);
    const std::vector<std::pair<const char*, const char*>> columns = {
        {"pause_ms.p50", "median pause"},
        {"pause_ms.max", "max pause"},
        {"stall_ms.max", "max stall"},
        {"safepoint_ms.max", "to safepoint"}};
    plot.kind = Plot::kScatter;
    plot.y = {"Time (ms)", true};
    for (size_t column = 0; column < columns.size(); ++column) {
      plot.x.ticks.emplace_back(static_cast<double>(column) + 0.5, columns[column].second);
    }
    for (size_t index = 0; index < cells_.size(); ++index) {
      Plot::Series& series = plot.series.emplace_back(styles_.NewSeries(cells_[index]->series));
      const double offset =
          0.6 * ((static_cast<double>(index) + 0.5) / static_cast<double>(cells_.size()) - 0.5);
      for (size_t column = 0; column < columns.size(); ++column) {
        series.points.push_back({plot.x.ticks[column].first + offset,
                                 MeanInterval(cells_[index]->Values(columns[column].first))});
      }
    }
    return plot;
  }

  Plot Occupancy() const {
    Plot plot = Named(
        "occupancy",
        "Heap in use over the first run, in whole blocks, as sampled at collections." + heap_);
    plot.x.label = "Time (ms)";
    plot.y.label = "Heap in use (MiB)";
    plot.markers = false;
    for (const Cell* cell : cells_) {
      const Json& times = FieldOf(*cell->ok.front(), "occupancy.ms");
      const Json& bytes = FieldOf(*cell->ok.front(), "occupancy.bytes");
      if (times.size() < 2) continue;
      Plot::Series& series = plot.series.emplace_back(styles_.NewSeries(cell->series));
      for (size_t index = 0; index < times.size(); ++index)
        series.points.push_back({times[index], {bytes.at(index).get<double>() / kMiB}});
    }
    return plot;
  }

  Plot ThroughputAgainstTail() const {
    Plot plot = Named(
        "tradeoff",
        "Throughput against tail latency, with a point for each heap size. Lower right is better.");
    plot.kind = Plot::kScatter;
    plot.x.label = "Thousand requests a second";
    plot.y = {"Tail latency (ms)", true};
    for (const std::string& name : data_.series) {
      Plot::Series& series = plot.series.emplace_back(styles_.NewSeries(name));
      for (const Cell& cell : group_.cells) {
        if (cell.series != name || !cell.complete()) continue;
        series.points.push_back(
            {Mean(cell.Values("latency_ms.count")) / Mean(cell.Values("wall_ms")),
             {Mean(cell.Values(TailLatency().metric))}});
      }
    }
    return plot;
  }

 private:
  Plot Named(const std::string& name, std::string caption) const {
    return {group_.label + " " + name, std::move(caption)};
  }

  Plot Stacked(const std::string& name, const std::string& caption, const char* unit,
               const std::vector<std::pair<std::string, Metric>>& parts) const {
    Plot plot = Named(name, caption + heap_);
    plot.kind = Plot::kStackedBars;
    plot.y.label = unit;
    for (const auto& part : parts) plot.series.push_back({part.first, plot.series.size()});
    for (const Cell* cell : cells_) {
      const auto row = static_cast<double>(plot.x.ticks.size());
      plot.x.ticks.emplace_back(row, cell->series);
      double reached = 0;
      for (size_t part = 0; part < parts.size(); ++part) {
        const double length = Mean(cell->Values(parts[part].second));
        if (!(length > 0)) continue;
        plot.series[part].points.push_back({row, {length, reached, reached + length}});
        reached += length;
      }
    }
    return plot;
  }

  // For each collector, the median over runs at each x that every run has.
  void AddCurves(Plot& plot, const std::string& path, const char* xs, const char* ys,
                 double (*place)(double, const Json&)) const {
    for (const Cell* cell : cells_) {
      std::map<double, std::vector<double>> values;
      for (const Json* run : cell->ok) {
        const Json& stored = FieldOf(*run, path);
        for (size_t index = 0; index < FieldOf(stored, xs).size(); ++index) {
          const double x = place(stored[xs][index], stored);
          if (std::isfinite(x)) values[x].push_back(stored.at(ys).at(index));
        }
      }
      Plot::Series& series = plot.series.emplace_back(styles_.NewSeries(cell->series));
      for (const auto& [x, sample] : values) {
        if (sample.size() == cell->ok.size()) series.points.push_back({x, {Median(sample)}});
      }
    }
  }

  const Dataset& data_;
  const Case& group_;
  const Styles& styles_;
  std::vector<const Cell*> cells_;
  std::string heap_;
};

}  // namespace

size_t RepresentativeHeap(const Case& group) {
  std::map<ptrdiff_t, std::vector<size_t>> by_completed;
  for (const size_t heap : group.heaps) {
    const auto completed = [&](const Cell& cell) {
      return cell.heap_bytes == heap && cell.complete();
    };
    by_completed[std::ranges::count_if(group.cells, completed)].push_back(heap);
  }
  const std::vector<size_t>& best = by_completed.rbegin()->second;
  return best[best.size() / 2];
}

std::vector<Plot> CasePlots(const Dataset& data, const Case& group, const Styles& styles) {
  const CasePlotter plotter(data, group, styles);
  const bool open = group.open_loop();
  return {plotter.OverheadAgainstHeap(Overhead::kWall),
          plotter.OverheadAgainstHeap(Overhead::kCpu),
          plotter.Percentiles("latency", open ? "Request latency, from each planned start."
                                              : "Simple request latency."),
          plotter.Percentiles("metered_100ms", "Metered request latency, smoothed over 100 ms."),
          plotter.Pauses(),
          plotter.Utilisation(),
          open ? Plot() : plotter.TimeSplit(),
          plotter.Phases(),
          plotter.Occupancy(),
          open ? Plot() : plotter.ThroughputAgainstTail()};
}

}  // namespace gclab
