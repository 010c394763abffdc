#include "harness/results/stored_results.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <iostream>
#include <map>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "harness/files.h"
#include "harness/running/provenance.h"
#include "shapes/errors.h"

namespace gclab {
namespace {

void CheckRun(const Json& run, const std::string& place) {
  if (!run.is_object()) throw UsageError(place + ": this line is not a run's JSON object");
  const Json format = run.value("format", Json());
  if (format != kResultFormat) {
    throw UsageError(absl::StrCat(place, ": the run has format ", Dump(format),
                                  ", and this gclab reads format ", kResultFormat));
  }
  for (const char* field : {"workload", "collector", "outcome"}) {
    if (!run.value(field, Json()).is_string())
      throw UsageError(absl::StrCat(place, ": the run has no ", field));
  }
  for (const char* field : {"threads", "heap_bytes"}) {
    if (!run.value(field, Json()).is_number())
      throw UsageError(absl::StrCat(place, ": the run has no ", field));
  }
  if (run["outcome"] == "ok" && !run.value("wall_ms", Json()).is_number()) {
    throw UsageError(place + ": the run has no wall_ms");
  }
}

// The runs of `all` that `some` lacks. Equal lines count as often as they occur.
std::vector<Json> Difference(std::vector<Json> all, const std::vector<Json>& some) {
  if (some.empty()) return all;
  std::map<std::string, int> counts;
  for (const Json& run : some) ++counts[HashOfText(Dump(run))];
  std::erase_if(all, [&](const Json& run) { return counts[HashOfText(Dump(run))]-- > 0; });
  return all;
}

}  // namespace

Json LoadJson(const std::filesystem::path& file, Json missing) {
  if (!std::filesystem::exists(file)) return missing;
  Json value = Json::parse(ReadFile(file), nullptr, /*allow_exceptions=*/false);
  if (value.type() != missing.type()) throw UsageError("'" + file.string() + "' is damaged");
  return value;
}

void SaveJson(const std::filesystem::path& file, const Json& value) {
  WriteFile(file, value.dump(1, ' ', false, Json::error_handler_t::replace) + "\n");
}

StoredResults StoredResults::Load(const std::filesystem::path& path) {
  const bool folder = std::filesystem::is_directory(path);
  const std::filesystem::path file = folder ? path / kRunsFile : path;
  const std::string text = ReadFile(file);
  StoredResults stored;
  for (size_t begin = 0, number = 1; begin < text.size(); ++number) {
    const size_t end = std::min(text.find('\n', begin), text.size());
    const absl::string_view line = absl::StripAsciiWhitespace({text.data() + begin, end - begin});
    if (!line.empty()) {
      Json run = Json::parse(line.begin(), line.end(), nullptr, /*allow_exceptions=*/false);
      if (run.is_discarded() && end == text.size() && line.front() == '{') {
        std::cerr << "gclab: the last line of " << file << " was cut off, and is left out\n";
        break;
      }
      CheckRun(run, absl::StrCat(file.string(), ":", number));
      stored.runs.push_back(std::move(run));
    }
    begin = end + 1;
    stored.whole_bytes = std::min(begin, text.size());
  }
  if (folder) {
    stored.min_heaps = LoadJson(path / kMinHeapFile, Json::array());
    const Json experiment = LoadJson(path / kExperimentFile, Json::object());
    stored.title = experiment.value("title", "");
    stored.command = experiment.value("command", "");
  }
  return stored;
}

void StoredResults::Merge(StoredResults other) {
  for (Json& run : Difference(std::move(other.runs), runs)) runs.push_back(std::move(run));
  for (const Json& entry : other.min_heaps) {
    if (std::ranges::find(min_heaps, entry) == min_heaps.end()) min_heaps.push_back(entry);
  }
  if (title.empty()) title = other.title;
  if (command.find(other.command) == std::string::npos)
    command += (command.empty() ? "" : "; ") + other.command;
}

void StoredResults::SaveTo(const std::filesystem::path& folder) const {
  RunLog log(folder);
  const StoredResults present = log.Reopen();
  if (!Difference(present.runs, runs).empty()) {
    throw UsageError("'" + folder.string() + "' holds other results; choose another --out");
  }
  log.AppendAll(Difference(runs, present.runs));
  if (!min_heaps.empty()) SaveJson(folder / kMinHeapFile, min_heaps);
}

std::filesystem::path FreshResultsFolder() {
  const std::string stem =
      "results/" + absl::FormatTime("%Y-%m-%d-%H%M%S", absl::Now(), absl::LocalTimeZone());
  std::error_code error;
  for (int attempt = 1;; ++attempt) {
    const std::string folder = attempt == 1 ? stem : absl::StrCat(stem, "-", attempt);
    if (std::filesystem::create_directories(folder, error)) return folder;
    if (error) throw UsageError("cannot make '" + folder + "': " + error.message() + "; use --out");
  }
}

RunLog::RunLog(const std::filesystem::path& folder) : file_(folder / kRunsFile) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw UsageError("cannot make '" + folder.string() + "': " + error.message());
  descriptor_ = open(file_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor_ < 0)
    throw UsageError("cannot write '" + file_.string() + "': " + LastSystemError());
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
    const bool taken = errno == EWOULDBLOCK;
    const std::string cause = taken ? "another gclab is writing to it" : LastSystemError();
    close(descriptor_);
    throw UsageError("cannot lock '" + folder.string() + "': " + cause);
  }
}

RunLog::~RunLog() { close(descriptor_); }

StoredResults RunLog::Reopen() {
  StoredResults stored = StoredResults::Load(file_.parent_path());
  const auto size = static_cast<off_t>(stored.whole_bytes);
  if (ftruncate(descriptor_, size) != 0)
    throw Error("cannot write '" + file_.string() + "': " + LastSystemError());
  char last = '\n';
  if (size > 0 && pread(descriptor_, &last, 1, size - 1) == 1 && last != '\n') AppendText("\n");
  return stored;
}

void RunLog::AppendAll(const std::vector<Json>& runs) {
  std::string lines;
  for (const Json& run : runs) lines += Dump(run) + "\n";
  AppendText(lines);
}

void RunLog::AppendText(const std::string& text) {
  const off_t before = lseek(descriptor_, 0, SEEK_END);
  ssize_t count = 0;
  for (size_t done = 0; done < text.size() && count >= 0; done += static_cast<size_t>(count)) {
    count = write(descriptor_, text.data() + done, text.size() - done);
  }
  if (count >= 0 && fdatasync(descriptor_) == 0) return;
  const std::string cause = LastSystemError();
  // If even this fails, the next reader leaves the torn line out.
  [[maybe_unused]] const int undone = ftruncate(descriptor_, before);
  throw Error("cannot write '" + file_.string() + "': " + cause + "; the runs so far are safe");
}

}  // namespace gclab
