#pragma once

// The functions here take string values, as ToString gives, and throw for anything else.

#include "absl/functional/function_ref.h"
#include "workloads/runtime/encodings.h"
#include "workloads/runtime/ownership.h"

namespace gclab::runtime {

extern const ValueType kStringType;

// Throws for bytes that are not well formed.
Value NewString(Runtime& rt, std::string_view bytes, const Encoding& encoding = kUtf8);
// The text must be outside the heap.
Value NewString(Runtime& rt, const Text& text, Pmc* into = nullptr);

// Its encoding, its length in characters and in bytes, and its widest character.
Text TextOf(Arg string);

// These throw past the end. The last translation is kept, so a walk along a string is linear.
size_t ByteIndex(Arg string, size_t index);
char32_t CharacterAt(Arg string, size_t index);
Value Substring(Runtime& rt, Arg string, size_t first, size_t count);
// `count` characters in the chosen encoding. `misfit` gives what stands for one that is too wide.
std::string ReadBlock(Arg string, size_t first, size_t count, const Encoding& encoding,
                      absl::FunctionRef<char32_t(char32_t)> misfit);
// The offsets are at the starts of characters.
Value SliceBytes(Runtime& rt, Arg string, size_t begin, size_t end);

// The same PMC, unless it is shared, and so cannot change. Throws if a character does not fit.
Value Recode(Runtime& rt, Arg string, const Encoding& encoding);

// Appending again and again is linear, whatever the strategy.
Value Concatenate(Runtime& rt, Arg left, Arg right, Pmc* into = nullptr);
Value Repeat(Runtime& rt, Arg string, size_t times, Pmc* into = nullptr);

}  // namespace gclab::runtime
