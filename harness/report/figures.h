#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/report/conclusions.h"
#include "harness/report/plot.h"

namespace gclab {

// Gives each collector one colour and marker, which a built-in one keeps from report to report.
class Styles {
 public:
  explicit Styles(const Dataset& data);
  Plot::Series NewSeries(const std::string& series) const { return {series, styles_.at(series)}; }

 private:
  std::map<std::string, size_t> styles_;
};

// Speed and longest pauses over all workloads.
std::vector<Plot> HeadlinePlots(const Conclusions& conclusions, const Styles& styles);

// Overhead against heap size; then time, latency, pauses and occupancy in one middling heap.
std::vector<Plot> CasePlots(const Dataset& data, const Case& group, const Styles& styles);

// Against whatever else was swept: threads, load, parameters and collector options.
std::vector<Plot> SweepPlots(const Dataset& data, const Styles& styles);

// The heap that stands for a case: the middle one of those in which the most collectors completed.
size_t RepresentativeHeap(const Case& group);

}  // namespace gclab
