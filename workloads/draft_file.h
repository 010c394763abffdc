#pragma once

#include <filesystem>
#include <fstream>

namespace gclab {

// A file that appears whole at Commit, or not at all. Anything but a regular file, such as
// /dev/stdout, is written to as it is.
class DraftFile {
 public:
  // These two throw Error, with the cause.
  explicit DraftFile(std::filesystem::path path);
  void Commit();
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  std::ostream& out() { return out_; }

 private:
  [[noreturn]] void Fail() const;

  std::filesystem::path path_;
  std::filesystem::path draft_;  // Empty if there is none.
  std::ofstream out_;
};

}  // namespace gclab
