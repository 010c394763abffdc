#pragma once

namespace gclab {

// These add to Types().
void RegisterContainerTypes();
void RegisterRuntimeTypes();

inline void RegisterBuiltInTypes() {
  RegisterContainerTypes();
  RegisterRuntimeTypes();
}

}  // namespace gclab
