#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gclab {

// Throws UsageError, with the cause.
std::string ReadFile(const std::filesystem::path& file);

// Replaces the file whole or not at all. Throws Error, with the cause.
void WriteFile(const std::filesystem::path& file, std::string_view contents);

// Sixteen hexadecimal digits, to tell contents apart. Not proof against forgery.
std::string HashOfText(std::string_view text);
std::string HashOfFile(const std::filesystem::path& file);

// What errno says.
std::string LastSystemError();

}  // namespace gclab
