#pragma once

// All that a program needs to use a heap.

#include "heap/edit.h"
#include "heap/heap.h"
#include "heap/held.h"
#include "heap/mutator.h"
#include "heap/owned_memory.h"
#include "heap/retention.h"
#include "heap/root.h"
#include "heap/weak_table.h"
#include "shapes/errors.h"
#include "shapes/trace.h"
