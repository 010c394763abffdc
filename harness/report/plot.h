#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "harness/report/document.h"

namespace gclab {

// A figure, as data.
struct Plot {
  // In the last two, a point's x is the index of a row, and its value runs across the page.
  enum Kind : uint8_t { kLines, kScatter, kBars, kStackedBars };

  struct Point {
    double x;
    Estimate y;  // In a stack, the part runs from `low` to `high`.
  };

  struct Series {
    std::string label;
    size_t style;
    std::vector<Point> points = {};
  };

  struct Axis {
    std::string label;
    bool logarithmic = false;
    std::vector<std::pair<double, std::string>> ticks = {};
  };

  std::string name;
  std::string caption;
  Kind kind = kLines;
  Axis x = {};
  Axis y = {};
  bool markers = true;
  std::vector<Series> series = {};
};

// Writes each figure's CSV and gnuplot script, and then draws them all as SVG and PDF.
class PlotFolder {
 public:
  explicit PlotFolder(std::filesystem::path folder);

  // Adds the plot to the gallery, unless it has nothing to show.
  void Add(Plot plot, Gallery& gallery);
  // Returns what went wrong, or nothing.
  std::string Draw() const;

 private:
  std::filesystem::path folder_;
  std::set<std::string> names_;
};

// Lower-case letters, digits and hyphens, for a file's name. It is added to `taken`.
std::string UniqueSlug(const std::string& text, std::set<std::string>& taken);

}  // namespace gclab
