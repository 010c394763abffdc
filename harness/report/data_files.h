#pragma once

#include <string>

#include "harness/results/dataset.h"

namespace gclab {

// A row for each run, and a column for each figure.
std::string RunsCsv(const Dataset& data);
// What Google Benchmark's compare.py reads: each right run is a repetition of its cell.
std::string BenchmarkJson(const Dataset& data);

}  // namespace gclab
