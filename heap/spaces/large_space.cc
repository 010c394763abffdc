#include "heap/spaces/large_space.h"

namespace gclab {

void* LargeSpace::Allocate(size_t size, const LiveMap* also) {
  const size_t count = RoundUp(size, kPageBytes) / kPageBytes;
  const uintptr_t begin = arena_.AcquirePages(count);
  if (begin == 0) return nullptr;
  if (also != nullptr) also->Add<Access::kShared>(At(begin), size);
  live_.Add<Access::kShared>(At(begin), size);
  Fill(Page(begin), count, static_cast<uint32_t>(Page(begin) + 1));
  return At(begin);
}

void LargeSpace::Free(Object* object) {
  const uintptr_t begin = AddressOf(object);
  const size_t count = PagesOf(object);
  Fill(Page(begin), count, 0);
  live_.RemoveRange({begin, begin + kGranule});
  arena_.Release({begin, begin + count * kPageBytes});
}

size_t LargeSpace::Sweep() {
  size_t live_bytes = 0;
  ForEach([&](Object* object) {
    if (live_.Has(object)) {
      live_bytes += PagesOf(object) * kPageBytes;
    } else {
      Free(object);
    }
  });
  return live_bytes;
}

void LargeSpace::ForEach(absl::FunctionRef<void(Object*)> visit) const {
  for (size_t page = 0, end = Page(arena_.extent().end); page < end; ++page) {
    if (StartAt(page) == page + 1) visit(At(arena_.base() + page * kPageBytes));
  }
}

void LargeSpace::Fill(size_t first, size_t count, uint32_t start) {
  // The first page last, since that is the one that announces the object.
  for (size_t page = first + count; page-- > first;) {
    __atomic_store_n(starts_ + page, start, __ATOMIC_RELEASE);
  }
}

size_t LargeSpace::PagesOf(const Object* object) const {
  const size_t first = Page(AddressOf(object));
  size_t end = first;
  while (StartAt(end) == first + 1) ++end;
  return end - first;
}

}  // namespace gclab
