#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace gclab::runtime {

// The vtable of a string's bytes. Characters are Unicode scalar values.
struct Encoding {
  const char* name;
  uint8_t id;     // Its place in kEncodings.
  uint8_t width;  // In bytes. Zero if it varies.
  char32_t widest;
  char32_t (*decode)(const char*& at);  // Moves past the character.
  void (*encode)(char32_t character, std::string& bytes);
};

extern const Encoding kWidth1, kWidth2, kWidth4, kUtf8;
inline constexpr std::array kEncodings = {&kWidth1, &kWidth2, &kWidth4, &kUtf8};

const Encoding& NarrowestFor(char32_t widest);

// Well-formed bytes, and what is known of them. A Text in the heap expires at the next poll.
struct Text {
  // Throws RuntimeError, with the offset, for bytes that are not well formed.
  static Text Checked(std::string_view bytes, const Encoding& encoding);
  static Text Trusted(std::string_view bytes, const Encoding& encoding);

  // Whether the bytes would be the same in that encoding.
  bool ReadsAs(const Encoding& other) const {
    return &other == encoding || length == 0 ||
           (widest < 0x80 && encoding->width <= 1 && other.width <= 1);
  }
  // Throws RuntimeError if a character does not fit.
  std::string In(const Encoding& other) const;

  template <class Visit>
  void ForEach(Visit visit) const {
    for (const char* at = bytes.data(); at != bytes.data() + bytes.size();)
      visit(encoding->decode(at));
  }

  std::string_view bytes;
  const Encoding* encoding;
  size_t length;
  char32_t widest;
};

// By code points.
int CompareTexts(const Text& left, const Text& right);

}  // namespace gclab::runtime
