#include "mended.h"

const bool kRegistered = RegisterType(RingRecipe<MendedRing>());
