#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/json.h"

namespace gclab {

inline constexpr const char* kRunsFile = "runs.jsonl";
inline constexpr const char* kExperimentFile = "experiment.json";
inline constexpr const char* kCalibrationFile = "calibration.json";
inline constexpr const char* kMinHeapFile = "minheap.json";

// What one or more results folders hold.
struct StoredResults {
  // A folder, or a runs.jsonl itself. Throws UsageError, with the file and the line.
  static StoredResults Load(const std::filesystem::path& path);

  // Adds what `other` has and this lacks.
  void Merge(StoredResults other);
  // Throws UsageError rather than replace a run that is not among these.
  void SaveTo(const std::filesystem::path& folder) const;

  std::vector<Json> runs;
  Json min_heaps = Json::array();
  std::string title;
  std::string command;  // That began the sweep.
  // Of runs.jsonl, without a last line that was cut off while it was written.
  size_t whole_bytes = 0;
};

// One of a folder's small JSON files, or `missing`. Throws UsageError.
Json LoadJson(const std::filesystem::path& file, Json missing);
void SaveJson(const std::filesystem::path& file, const Json& value);

// A new folder under results/, named for the time.
std::filesystem::path FreshResultsFolder();

// A folder's runs.jsonl, locked against every other writer while this lives.
class RunLog {
 public:
  // Creates the folder if need be. Throws UsageError if another process has it.
  explicit RunLog(const std::filesystem::path& folder);
  RunLog(const RunLog&) = delete;
  RunLog& operator=(const RunLog&) = delete;
  ~RunLog();

  // Reads the runs so far, and readies the file for more.
  StoredResults Reopen();
  // On disk when it returns. If it throws, the file is as it was.
  void AppendAll(const std::vector<Json>& runs);

 private:
  void AppendText(const std::string& text);

  std::filesystem::path file_;
  int descriptor_;
};

}  // namespace gclab
