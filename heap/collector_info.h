#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "heap/options.h"
#include "heap/registry.h"
#include "heap/root_style.h"

namespace gclab {

class Collector;
class Heap;

// What a collector can do. Asking for anything else throws Unsupported.
struct Capabilities {
  // The default first. With more than one, the collector takes `roots=`.
  std::vector<RootStyle> root_styles = {RootStyle::kPrecise};
  // False for a floor that never reclaims: it is never ranked, and ignores the budget.
  bool collects = true;
  // A moving collector leaves the upper half of the header to the identity hash.
  bool moves = false;
  // Measures live bytes for `--heap 3x`. It must be exact, and free at once, so that it rarely
  // collects.
  bool calibrates = false;
  // Runs the passes that record a trace or measure false retention. It must have precise roots,
  // move nothing, and collect only in a pause.
  bool records = false;
  bool threads = true;
  bool several_heaps = true;
  bool weak_references = true;
  bool finalisers = true;
};

struct CollectorInfo {
  std::string name;
  std::string summary;
  Capabilities capabilities = {};
  std::vector<OptionSpec> options = {};
  std::function<std::unique_ptr<Collector>(Heap&, const Options&)> make = {};
};

inline constexpr std::string_view kDefaultCollector = "generational";

Registry<CollectorInfo>& Collectors();

// Adds `roots=` to the options where there is a choice, and registers the collector.
bool RegisterCollector(CollectorInfo info);

// The name of a collector that has the capability, for code that may name none.
std::string CollectorThat(bool Capabilities::* can);

// A collector with its options resolved, from "generational:nursery=4M". Throws UsageError.
struct CollectorChoice {
  explicit CollectorChoice(std::string_view text);

  const CollectorInfo* info = nullptr;
  Options options;
  RootStyle root_style = RootStyle::kPrecise;
};

}  // namespace gclab
