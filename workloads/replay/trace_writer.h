#pragma once

#include <string>
#include <vector>

#include "workloads/draft_file.h"

namespace gclab::replay {

// Writes a GarCoSim trace. The file appears whole at Finish, or not at all.
class TraceWriter {
 public:
  explicit TraceWriter(const std::string& path);

  void Allocate(uint32_t thread, uint64_t object, size_t bytes, size_t slots, uint32_t type);
  // For an object whose slots are not yet counted. Returns what SetSlots needs.
  uint64_t AllocateOpen(uint32_t thread, uint64_t object, size_t bytes, uint32_t type);
  void SetSlots(uint64_t opening, size_t slots) { slot_counts_.emplace_back(opening, slots); }
  // `sign` is '+' or '-'.
  void Root(char sign, uint32_t thread, uint64_t object);
  void Write(uint32_t thread, uint64_t holder, size_t slot, uint64_t target);
  // Throws Error, with the cause.
  void Finish();

 private:
  template <class... Parts>
  void Line(const Parts&... parts);

  DraftFile file_;
  std::string pending_;
  uint64_t flushed_ = 0;
  std::vector<std::pair<uint64_t, size_t>> slot_counts_;
};

}  // namespace gclab::replay
