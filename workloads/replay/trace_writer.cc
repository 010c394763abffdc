#include "workloads/replay/trace_writer.h"

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "heap/bytes.h"
#include "shapes/errors.h"

namespace gclab::replay {

namespace {

// Counts of slots are filled in at the end, which takes a seek.
std::string Seekable(const std::string& path) {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path)) {
    throw UsageError("cannot write '" + path + "': a trace must go to a regular file");
  }
  return path;
}

}  // namespace

TraceWriter::TraceWriter(const std::string& path) : file_(Seekable(path)) {}

template <class... Parts>
void TraceWriter::Line(const Parts&... parts) {
  if (pending_.size() > kMiB) {
    file_.out() << pending_;
    flushed_ += pending_.size();
    pending_.clear();
  }
  absl::StrAppend(&pending_, parts..., "\n");
}

void TraceWriter::Allocate(uint32_t thread, uint64_t object, size_t bytes, size_t slots,
                           uint32_t type) {
  Line("a T", thread, " O", object, " S", bytes, " N", slots, " C", type);
}

uint64_t TraceWriter::AllocateOpen(uint32_t thread, uint64_t object, size_t bytes, uint32_t type) {
  constexpr std::string_view kRoom = "0         ";
  Line("a T", thread, " O", object, " S", bytes, " C", type, " N", std::string(kRoom));
  return flushed_ + pending_.size() - kRoom.size() - 1;
}

void TraceWriter::Root(char sign, uint32_t thread, uint64_t object) {
  Line(sign == '+' ? "+ T" : "- T", thread, " O", object);
}

void TraceWriter::Write(uint32_t thread, uint64_t holder, size_t slot, uint64_t target) {
  Line("w T", thread, " P", holder, " #", slot, " O", target);
}

void TraceWriter::Finish() {
  file_.out() << pending_;
  for (const auto& [opening, slots] : slot_counts_)
    file_.out().seekp(static_cast<std::streamoff>(opening)) << slots;
  file_.Commit();
}

}  // namespace gclab::replay
