#pragma once

#include "workloads/runtime/operators.h"
#include "workloads/runtime/table.h"

namespace gclab::runtime {

extern const HashType kHashType;

// Its keys come in the order of their insertion.
Value NewHash(Runtime& rt);

Value Fetch(Runtime& rt, Arg hash, const Key& key);
void Store(Runtime& rt, Arg hash, const Key& key, Arg value);
// `hash{key} op= right`, atomically.
void Update(Runtime& rt, Arg hash, const Key& key, Op op, Arg right = nullptr);
bool Exists(Runtime& rt, Arg hash, const Key& key);
void Delete(Runtime& rt, Arg hash, const Key& key);
void Clear(Runtime& rt, Arg hash);
// Undef at the end. `last` may have been deleted, if no key has been added since.
Value FirstKey(Runtime& rt, Arg hash);
Value NextKey(Runtime& rt, Arg hash, const Key& last);

// A scalar variable that stands for the element.
Value ElementOf(Runtime& rt, Arg hash, const Key& key);

}  // namespace gclab::runtime
