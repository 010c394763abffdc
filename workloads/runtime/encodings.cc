#include "workloads/runtime/encodings.h"

#include <utf8.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/str_format.h"
#include "workloads/runtime/types.h"

namespace gclab::runtime {
namespace {

constexpr char32_t kLastCharacter = 0x10ffff;

template <class Unit>
constexpr Encoding Fixed(const char* name, uint8_t id) {
  return {name,
          id,
          sizeof(Unit),
          std::min<char32_t>(std::numeric_limits<Unit>::max(), kLastCharacter),
          [](const char*& at) -> char32_t {
            Unit unit;
            std::memcpy(&unit, std::exchange(at, at + sizeof(Unit)), sizeof(Unit));
            return unit;
          },
          [](char32_t character, std::string& bytes) {
            const auto unit = static_cast<Unit>(character);
            bytes.append(reinterpret_cast<const char*>(&unit), sizeof(Unit));
          }};
}

[[noreturn]] void ThrowMalformed(const Encoding& encoding, size_t offset) {
  throw RuntimeError(absl::StrFormat("invalid %s at byte %d", encoding.name, offset));
}

}  // namespace

constinit const Encoding kWidth1 = Fixed<uint8_t>("1-byte text", 0);
constinit const Encoding kWidth2 = Fixed<uint16_t>("2-byte text", 1);
constinit const Encoding kWidth4 = Fixed<uint32_t>("4-byte text", 2);
constinit const Encoding kUtf8 = {
    "UTF-8",
    3,
    0,
    kLastCharacter,
    [](const char*& at) -> char32_t { return utf8::unchecked::next(at); },
    [](char32_t character, std::string& bytes) {
      utf8::unchecked::append(character, std::back_inserter(bytes));
    }};

const Encoding& NarrowestFor(char32_t widest) {
  return widest <= kWidth1.widest ? kWidth1 : widest <= kWidth2.widest ? kWidth2 : kWidth4;
}

Text Text::Trusted(std::string_view bytes, const Encoding& encoding) {
  if (encoding.width <= 1) {
    unsigned char widest = 0;
    for (const char byte : bytes) widest = std::max(widest, static_cast<unsigned char>(byte));
    if (widest < 0x80 || encoding.width == 1) return {bytes, &encoding, bytes.size(), widest};
  }
  Text text = {bytes, &encoding, 0, 0};
  text.ForEach([&](char32_t character) {
    ++text.length;
    text.widest = std::max(text.widest, character);
  });
  return text;
}

Text Text::Checked(std::string_view bytes, const Encoding& encoding) {
  if (encoding.width <= 1) {
    const Text narrow = Trusted(bytes, kWidth1);
    if (encoding.width == 1 || narrow.widest < 0x80)
      return {bytes, &encoding, narrow.length, narrow.widest};
    const auto bad = utf8::find_invalid(bytes.begin(), bytes.end());
    if (bad != bytes.end()) ThrowMalformed(encoding, static_cast<size_t>(bad - bytes.begin()));
  }
  for (size_t offset = 0; encoding.width > 1 && offset < bytes.size(); offset += encoding.width) {
    const char* at = bytes.data() + offset;
    if (bytes.size() - offset < encoding.width) ThrowMalformed(encoding, offset);
    const char32_t character = encoding.decode(at);
    if (character > kLastCharacter || (character >= 0xd800 && character < 0xe000))
      ThrowMalformed(encoding, offset);
  }
  return Trusted(bytes, encoding);
}

std::string Text::In(const Encoding& other) const {
  if (ReadsAs(other)) return std::string(bytes);
  if (widest > other.widest) {
    throw RuntimeError(absl::StrFormat("U+%04X does not fit in %s", uint32_t{widest}, other.name));
  }
  std::string converted;
  ForEach([&](char32_t character) { other.encode(character, converted); });
  return converted;
}

int CompareTexts(const Text& left, const Text& right) {
  if (left.encoding->width <= 1 && right.ReadsAs(*left.encoding))
    return left.bytes.compare(right.bytes);
  const char* a = left.bytes.data();
  const char* b = right.bytes.data();
  for (size_t index = 0; index < std::min(left.length, right.length); ++index) {
    const char32_t first = left.encoding->decode(a);
    if (const char32_t second = right.encoding->decode(b); first != second)
      return first < second ? -1 : 1;
  }
  return left.length == right.length ? 0 : left.length < right.length ? -1 : 1;
}

}  // namespace gclab::runtime
