#include "heap/scanner_fault.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace gclab {
namespace {

struct FaultText {
  std::string_view id;
  std::string_view remedy;
};

constexpr std::array<FaultText, kFaultKinds> kFaultTexts = {{
    {"missed-edge", "report every member, base class, embedded struct and union arm"},
    {"skipped-child", "report the child itself, and leave its scanning to the collector"},
    {"duplicate-edge", "report each slot once, from the one object that owns it"},
    {"unowned-edge", "leave borrowed and cached pointers out, or make them real references"},
    {"not-a-pointer", "check the tag first, and report tagged words with Scanner::Tagged"},
    {"wrong-extent", "walk exactly the elements in use, as the container's own iterator does"},
    {"half-built",
     "make every member safe to scan before the first allocation, and clear each pointer before "
     "freeing what it points to"},
    {"hidden-pointer", "keep the reference in a Field, an Edge or a Key, and report it"},
    {"stale-after-move",
     "report the slot itself, cache no raw pointer, and pin by-value references with "
     "Edit::AddBare"},
    {"missing-barrier", "pass every reference that comes or goes to Edit::Add or Edit::Remove"},
    {"early-barrier", "allocate first, then call Edit::Add and store its result in one guard"},
    {"side-effect", "only read and report: do not allocate, lock or write"},
    {"deep-recursion", "walk the chain in a loop"},
    {"racy-scanner",
     "make every change, even a reordering, inside an Edit, and hold the PMC of a shared object"},
    {"crash", "repeat the operations under a debugger or AddressSanitizer"},
    {"hang", "look for a loop that does not advance, or a lock that is already held"},
}};

}  // namespace

std::string_view IdOf(Fault fault) { return kFaultTexts[static_cast<size_t>(fault)].id; }

std::string_view RemedyFor(Fault fault) { return kFaultTexts[static_cast<size_t>(fault)].remedy; }

std::string Finding::Text() const {
  std::string text = absl::StrFormat("%s in %s: %s", std::string(IdOf(fault)), type, detail);
  const auto line = [&](const char* label, const std::string& value) {
    if (!value.empty()) absl::StrAppendFormat(&text, "\n  %-6s %s", label, value);
  };
  line("where", place);
  line("path", path);
  line("after", absl::StrJoin(operations, ", "));
  line("mend", std::string(RemedyFor(fault)));
  return text;
}

}  // namespace gclab
