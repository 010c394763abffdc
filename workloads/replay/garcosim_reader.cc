// GarCoSim's traces: on each line a letter, and then attributes that are a letter and a number.

#include <array>
#include <charconv>

#include "absl/strings/str_format.h"
#include "workloads/replay/readers.h"
#include "workloads/replay/shadow_heap.h"
#include "workloads/replay/trace_builder.h"

namespace gclab::replay {
namespace {

class GarcosimReader {
 public:
  explicit GarcosimReader(ByteSource& source) : lines_(source) {}

  Recording Read() {
    for (std::string_view line; !(line = lines_.Next()).empty();) {
      if (line[0] == '%' || line[0] == '#') continue;
      if (line.size() > 1 && !IsSpace(line[1]))
        lines_.Fail("'" + Printable(line) + "' does not start with one letter");
      ParseAttributes(line.substr(1));
      Apply(line[0]);
    }
    heap_.Finish(builder_.graph());
    return builder_.Finish(heap_.peak_bytes(), "class ");
  }

 private:
  using Handle = ShadowHeap::Handle;

  void ParseAttributes(std::string_view text) {
    given_ = 0;
    for (const char *at = text.begin(), *end = text.end(); at != end;) {
      const char name = *at++;
      if (IsSpace(name)) continue;
      // Only a stored value may be negative, and nothing here reads it.
      if (name == 'V' && at != end && *at == '-') ++at;
      uint64_t value = 0;
      const auto [stop, error] = std::from_chars(at, end, value);
      if ((name != '#' && (name < 'A' || name > 'Z')) || error != std::errc() ||
          (stop != end && !IsSpace(*stop))) {
        const std::string_view rest(at - 1, static_cast<size_t>(end - at + 1));
        lines_.Fail("'" + Printable(rest.substr(0, rest.find_first_of(" \t"))) +
                    "' is not a capital letter or #, and a whole number");
      }
      if (Has(name)) lines_.Fail(absl::StrFormat("attribute %c comes twice", name));
      given_ |= uint64_t{1} << (name - '#');
      values_[static_cast<size_t>(name - '#')] = value;
      at = stop;
    }
  }

  bool Has(char name) const { return (given_ >> (name - '#') & 1) != 0; }
  uint64_t Or0(char name) const { return Has(name) ? values_[static_cast<size_t>(name - '#')] : 0; }
  uint64_t Need(char name) const {
    if (!Has(name)) lines_.Fail(absl::StrFormat("attribute %c is missing", name));
    return Or0(name);
  }
  Handle Living(char name) {
    const Handle object = heap_.Find(Need(name));
    if (object == kNone) lines_.Fail(absl::StrFormat("object %d is dead or unknown", Need(name)));
    return object;
  }
  Handle LivingOrNull(char name) { return Need(name) == 0 ? kNone : Living(name); }

  void Unroot(Handle object) {
    builder_.Unroot(heap_.IndexOf(object));
    heap_.RemoveRoot(object);
  }

  void Apply(char operation) {
    switch (operation) {
      case 'a':
        return Allocate();
      case '+': {
        const Handle object = LivingOrNull('O');
        if (object == kNone) return;
        heap_.AddRoot(object);
        Rooting& rooting = roots_[{Or0('T'), Need('O')}];
        rooting = {object, rooting.count + 1};
        return;
      }
      case '-': {
        const auto found = roots_.find(std::pair(Or0('T'), Need('O')));
        if (found == roots_.end()) return;
        Unroot(found->second.object);
        if (--found->second.count == 0) roots_.erase(found);
        return;
      }
      case 'w':
        return Write();
      case 'c': {
        const Handle object = LivingOrNull('O');
        if (object != kNone) heap_.AddRoot(object);
        const Handle old = std::exchange(
            statics_.try_emplace({Need('C'), Need('F')}, kNone).first->second, object);
        if (old != kNone) Unroot(old);
        return;
      }
      case 'r':
      case 's':
      case 'x':
        for (const char name : {'O', 'P'}) {
          if (Or0(name) != 0) builder_.Read(heap_.IndexOf(Living(name)));
        }
        return;
      default:
        lines_.Fail("operation '" + Printable({&operation, 1}) + "' is unknown");
    }
  }

  void Allocate() {
    const uint64_t id = Need('O');
    if (id == 0) lines_.Fail("object 0 is null, and cannot be allocated");
    if (heap_.Find(id) != kNone)
      lines_.Fail(absl::StrFormat("object %d is allocated again while it is alive", id));
    const Index index = builder_.Allocate(Need('S'), Need('N'), Or0('C'));
    heap_.Allocate(id, index, Need('S'), static_cast<uint32_t>(Need('N')));
  }

  void Write() {
    const Handle target = LivingOrNull('O');
    const Handle object = Living('P');
    // Looking for the second may have shown the first to be dead.
    if (target != kNone && heap_.IndexOf(target) == kNone) Living('O');
    if (Need('#') >= heap_.SlotsOf(object)) {
      lines_.Fail(absl::StrFormat("object %d has %d slots, so it has no slot %d", Need('P'),
                                  heap_.SlotsOf(object), Need('#')));
    }
    const auto slot = static_cast<uint32_t>(Need('#'));
    builder_.Write(heap_.IndexOf(object), slot, target == kNone ? kNone : heap_.IndexOf(target));
    heap_.Write(object, slot, target);
  }

  struct Rooting {
    Handle object = kNone;
    uint64_t count = 0;
  };

  Lines lines_;
  TraceBuilder builder_{Recording::Format::kGarcosim, lines_};
  ShadowHeap heap_;
  // By thread and object, and by class and offset.
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, Rooting> roots_;
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, Handle> statics_;
  // Of this line, by their letters from '#'.
  uint64_t given_ = 0;
  std::array<uint64_t, 'Z' - '#' + 1> values_{};
};

}  // namespace

Recording ReadGarcosim(ByteSource& source) { return GarcosimReader(source).Read(); }

}  // namespace gclab::replay
