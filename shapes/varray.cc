#include "shapes/varray.h"

#include <string>

#include "shapes/errors.h"

namespace gclab {

void ThrowOutOfRange(size_t index, size_t size) {
  throw MisuseError("index " + std::to_string(index) + " is outside a varray of " +
                    std::to_string(size));
}

}  // namespace gclab
