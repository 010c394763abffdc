#include "shapes/errors.h"

#include <cstdlib>
#include <iostream>

namespace gclab {

void Fatal(const std::string& message) {
  std::cerr << "gclab: " << message << '\n';
  std::abort();
}

}  // namespace gclab
