#include "heap/handle_table.h"

namespace gclab {

void HandleTable::Grow() {
  for (Object*& slot : *chunks_.emplace_back(std::make_unique<Chunk>())) Release(&slot);
}

void HandleTable::AddSlotsInUse(std::vector<Object**>& slots) {
  for (const auto& chunk : chunks_) {
    for (Object*& slot : *chunk) {
      if ((AddressOf(slot) & kFreeTag) == 0) slots.push_back(&slot);
    }
  }
}

}  // namespace gclab
