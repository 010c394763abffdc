#pragma once

// A conservative look at the malloc memory behind an object. It guesses at the bounds of blocks,
// so it only ever names and places a fault that something exact has found.

#include <cstdint>
#include <vector>

#include "heap/range.h"

namespace gclab {

bool Readable(uintptr_t address);

// Adds the malloc blocks that `known` points to, and those that they do. No pointer into
// `avoided` is followed.
std::vector<Range> WithMallocBlocks(std::vector<Range> known, const std::vector<Range>& avoided);

// The addresses of the words that hold one of `values`, with or without tags in their lowest three
// and highest sixteen bits.
std::vector<uintptr_t> FindWords(const std::vector<Range>& memory,
                                 const std::vector<uintptr_t>& values);

}  // namespace gclab
