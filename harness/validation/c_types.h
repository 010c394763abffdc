#pragma once

/* Validates the mark function of a C struct, as it is: the struct needs no gclab header word, and
   its elements are the runtime's own values.

     static const gclab_type kType = {.name = "array", .create = ..., .insert = ..., .mark = ...};
     GCLAB_REGISTER_TYPE(kType)

   Each trial runs in a process of its own, so the functions below need no context. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "shapes/version.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using) */

/* A reference as the runtime stores it, with any tags. */
typedef uintptr_t gclab_value;

/* An element and where it might go. Use whichever of these suit the struct. */
typedef struct gclab_entry {
  gclab_value element;
  size_t index;    /* The lowest that no element has. */
  uintptr_t key;   /* No other element has it. It looks like an address, and is a multiple of 8. */
  unsigned choice; /* Random, below 256. */
} gclab_entry;

/* `name`, `create`, `insert` and `mark` are needed. The rest may be zero. */
typedef struct gclab_type {
  const char* name;
  size_t size;     /* Of the struct, so that a write by `mark` shows, and faults have offsets. */
  size_t capacity; /* The most elements that it can hold. Zero is no limit. */
  void* (*create)(void);
  void (*destroy)(void* self);
  /* Makes the struct hold one reference to the element. */
  void (*insert)(void* self, gclab_entry entry);
  /* Given an element that is there, takes out that or any other, and returns it. */
  gclab_value (*remove)(void* self, gclab_entry entry);
  /* Gives the struct a pointer that it does not own, and so must not mark. */
  void (*borrow)(void* self, gclab_entry entry);
  /* Anything that keeps the same elements. */
  void (*change)(void* self, gclab_entry entry);
  /* Calls gclab_mark on each reference. Null declares the struct to have none. */
  void (*mark)(void* self);
  /* Returns a new element, which holds `child` if it can and that is not zero. Without this,
     elements are opaque addresses. */
  gclab_value (*make_element)(gclab_value child);
  /* Returns the address in a value, or null for an immediate. Without this, values are addresses.
   */
  void* (*decode)(gclab_value value);
  bool has_barrier; /* The operations call gclab_barrier. */
  bool has_lock;    /* They call gclab_lock and gclab_unlock around each change. */
} gclab_type;

/* NOLINTEND(modernize-use-using) */

/* What the runtime's own mark, write barrier and lock should call. Either value may be zero. */
void gclab_mark(gclab_value value);
void gclab_barrier(gclab_value added, gclab_value removed);
void gclab_lock(void);
void gclab_unlock(void);
/* For wherever the runtime could collect, as when it allocates. `self` is marked there. */
void gclab_safepoint(void* self);

void gclab_register_type(const gclab_type* type);

#define GCLAB_REGISTER_TYPE(type)                                        \
  __attribute__((constructor)) static void gclab_register_##type(void) { \
    gclab_register_type(&(type));                                        \
  }

#ifdef __cplusplus
}

namespace gclab {
struct Validation;
Validation Validate(const gclab_type& type, uint64_t seed = 1);
}  // namespace gclab
#endif
