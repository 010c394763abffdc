#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace gclab {

struct WrittenReport {
  std::filesystem::path html;
  // For standard output: the ranked table, then the conclusions and warnings.
  std::string ranking_text;
  // The same as one JSON object, on one line.
  std::string ranking_json;
  // For standard error: what could not be made, such as the figures when gnuplot is missing.
  std::vector<std::string> problems;
};

// Writes report.html, report.md, runs.csv, benchmark.json, figures/ and tables/ into `out_dir`,
// creating it if need be. `records` are the lines of runs.jsonl, in any order, and `min_heaps` the
// entries of minheap.json. Throws UsageError for a record without a workload, collector or outcome,
// and Error for a file that cannot be written.
WrittenReport WriteReport(const std::vector<nlohmann::json>& records,
                          const std::vector<nlohmann::json>& min_heaps,
                          const std::filesystem::path& out_dir);

}  // namespace gclab
