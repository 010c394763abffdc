#pragma once

#include <initializer_list>

#include "workloads/runtime/values.h"

namespace gclab::runtime {

// `mode` is fopen's. The file is closed when the handle dies. Its calls run in safe regions.
Value OpenFile(Runtime& rt, const std::string& path, const char* mode);

// These throw, with the cause, if the system fails or the handle is closed. Text is UTF-8.
void Print(Runtime& rt, Arg handle, std::initializer_list<Arg> values);
void Printf(Runtime& rt, Arg handle, std::string_view format, std::initializer_list<Arg> values);
// With its newline. These two give undef at the end.
Value ReadLine(Runtime& rt, Arg handle);
Value GetCharacter(Runtime& rt, Arg handle);
void Write(Runtime& rt, Arg handle, std::string_view bytes);
std::string Read(Runtime& rt, Arg handle, size_t most);
void Close(Runtime& rt, Arg handle);

// Perl's sprintf, for %s, %d, %i, %u, %x, %X, %o, %e, %f, %g and %%, with flags and widths.
std::string Format(Runtime& rt, std::string_view format, std::span<const Arg> values);

}  // namespace gclab::runtime
