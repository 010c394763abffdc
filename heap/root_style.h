#pragma once

#include <cstdint>

namespace gclab {

// How a thread's references are found. Hot code is compiled once for each of the first three.
enum class RootStyle : uint8_t {
  kConservative,  // Any word of the stack or registers that looks like a pointer.
  kPrecise,       // Handles.
  kCounted,       // Each reference holds a count in its target.
  kAny,           // Code compiled once, which tests the style at run time.
};

constexpr const char* NameOf(RootStyle style) {
  switch (style) {
    case RootStyle::kConservative:
      return "conservative";
    case RootStyle::kPrecise:
      return "precise";
    case RootStyle::kCounted:
      return "counted";
    case RootStyle::kAny:
      break;
  }
  return "any";
}

}  // namespace gclab
