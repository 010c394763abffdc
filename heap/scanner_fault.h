#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "shapes/errors.h"

namespace gclab {

// The ways in which a custom scanner, or the code that changes its object, can be wrong.
enum class Fault : uint8_t {
  kMissedEdge,
  kSkippedChild,
  kDuplicateEdge,
  kUnownedEdge,
  kNotAPointer,
  kWrongExtent,
  kHalfBuilt,
  kHiddenPointer,
  kStaleAfterMove,
  kMissingBarrier,
  kEarlyBarrier,
  kSideEffect,
  kDeepRecursion,
  kRacyScanner,
  // These two are what is left when nothing above explains a failure.
  kCrash,
  kHang,
};
inline constexpr size_t kFaultKinds = static_cast<size_t>(Fault::kHang) + 1;

// "missed-edge".
std::string_view IdOf(Fault fault);
std::string_view RemedyFor(Fault fault);

struct Finding {
  // Several lines.
  std::string Text() const;

  Fault fault = Fault::kCrash;
  std::string type;
  std::string place;  // The field or offset, where it is known.
  std::string detail;
  std::string path = {};                     // From a root to the object at fault.
  std::vector<std::string> operations = {};  // The shortest sequence found that shows it.
};

// What `verify` throws when it can name the kind of fault.
class ScannerFault : public HeapCorrupt {
 public:
  explicit ScannerFault(Finding found) : HeapCorrupt(found.Text()), finding(std::move(found)) {}

  Finding finding;
};

}  // namespace gclab
