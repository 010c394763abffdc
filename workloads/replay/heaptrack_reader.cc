// heaptrack's recordings, interpreted or raw. They have sizes and lifetimes, and no pointers.

#include <algorithm>
#include <array>
#include <charconv>

#include "workloads/replay/readers.h"
#include "workloads/replay/trace_builder.h"

namespace gclab::replay {
namespace {

class HeaptrackReader {
 public:
  explicit HeaptrackReader(ByteSource& source) : lines_(source) {}

  Recording Read() {
    constexpr uint64_t kNewestFormat = 3;
    if (Parse(lines_.Next()) > 1 && numbers_[1] > kNewestFormat)
      lines_.Fail("the file format is newer than version 3");
    bool symbolised = false;
    bool has_trailer = false;
    for (std::string_view line; !(line = lines_.Next()).empty();) {
      const char kind = line[0];
      if (kind == 'a' || kind == '+' || kind == '-') {
        Apply(kind, Parse(line));
      } else if (std::string_view("#stimxXIcRASv").find(kind) == std::string_view::npos ||
                 (line.size() > 1 && !IsSpace(line[1]) && kind != '#')) {
        lines_.Fail("'" + Printable(line) + "' is not a heaptrack line");
      }
      symbolised |= kind == 'i';
      has_trailer = kind == '#';
    }
    if (symbolised && !has_trailer)
      lines_.Fail("the file is truncated: heaptrack's closing lines are missing");
    if (!has_trailer && !lines_.terminated())
      lines_.Fail("the file is truncated: its last line has no newline");
    Graph& graph = builder_.graph();
    for (Index index = 0; index < graph.size(); ++index) {
      if (!freed_[index]) graph.roots.push_back(index);
    }
    return builder_.Finish(peak_bytes_, "call stack ");
  }

 private:
  // One size from one call stack.
  struct Kind {
    uint64_t bytes;
    uint64_t stack;
    std::vector<Index> living = {};
  };

  // Returns how many numbers follow the letter.
  size_t Parse(std::string_view line) {
    size_t count = 0;
    for (const char *at = line.begin() + 1, *end = line.end(); at != end; ++count) {
      const char* start = std::find_if_not(at, end, IsSpace);
      const bool fits = start != at && count < numbers_.size();
      const auto [stop, error] = fits ? std::from_chars(start, end, numbers_[count], 16)
                                      : std::from_chars_result{at, std::errc::invalid_argument};
      if (error != std::errc())
        lines_.Fail("'" + Printable(line) + "' must have up to three hexadecimal numbers");
      at = stop;
    }
    return count;
  }

  Index Allocate(uint64_t bytes, uint64_t stack) {
    freed_.push_back(false);
    peak_bytes_ = std::max(peak_bytes_, bytes_ += bytes);
    return builder_.Allocate(bytes, 0, stack);
  }

  void Free(Index object) {
    freed_[object] = true;
    bytes_ -= builder_.graph().bytes[object];
    builder_.Unroot(object);
  }

  void Apply(char kind, size_t count) {
    if (kind == 'a' && count == 2) return kinds_.push_back({numbers_[0], numbers_[1]});
    if (kind == '+' && count == 3 && kinds_.empty()) {
      by_address_[numbers_[2]] = Allocate(numbers_[0], numbers_[1]);
      return;
    }
    if (kind == 'a' || count != 1) lines_.Fail("the line has the wrong number of fields");
    if (kind == '-' && kinds_.empty()) {
      // It may have been allocated before the recording began.
      if (const auto found = by_address_.extract(numbers_[0])) Free(found.mapped());
      return;
    }
    if (numbers_[0] >= kinds_.size())
      lines_.Fail("no earlier `a` line defines that kind of allocation");
    Kind& chosen = kinds_[numbers_[0]];
    if (kind == '+') return chosen.living.push_back(Allocate(chosen.bytes, chosen.stack));
    if (chosen.living.empty()) lines_.Fail("it frees an allocation that is dead or unknown");
    // The file does not say which of them. The newest is the likeliest.
    Free(chosen.living.back());
    chosen.living.pop_back();
  }

  Lines lines_;
  TraceBuilder builder_{Recording::Format::kHeaptrack, lines_};
  std::array<uint64_t, 3> numbers_{};
  std::vector<Kind> kinds_;
  absl::flat_hash_map<uint64_t, Index> by_address_;
  std::vector<bool> freed_;
  uint64_t bytes_ = 0;
  uint64_t peak_bytes_ = 0;
};

}  // namespace

Recording ReadHeaptrack(ByteSource& source) { return HeaptrackReader(source).Read(); }

}  // namespace gclab::replay
