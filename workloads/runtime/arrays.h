#pragma once

// A negative index counts from the end. As in Perl, fetching outside an array gives undef, and
// storing past its end extends it. Storing before its start throws.

#include <initializer_list>

#include "workloads/runtime/operators.h"

namespace gclab::runtime {

extern const ArrayType kArrayType;
extern const ArrayType kPackedArrayType;

Value NewArray(Runtime& rt, std::initializer_list<Arg> values = {});
// Holds 64-bit integers in place, and refuses any other value.
Value NewPackedArray(Runtime& rt);
// In constant time: the two share their elements until one is written.
Value CopyArray(Runtime& rt, Arg array);

Value Fetch(Runtime& rt, Arg array, int64_t index);
void Store(Runtime& rt, Arg array, int64_t index, Arg value);
// `array[index] op= right`, atomically.
void Update(Runtime& rt, Arg array, int64_t index, Op op, Arg right = nullptr);
size_t SizeOfArray(Runtime& rt, Arg array);
void Resize(Runtime& rt, Arg array, size_t size);
// Makes room, and leaves the size as it is.
void Extend(Runtime& rt, Arg array, size_t capacity);
bool Exists(Runtime& rt, Arg array, int64_t index);
void Delete(Runtime& rt, Arg array, int64_t index);
// Perl's. Returns an array of what was removed.
Value Splice(Runtime& rt, Arg array, int64_t offset, int64_t length,
             std::span<const Arg> values = {});
void Push(Runtime& rt, Arg array, Arg value);
Value Pop(Runtime& rt, Arg array);
Value Shift(Runtime& rt, Arg array);
void Unshift(Runtime& rt, Arg array, Arg value);

// A scalar variable that stands for the element.
Value ElementOf(Runtime& rt, Arg array, int64_t index);

}  // namespace gclab::runtime
