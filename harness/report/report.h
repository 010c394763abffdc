#pragma once

#include <filesystem>
#include <string>

#include "harness/json.h"
#include "harness/results/stored_results.h"

namespace gclab {

struct WrittenReport {
  std::string text;  // The ranked table, the conclusions, and where the report is.
  Json summary;
};

// Writes report.html, report.md, runs.csv, benchmark.json, figures/ and tables/ into `folder`.
// There must be a run. Throws UsageError for runs that cannot be combined, and Error for a file
// that cannot be written.
WrittenReport WriteReport(const StoredResults& results, const std::filesystem::path& folder);

void PrintReport(const WrittenReport& report, bool as_json);

}  // namespace gclab
