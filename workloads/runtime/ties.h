#pragma once

#include "workloads/runtime/types.h"

namespace gclab::runtime {

// Makes a scalar, an array or a hash call the object's methods, which have Perl's names: FETCH,
// STORE, FETCHSIZE, FIRSTKEY and so on. Its address stays the same, and its contents are dropped.
// Tie a variable before it is shared.
void Tie(Runtime& rt, Arg variable, Arg object);

// An example of a tie in C++: a scalar whose value is a file's contents.
Value NewFileScalar(Runtime& rt, std::string_view path);

}  // namespace gclab::runtime
