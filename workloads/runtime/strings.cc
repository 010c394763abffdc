// A string is a prefix of a buffer whose bytes never change once written. So copies share the
// buffer, and the one string that reaches the buffer's end may go on into its spare room.

#include "workloads/runtime/strings.h"

#include <atomic>
#include <cstring>

#include "absl/strings/str_format.h"
#include "workloads/runtime/numbers.h"
#include "workloads/runtime/serialisation.h"

namespace gclab::runtime {
namespace {

// A count of the bytes that are written, and then the bytes.
using Buffer = Varray<char>;
constexpr size_t kMaxBytes = size_t{1} << 31;

uint32_t& WrittenIn(Buffer* buffer) { return *reinterpret_cast<uint32_t*>(buffer->data()); }
char* BytesIn(Buffer* buffer) { return buffer->data() + sizeof(uint32_t); }

// A string's body is its buffer, until it needs more.
struct Upgraded : Object {
  Field<Buffer> buffer;
  uint32_t length;
  uint32_t valid;     // kAsInteger or kAsDouble, once `number` holds one.
  uint64_t position;  // The last character index to be translated, above its byte index.
  uint64_t number;
  static constexpr auto kShape = Fields(&Upgraded::buffer);
};

// The PMC's flags.
struct Facts {
  uint64_t bytes : 32;
  uint64_t widest : 21;
  uint64_t encoding : 2;
  uint64_t appended : 1;  // It is likely to grow again.
  uint64_t rest : 8;
};

Facts FactsOf(Arg string) { return std::bit_cast<Facts>(string->flags()); }

Upgraded* UpgradeOf(Arg string) {
  return Is<Upgraded>(string->body()) ? string->body<Upgraded>() : nullptr;
}

Buffer* BufferOf(Arg string) {
  Upgraded* upgraded = UpgradeOf(string);
  return upgraded != nullptr ? upgraded->buffer.get() : string->body<Buffer>();
}

Local<Buffer> NewBuffer(Runtime& rt, size_t bytes, size_t room) {
  if (bytes > kMaxBytes) throw RuntimeError("a string is past the limit of 2 GiB");
  auto buffer =
      rt.m.NewUnfilledVarray<char>(RoundUp(sizeof(uint32_t) + std::min(room, kMaxBytes), kGranule));
  WrittenIn(buffer.get()) = static_cast<uint32_t>(bytes);
  return buffer;
}

// Takes the next `more` bytes of the buffer, if nothing has been written after its first `bytes`.
bool TryClaim(Buffer* buffer, size_t bytes, size_t more) {
  if (sizeof(uint32_t) + bytes + more > buffer->size()) return false;
  auto expected = static_cast<uint32_t>(bytes);
  const auto claimed = static_cast<uint32_t>(bytes + more);
  if (buffer->shared())
    return std::atomic_ref(WrittenIn(buffer)).compare_exchange_strong(expected, claimed);
  if (WrittenIn(buffer) != expected) return false;
  WrittenIn(buffer) = claimed;
  return true;
}

// Only the size of the text's bytes is read.
Value Finish(Runtime& rt, const Local<Buffer>& buffer, const Text& text, Pmc* into,
             bool appended = false) {
  const auto flags = std::bit_cast<uint64_t>(
      Facts{text.bytes.size(), text.widest, text.encoding->id, appended, 0});
  if (text.encoding->width != 0 || text.length == text.bytes.size())
    return MakeValue(rt, kStringType, buffer, flags, into);
  return MakeValue(rt, kStringType, rt.m.New<Upgraded>(buffer, static_cast<uint32_t>(text.length)),
                   flags, into);
}

// Makes `target` the same string as `source`, for good.
void Adopt(Runtime& rt, Pmc* target, Arg source) {
  rt.m.Become(target, kStringType.type.pmc, source->body());
  target->flags() = source->flags() | (target->flags() & kPrivate);
}

Number NumberIn(Runtime& rt, Pmc* self) {
  if (const Upgraded* known = UpgradeOf(self); known != nullptr && known->valid != 0) {
    return known->valid == kAsInteger ? Number(static_cast<int64_t>(known->number))
                                      : Number(std::bit_cast<double>(known->number));
  }
  // No finaliser may assign to the string meanwhile. A shared one needs no lock, as it is left
  // alone.
  std::optional<Held> held;
  if (!self->shared()) held.emplace(rt.m, self);
  if (!HasType(self, kStringType)) return As<ValueType>(self).number(rt, self);
  Number number = ParseNumber(rt, TextOf(self).In(kUtf8));
  if (number.big || self->shared() || self->body()->shared()) return number;
  if (UpgradeOf(self) == nullptr) {
    const auto length = static_cast<uint32_t>(TextOf(self).length);
    rt.m.Become(self, kStringType.type.pmc,
                rt.m.New<Upgraded>(rt.m.Hold(BufferOf(self)), length).get());
  }
  const bool integer = number.form == Number::kInteger;
  UpgradeOf(self)->valid = integer ? kAsInteger : kAsDouble;
  UpgradeOf(self)->number =
      integer ? static_cast<uint64_t>(number.integer) : std::bit_cast<uint64_t>(number.real);
  return number;
}

void ReadString(Runtime& rt, Pmc* blank, Reader& in) {
  const uint64_t encoding = in.Word();
  if (encoding >= kEncodings.size()) in.Fail("a string has an unknown encoding");
  Adopt(rt, blank, NewString(rt, in.Bytes(), *kEncodings[encoding]));
}

void CheckRange(const Text& text, size_t first, size_t count) {
  if (first > text.length || count > text.length - first) {
    throw RuntimeError(absl::StrFormat(
        "index out of range: %d characters from %d, in a string of %d", count, first, text.length));
  }
}

}  // namespace

constinit const ValueType kStringType = {
    .type = {{"String"},
             IdFor(Kind::kValue, 5),
             [](Runtime&, Pmc* self, Writer& out) {
               out.Word(FactsOf(self).encoding);
               out.Bytes(TextOf(self).bytes);
             },
             ReadString},
    .representations =
        [](Pmc* self) {
          return kAsString | (UpgradeOf(self) != nullptr ? UpgradeOf(self)->valid : 0U);
        },
    .number = NumberIn,
    .string = [](Runtime& rt, Pmc* self) { return rt.m.Hold(self); },
    .boolean =
        [](Runtime&, Pmc* self) {
          const Text text = TextOf(self);
          return text.length > 1 || (text.length == 1 && text.widest != '0');
        },
    .simple = true,
};

const bool kStringTypeAdded = AddType(kStringType.type);

Text TextOf(Arg string) {
  if (!HasType(string, kStringType)) [[unlikely]]
    ThrowWrongType(string, "a string");
  const Facts facts = FactsOf(string);
  const Encoding* encoding = kEncodings[facts.encoding];
  const Upgraded* upgraded = UpgradeOf(string);
  const size_t length = upgraded != nullptr ? upgraded->length : facts.bytes >> encoding->width / 2;
  return {{BytesIn(BufferOf(string)), facts.bytes},
          encoding,
          length,
          static_cast<char32_t>(facts.widest)};
}

Value NewString(Runtime& rt, std::string_view bytes, const Encoding& encoding) {
  return NewString(rt, Text::Checked(bytes, encoding));
}

Value NewString(Runtime& rt, const Text& text, Pmc* into) {
  const auto buffer = NewBuffer(rt, text.bytes.size(), text.bytes.size());
  text.bytes.copy(BytesIn(buffer.get()), text.bytes.size());
  return Finish(rt, buffer, text, into);
}

size_t ByteIndex(Arg string, size_t index) {
  const Text text = TextOf(string);
  CheckRange(text, index, 0);
  if (text.encoding->width != 0 || text.length == text.bytes.size())
    return index << text.encoding->width / 2;
  // Relaxed: threads may share the string, and any pair that one of them stored is true.
  const std::atomic_ref position(UpgradeOf(string)->position);
  const uint64_t last = position.load(std::memory_order_relaxed);
  size_t character = last >> 32;
  size_t byte = static_cast<uint32_t>(last);
  if (index < character / 2) character = byte = 0;
  if (index > (character + text.length) / 2) {
    character = text.length;
    byte = text.bytes.size();
  }
  const auto inside = [&] { return byte < text.bytes.size() && (text.bytes[byte] & 0xc0) == 0x80; };
  for (const size_t step = character < index ? 1 : SIZE_MAX; character != index;
       character += step) {
    do {
      byte += step;
    } while (inside());
  }
  position.store(character << 32 | byte, std::memory_order_relaxed);
  return byte;
}

char32_t CharacterAt(Arg string, size_t index) {
  const Text text = TextOf(string);
  CheckRange(text, index, 1);
  const char* at = text.bytes.data() + ByteIndex(string, index);
  return text.encoding->decode(at);
}

Value SliceBytes(Runtime& rt, Arg string, size_t begin, size_t end) {
  const Text whole = TextOf(string);
  const Text part = Text::Trusted(whole.bytes.substr(begin, end - begin), *whole.encoding);
  const auto source = rt.m.Hold(BufferOf(string));
  const auto buffer = NewBuffer(rt, part.bytes.size(), part.bytes.size());
  std::memcpy(BytesIn(buffer.get()), BytesIn(source.get()) + begin, part.bytes.size());
  return Finish(rt, buffer, part, nullptr);
}

Value Substring(Runtime& rt, Arg string, size_t first, size_t count) {
  CheckRange(TextOf(string), first, count);
  const size_t begin = ByteIndex(string, first);
  return SliceBytes(rt, string, begin, ByteIndex(string, first + count));
}

std::string ReadBlock(Arg string, size_t first, size_t count, const Encoding& encoding,
                      absl::FunctionRef<char32_t(char32_t)> misfit) {
  CheckRange(TextOf(string), first, count);
  std::string block;
  // By index, since the callback may allocate.
  for (size_t index = first; index < first + count; ++index) {
    char32_t character = CharacterAt(string, index);
    if (character > encoding.widest) character = misfit(character);
    if (character > encoding.widest)
      throw RuntimeError("the replacement character does not fit either");
    encoding.encode(character, block);
  }
  return block;
}

Value Recode(Runtime& rt, Arg string, const Encoding& encoding) {
  const Text text = TextOf(string);
  if (text.encoding == &encoding) return rt.m.Hold(string);
  const std::string bytes = text.In(encoding);
  Value recoded = NewString(rt, {bytes, &encoding, text.length, text.widest});
  if (string->shared()) return recoded;
  Adopt(rt, string.get(), recoded);
  return rt.m.Hold(string);
}

Value Concatenate(Runtime& rt, Arg left, Arg right, Pmc* into) {
  const Text a = TextOf(left);
  const Text b = TextOf(right);
  const char32_t widest = std::max(a.widest, b.widest);
  const Encoding& encoding = widest <= a.encoding->widest ? *a.encoding : NarrowestFor(widest);
  // An operand is either converted, or read from its buffer after the allocation.
  const std::string head = a.ReadsAs(encoding) ? std::string() : a.In(encoding);
  const std::string tail = b.ReadsAs(encoding) ? std::string() : b.In(encoding);
  const size_t head_size = head.empty() ? a.bytes.size() : head.size();
  const size_t tail_size = tail.empty() ? b.bytes.size() : tail.size();
  const size_t size = head_size + tail_size;
  auto buffer = rt.m.Hold(BufferOf(left));
  const auto tail_buffer = rt.m.Hold(BufferOf(right));
  if (!head.empty() || !TryClaim(buffer.get(), head_size, tail_size)) {
    auto larger = NewBuffer(rt, size, FactsOf(left).appended != 0 ? size + size / 2 : size);
    std::memcpy(BytesIn(larger.get()), head.empty() ? BytesIn(buffer.get()) : head.data(),
                head_size);
    buffer = std::move(larger);
  }
  std::memcpy(BytesIn(buffer.get()) + head_size,
              tail.empty() ? BytesIn(tail_buffer.get()) : tail.data(), tail_size);
  return Finish(rt, buffer, {{BytesIn(buffer.get()), size}, &encoding, a.length + b.length, widest},
                into, true);
}

Value Repeat(Runtime& rt, Arg string, size_t times, Pmc* into) {
  const Text text = TextOf(string);
  const size_t piece = text.bytes.size();
  const size_t size = piece * std::min(times, kMaxBytes + 1);
  const auto source = rt.m.Hold(BufferOf(string));
  const auto buffer = NewBuffer(rt, size, size);
  for (size_t at = 0; at < size; at += piece)
    std::memcpy(BytesIn(buffer.get()) + at, BytesIn(source.get()), piece);
  return Finish(rt, buffer,
                {{BytesIn(buffer.get()), size},
                 text.encoding,
                 size == 0 ? 0 : text.length * times,
                 size == 0 ? 0 : text.widest},
                into);
}

}  // namespace gclab::runtime
