#include "heap/spaces/mapping.h"

#include <sys/mman.h>

#include <cerrno>
#include <system_error>

#include "heap/bytes.h"
#include "shapes/errors.h"
#include "shapes/object.h"

namespace gclab {

Mapping::Mapping(size_t bytes) {
  constexpr size_t kHugePage = 2 * kMiB;
  const size_t padded = bytes + kHugePage;
  void* start = mmap(nullptr, padded, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    throw OutOfMemory("out of memory: the system refused to map " + FormatBytes(padded) +
                      " of address space (" + std::generic_category().message(errno) +
                      "); see `ulimit -v`");
  }
  whole_ = {AddressOf(start), AddressOf(start) + padded};
  begin_ = RoundUp(whole_.begin, kHugePage);
}

Mapping::~Mapping() { munmap(At(whole_.begin), whole_.size()); }

// All three are only advice, so a kernel that refuses changes nothing but speed.
void UseHugePages(Range range) { madvise(At(range.begin), range.size(), MADV_HUGEPAGE); }
void TouchPages(Range range) { madvise(At(range.begin), range.size(), MADV_POPULATE_WRITE); }
void ReturnPages(Range range) { madvise(At(range.begin), range.size(), MADV_DONTNEED); }

}  // namespace gclab
