#include "shapes/pmc.h"

#include <utility>
#include <vector>

namespace gclab {
namespace {

void RunDestroyHook(Object* object, Mutator& mutator) {
  Pmc& pmc = *static_cast<Pmc*>(object);
  if (pmc.vtable().destroy != nullptr) pmc.vtable().destroy(mutator, pmc);
}

uint64_t RegisterPmc(std::vector<uint32_t> references) {
  return header::For(RegisterShape({.name = "Pmc",
                                    .size = sizeof(Pmc),
                                    .references = std::move(references),
                                    .finalise = RunDestroyHook,
                                    .changeable = true}));
}

}  // namespace

const uint64_t Pmc::kValueHeader = RegisterPmc({});
const uint64_t Pmc::kBodyHeader = RegisterPmc({sizeof(Object)});

}  // namespace gclab
