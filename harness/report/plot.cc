#include "harness/report/plot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <future>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "harness/files.h"
#include "harness/running/process.h"

namespace gclab {
namespace {

// After Okabe and Ito, for readers with any colour vision. Markers and dashes serve in greyscale.
constexpr std::array kColours = {"#000000", "#CC79A7", "#009E73", "#56B4E9", "#D55E00",
                                 "#0072B2", "#999999", "#E69F00", "#7B3294"};
constexpr std::array kMarkers = {2, 8, 5, 12, 7, 9, 1, 6, 13, 4, 11};
constexpr std::array kDashes = {"solid", "(6,3)", "solid", "(2,2)", "solid", "(8,3,2,3)", "(1,3)"};
// From dark to light, so that the parts of a bar differ in greyscale too.
constexpr std::array kPartColours = {"#253494", "#41b6c4", "#fdd49e", "#d7301f",
                                     "#c7e9b4", "#666666", "#f1b6da", "#eeeeee"};

// In single quotes gnuplot expands nothing, and the terminals are told to read no markup.
std::string Quoted(const std::string& text) {
  constexpr size_t kLongest = 72;
  const std::string line =
      OneLine(text.size() > kLongest ? text.substr(0, kLongest) + "..." : text);
  return "'" + absl::StrReplaceAll(line, {{"'", "''"}}) + "'";
}

bool Horizontal(const Plot& plot) {
  return plot.kind == Plot::kBars || plot.kind == Plot::kStackedBars;
}

void DropUnplottable(Plot& plot) {
  for (Plot::Series& series : plot.series) {
    std::erase_if(series.points, [&](const Plot::Point& point) {
      return !std::isfinite(point.x) || !std::isfinite(point.y.value) ||
             (plot.x.logarithmic && point.x <= 0) || (plot.y.logarithmic && point.y.value <= 0);
    });
  }
  std::erase_if(plot.series, [](const Plot::Series& series) { return series.points.empty(); });
}

// The numbers come first, so that no label can shift the columns that gnuplot reads.
std::string CsvOf(const Plot& plot) {
  const auto number = [](double value) {
    return std::isfinite(value) ? absl::StrFormat("%.7g", value) : "";
  };
  std::string csv = CsvLine({"x", "value", "low", "high", "series", "x_label"});
  for (const Plot::Series& series : plot.series) {
    for (const auto& [x, y] : series.points) {
      const auto tick = std::ranges::find(plot.x.ticks, x, &std::pair<double, std::string>::first);
      csv += CsvLine({number(x), number(y.value), number(y.low), number(y.high), series.label,
                      tick == plot.x.ticks.end() ? "" : tick->second});
    }
  }
  return csv;
}

std::string AxisCommands(char name, const Plot::Axis& axis) {
  std::string commands = absl::StrFormat("set %clabel %s\n", name, Quoted(axis.label));
  if (axis.logarithmic) absl::StrAppendFormat(&commands, "set logscale %c\n", name);
  if (axis.ticks.empty()) return commands;
  // A tick's label is a format.
  return absl::StrFormat("%sset %ctics (%s)\n", commands, name,
                         absl::StrJoin(axis.ticks, ", ", [](std::string* text, const auto& tick) {
                           absl::StrAppendFormat(
                               text, "%s %.7g",
                               absl::StrReplaceAll(Quoted(tick.second), {{"%", "%%"}}), tick.first);
                         }));
}

// A little wider than the values, and never empty. Intervals count only so far, or one noisy point
// would flatten the rest.
std::pair<double, double> RangeOf(const Plot& plot, bool of_values) {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (const Plot::Series& series : plot.series) {
    for (const auto& [x, y] : series.points) {
      const double reach =
          plot.kind == Plot::kStackedBars ? y.high : std::fmin(y.high, 1.25 * y.value);
      least = std::min(least, of_values ? y.value : x);
      most = std::max(most, !of_values ? x : y.has_interval() ? std::max(reach, y.value) : y.value);
    }
  }
  if (!(of_values ? plot.y : plot.x).logarithmic) {
    const double margin = (most > least ? most - least : std::max(std::abs(most), 1.0)) / 25;
    const bool from_zero = least == 0 || (of_values && (Horizontal(plot) || least < most / 3)) ||
                           plot.kind == Plot::kScatter;
    return {from_zero ? 0 : least - margin, most + margin};
  }
  if (!(of_values ? plot.y : plot.x).ticks.empty()) return {least / 1.15, most * 1.15};
  return {std::pow(10, std::floor(std::log10(least * 0.9))),
          std::pow(10, std::ceil(std::log10(most * 1.01)))};
}

std::vector<std::string> Layers(const Plot& plot, const Plot::Series& series,
                                const std::string& data, double floor) {
  const std::string colour =
      absl::StrCat(" lc rgb '", kColours[series.style % kColours.size()], "'");
  const std::string marker = absl::StrCat(" pt ", kMarkers[series.style % kMarkers.size()]);
  const std::string title = " title " + Quoted(series.label);
  const bool intervals =
      std::ranges::all_of(series.points, [](const auto& point) { return point.y.has_interval(); });
  const std::string low = absl::StrFormat("($3 > %.7g ? $3 : %.7g)", floor, floor);
  std::vector<std::string> layers;
  if (plot.kind == Plot::kStackedBars) {
    layers.push_back(absl::StrCat(data,
                                  " using 3:1:3:4:($1-0.35):($1+0.35) with boxxyerror fs solid 1 "
                                  "border lc rgb '#333333' fc rgb '",
                                  kPartColours[series.style % kPartColours.size()], "'", title));
  } else if (plot.kind == Plot::kBars) {
    layers.push_back(absl::StrFormat(
        "%s using 2:1:(%.7g):2:($1-0.35):($1+0.35) with boxxyerror fs solid 0.55%s notitle", data,
        plot.y.logarithmic ? 1 : 0.0, colour));
    if (intervals)
      layers.push_back(absl::StrCat(data, " using 2:1:", low,
                                    ":4 with xerrorbars pt 0 lc rgb '#000000' notitle"));
  } else if (plot.kind == Plot::kScatter || series.points.size() == 1) {
    if (intervals)
      layers.push_back(
          absl::StrCat(data, " using 1:2:", low, ":4 with yerrorbars pt 0", colour, " notitle"));
    // Last, since an error bar blanks out what is under its middle.
    layers.push_back(absl::StrCat(data, " using 1:2 with points ps 1.1", marker, colour, title));
  } else {
    if (intervals)
      layers.push_back(absl::StrCat(data, " using 1:", low,
                                    ":4 with filledcurves fs transparent solid 0.12 noborder",
                                    colour, " notitle"));
    layers.push_back(absl::StrCat(data, " using 1:2 with ",
                                  plot.markers ? "linespoints ps 0.7" + marker : "lines",
                                  plot.markers ? " lw 1.5 dt " : " lw 0.8 dt ",
                                  kDashes[series.style % kDashes.size()], colour, title));
  }
  return layers;
}

std::string ScriptOf(const Plot& plot) {
  const bool across = Horizontal(plot);
  const auto [least, most] = RangeOf(plot, /*of_values=*/true);
  const auto [first, last] = RangeOf(plot, /*of_values=*/false);
  const size_t rows = across ? plot.x.ticks.size() : 0;
  const int height = static_cast<int>(across ? 110 + 26 * rows
                                             : std::max<size_t>(340, 90 + 19 * plot.series.size()));
  std::string script = absl::StrFormat(
      "# Run in this folder: gnuplot %s.gp\nreset\nset encoding utf8\nset datafile separator ','\n"
      "set pointintervalbox 0\nset border 3\nset tics nomirror out scale 0.6,0.3\nset format "
      "'%%g'\nset grid %s lt 1 lc "
      "rgb '#e0e0e0'\n"
      "set key outside right top Left reverse samplen 2.5 spacing 1.1\n",
      plot.name, across ? "xtics" : "ytics");
  script += AxisCommands(across ? 'y' : 'x', plot.x) + AxisCommands(across ? 'x' : 'y', plot.y);
  absl::StrAppendFormat(&script, "set %crange [%.7g:%.7g]\nset %crange [%.7g:%.7g]\n",
                        across ? 'x' : 'y', least, most, across ? 'y' : 'x',
                        across ? static_cast<double>(rows) - 0.4 : first, across ? -0.6 : last);
  std::vector<std::string> layers;
  size_t row = 0;
  for (const Plot::Series& series : plot.series) {
    const std::string data = absl::StrFormat("'%s.csv' skip 1 every ::%d::%d", plot.name, row,
                                             row + series.points.size() - 1);
    row += series.points.size();
    for (std::string& layer : Layers(plot, series, data, least)) layers.push_back(std::move(layer));
  }
  return script + absl::StrFormat(
                      "set terminal svg size 640,%d font 'Helvetica,13' noenhanced background rgb "
                      "'#ffffff'\n"
                      "set output '%s.svg'\nplot %s\n"
                      "set terminal pdfcairo size 5.5in,%.2fin font 'Helvetica,11' noenhanced\n"
                      "set output '%s.pdf'\nreplot\nunset output\n",
                      height, plot.name, absl::StrJoin(layers, ", \\\n  "), 5.5 * height / 640,
                      plot.name);
}

}  // namespace

std::string UniqueSlug(const std::string& text, std::set<std::string>& taken) {
  constexpr size_t kLongest = 100;
  std::string slug;
  for (const unsigned char letter : text) {
    if (absl::ascii_isalnum(letter)) {
      slug += absl::ascii_tolower(letter);
    } else if (!slug.empty() && slug.back() != '-') {
      slug += '-';
    }
  }
  slug.resize(std::min(slug.find_last_not_of('-') + 1, kLongest));
  const std::string stem = slug;
  for (int copy = 2; !taken.insert(slug).second; ++copy) slug = absl::StrCat(stem, "-", copy);
  return slug;
}

PlotFolder::PlotFolder(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::filesystem::create_directories(folder_);
}

void PlotFolder::Add(Plot plot, Gallery& gallery) {
  DropUnplottable(plot);
  if (plot.series.empty()) return;
  plot.name = UniqueSlug(plot.name, names_);
  WriteFile(folder_ / (plot.name + ".csv"), CsvOf(plot));
  WriteFile(folder_ / (plot.name + ".gp"), ScriptOf(plot));
  // An old drawing must not stand in for one that fails now.
  std::filesystem::remove(folder_ / (plot.name + ".svg"));
  gallery.push_back({plot.name, plot.caption});
}

std::string PlotFolder::Draw() const {
  constexpr double kTimeout = 600;
  constexpr size_t kMaxBatch = 2000;
  // Starting gnuplot costs more than a figure does, so each process draws many.
  const size_t batches =
      std::max(std::min<size_t>(UsableCores(), names_.size()), names_.size() / kMaxBatch);
  std::vector<std::vector<std::string>> commands(batches, {"gnuplot", "--default-settings"});
  size_t turn = 0;
  for (const std::string& name : names_) commands[turn++ % batches].push_back(name + ".gp");
  std::vector<std::future<Finished>> drawings;
  drawings.reserve(batches);
  for (const auto& command : commands) {
    drawings.push_back(
        std::async(std::launch::async, [&] { return RunProgram(command, kTimeout, folder_); }));
  }
  std::string problem;
  for (auto& drawing : drawings) {
    const Finished finished = drawing.get();
    if (finished.exit_code == 0) continue;
    problem =
        finished.err.empty()
            ? "the figures need gnuplot (Debian's gnuplot-nox); install it, then run `gclab report`"
            : "gnuplot failed: " + finished.err;
  }
  return problem;
}

}  // namespace gclab
