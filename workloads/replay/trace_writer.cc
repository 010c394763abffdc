#include "workloads/replay/trace_writer.h"

#include <cstring>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "heap/options.h"
#include "shapes/errors.h"

namespace gclab::replay {

TraceWriter::TraceWriter(std::string path) : path_(std::move(path)), draft_(path_ + ".partial") {
  if (std::filesystem::exists(path_) && !std::filesystem::is_regular_file(path_)) {
    throw UsageError("cannot write '" + path_ + "': a trace must go to a regular file");
  }
  out_.open(draft_, std::ios::binary);
  if (!out_) throw UsageError("cannot write '" + path_ + "': " + std::strerror(errno));
}

TraceWriter::~TraceWriter() { std::remove(draft_.c_str()); }

template <class... Parts>
void TraceWriter::Line(const Parts&... parts) {
  if (pending_.size() > kMiB) {
    out_ << pending_;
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
  out_ << pending_;
  for (const auto& [opening, slots] : slot_counts_)
    out_.seekp(static_cast<std::streamoff>(opening)) << slots;
  out_.close();
  if (!out_ || std::rename(draft_.c_str(), path_.c_str()) != 0)
    throw Error("cannot write '" + path_ + "': " + std::strerror(errno));
}

}  // namespace gclab::replay
