#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace gclab {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;
inline constexpr size_t kGiB = 1024 * kMiB;

// "64M", "64m", "64MB", "64 MiB" and "1.5G" are powers of 1024; a bare number is bytes.
std::optional<size_t> ParseBytes(std::string_view text);

// "96.1 MiB".
std::string FormatBytes(size_t bytes);

// "4M": exact, and as a user would type it.
std::string SpellBytes(size_t bytes);

}  // namespace gclab
