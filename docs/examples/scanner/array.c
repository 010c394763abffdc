/* A C runtime's array, with its own values and its own mark function. */

#include <stdlib.h>

#include "harness/validation/c_types.h"

/* The runtime, as it was. An odd value is a small integer; any other points to a cell. */
typedef uintptr_t value;
struct cell {
  value next;
};
struct array {
  size_t size, capacity;
  value* items;
};

#define runtime_mark gclab_mark

static void array_mark(void* self) {
  const struct array* array = self;
  for (size_t i = 0; i < array->size; ++i) runtime_mark(array->items[i]);
}

static void array_push(struct array* array, value item) {
  if (array->size == array->capacity) {
    array->capacity = 2 * array->capacity + 2;
    value* larger = realloc(array->items, array->capacity * sizeof(value));
    if (larger == NULL) abort();
    array->items = larger;
  }
  array->items[array->size++] = item;
}

/* What the validator needs. Each insertion also stores an integer, which is no reference. */
static void* create(void) { return calloc(1, sizeof(struct array)); }

static void insert(void* self, gclab_entry entry) {
  array_push(self, entry.key | 1);
  array_push(self, entry.element);
}

static gclab_value take_last(void* self, gclab_entry entry) {
  (void)entry;
  struct array* array = self;
  array->size -= 2;
  return array->items[array->size + 1];
}

static gclab_value make_cell(gclab_value child) {
  struct cell* cell = malloc(sizeof(struct cell));
  if (cell != NULL) cell->next = child;
  return (value)cell;
}

static void* decode(gclab_value item) { return item & 1 ? NULL : (void*)item; }

static const gclab_type kArray = {.name = "array",
                                  .size = sizeof(struct array),
                                  .create = create,
                                  .insert = insert,
                                  .remove = take_last,
                                  .mark = array_mark,
                                  .make_element = make_cell,
                                  .decode = decode};
GCLAB_REGISTER_TYPE(kArray)
