#pragma once

#include "shapes/object.h"

namespace gclab {

// The one weak primitive. It keeps its value alive while something else keeps its key alive, and
// both are cleared when the key dies. Without a value it is a weak reference. It never changes
// otherwise, so it is never older than what it points to.
//
// Programs read it through the mutator; the fields are for collectors.
struct Ephemeron : Object {
  static const uint64_t kHeader;

  Object* key;
  Object* value;
};

}  // namespace gclab
