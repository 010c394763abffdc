#include "workloads/draft_file.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "shapes/errors.h"

namespace gclab {

DraftFile::DraftFile(std::filesystem::path path) : path_(std::move(path)) {
  const auto status = std::filesystem::symlink_status(path_);
  if (!exists(status) || is_regular_file(status)) draft_ = path_.string() + ".partial";
  out_.open(draft_.empty() ? path_ : draft_, std::ios::binary);
  if (!out_) Fail();
}

DraftFile::~DraftFile() {
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void DraftFile::Commit() {
  out_.close();
  if (!out_ || (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0)) Fail();
  draft_.clear();
}

void DraftFile::Fail() const {
  throw Error("cannot write '" + path_.string() + "': " + std::generic_category().message(errno));
}

}  // namespace gclab
