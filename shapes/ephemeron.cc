#include "shapes/ephemeron.h"

#include "shapes/shape.h"

namespace gclab {

const uint64_t Ephemeron::kHeader =
    header::For(RegisterShape({.name = "Ephemeron", .size = sizeof(Ephemeron), .ephemeron = true}));

}  // namespace gclab
