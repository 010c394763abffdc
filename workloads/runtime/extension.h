#pragma once

/* The runtime for extensions in C. A cookie is a PMC's address, which never changes; null is undef.
   A cookie that an extension is given, or that these functions return, is mortal: it lasts until
   the extension returns, unless gclab_keep is called.

   After an error the functions do nothing and return zero. The error is thrown, as it would have
   been in C++, when the extension returns. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include "workloads/runtime/types.h"
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using) */
typedef struct gclab_call gclab_call;
typedef struct gclab_pmc* gclab_cookie;
typedef gclab_cookie (*gclab_extension)(gclab_call* call);
/* NOLINTEND(modernize-use-using) */

size_t gclab_argument_count(gclab_call* call);
gclab_cookie gclab_argument(gclab_call* call, size_t index);
bool gclab_failed(gclab_call* call);
void gclab_raise(gclab_call* call, const char* message);

/* Each adds or removes one root count. */
void gclab_keep(gclab_call* call, gclab_cookie any);
void gclab_drop(gclab_call* call, gclab_cookie any);

gclab_cookie gclab_new_integer(gclab_call* call, int64_t value);
gclab_cookie gclab_new_double(gclab_call* call, double value);
gclab_cookie gclab_new_string(gclab_call* call, const char* utf8, size_t size);
int64_t gclab_to_integer(gclab_call* call, gclab_cookie scalar);
double gclab_to_double(gclab_call* call, gclab_cookie scalar);
/* As snprintf: returns the whole length, and writes what fits with a terminating zero. */
size_t gclab_to_utf8(gclab_call* call, gclab_cookie scalar, char* buffer, size_t size);
void gclab_assign(gclab_call* call, gclab_cookie variable, gclab_cookie value);

/* Arrays, hashes and code are given by reference. */
gclab_cookie gclab_new_array(gclab_call* call);
gclab_cookie gclab_new_hash(gclab_call* call);
size_t gclab_array_size(gclab_call* call, gclab_cookie array);
/* These two return a variable that stands for the element. */
gclab_cookie gclab_array_element(gclab_call* call, gclab_cookie array, int64_t index);
gclab_cookie gclab_hash_element(gclab_call* call, gclab_cookie hash, const char* key);
gclab_cookie gclab_invoke(gclab_call* call, gclab_cookie code, const gclab_cookie* arguments,
                          size_t count);

#ifdef __cplusplus
}

namespace gclab::runtime {
// Code that runs the extension.
Value NewExtension(Runtime& rt, gclab_extension extension);
}  // namespace gclab::runtime
#endif
