#pragma once

namespace gclab {

// These add to Types().
void RegisterContainerTypes();

inline void RegisterBuiltInTypes() { RegisterContainerTypes(); }

}  // namespace gclab
