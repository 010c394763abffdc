#include "workloads/runtime/handles.h"

#include <cstdio>
#include <cstring>

#include "absl/strings/str_format.h"
#include "workloads/runtime/strings.h"

namespace gclab::runtime {
namespace {

struct File : Object {
  File(Birth birth, Mutator& m) : Object(birth), buffer(BUFSIZ, OwnedBy(m, this)) {}
  ~File() {
    if (stream != nullptr) std::fclose(stream);
  }

  std::vector<char, Owned<char>> buffer;
  FILE* stream = nullptr;
};

// Runs `action(FILE*)`, which returns whether it succeeded, in a safe region.
template <class Action>
void WithStream(Runtime& rt, Pmc* self, const char* verb, Action action) {
  FILE* stream = self->body<File>()->stream;
  if (stream == nullptr) throw RuntimeError(absl::StrFormat("cannot %s a closed handle", verb));
  int error = 0;
  rt.m.SafeRegion([&] { error = action(stream) ? 0 : errno; });
  if (error != 0)
    throw RuntimeError(absl::StrFormat("cannot %s a file: %s", verb, std::strerror(error)));
}

std::string ReadUntil(Runtime& rt, Pmc* self, size_t most, int last) {
  std::string bytes;
  WithStream(rt, self, "read", [&](FILE* stream) {
    for (int byte = 0; bytes.size() < most && (byte = getc_unlocked(stream)) != EOF;) {
      bytes += static_cast<char>(byte);
      if (byte == last) break;
    }
    return std::ferror(stream) == 0;
  });
  return bytes;
}

Value StringOrUndef(Runtime& rt, const std::string& bytes) {
  return bytes.empty() ? nullptr : NewString(rt, bytes);
}

void CloseFile(Runtime& rt, Pmc* self) {
  File* file = self->body<File>();
  WithStream(rt, self, "close",
             [&](FILE*) { return std::fclose(std::exchange(file->stream, nullptr)) == 0; });
}

constexpr HandleType kFileType = {
    .type = {{"file handle"}, IdFor(Kind::kHandle, 0)},
    .write =
        [](Runtime& rt, Pmc* self, std::string_view bytes) {
          WithStream(rt, self, "write", [&](FILE* stream) {
            return std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size();
          });
        },
    .read = [](Runtime& rt, Pmc* self, size_t most) { return ReadUntil(rt, self, most, EOF); },
    .close = CloseFile,
    .readline = [](Runtime& rt,
                   Pmc* self) { return StringOrUndef(rt, ReadUntil(rt, self, SIZE_MAX, '\n')); },
};

const bool kFileTypeAdded = AddType(kFileType.type);

using HeldHandle = HeldAs<HandleType>;

std::string FormatOne(Runtime& rt, const std::string& conversion, Arg value) {
  std::string text;
  const auto format = [&](const auto& argument) {
    return absl::FormatUntyped(&text, absl::UntypedFormatSpec(conversion),
                               {absl::FormatArg(argument)});
  };
  const auto among = [&](std::string_view letters) {
    return letters.find(conversion.back()) != std::string_view::npos;
  };
  const bool done = among("s")      ? format(ToUtf8(rt, value))
                    : among("di")   ? format(ToInteger(rt, value))
                    : among("uxXo") ? format(static_cast<uint64_t>(ToInteger(rt, value)))
                                    : among("efg") && format(ToDouble(rt, value));
  if (!done) throw RuntimeError("'" + conversion + "' is not a known conversion");
  return text;
}

}  // namespace

Value OpenFile(Runtime& rt, const std::string& path, const char* mode) {
  const auto body = rt.m.New<File>();
  File* file = body.get();
  int error = 0;
  rt.m.SafeRegion([&] {
    file->stream = std::fopen(path.c_str(), mode);
    error = errno;
  });
  if (file->stream == nullptr)
    throw RuntimeError("cannot open '" + path + "': " + std::strerror(error));
  std::setvbuf(file->stream, file->buffer.data(), _IOFBF, file->buffer.size());
  return rt.m.NewPmc(kFileType.type.pmc, body);
}

void Print(Runtime& rt, Arg handle, std::initializer_list<Arg> values) {
  const HeldHandle held(rt.m, handle);
  if (held->print != nullptr) return held->print(rt, handle.get(), values);
  for (const Arg value : values) held->write(rt, handle.get(), ToUtf8(rt, value));
}

void Printf(Runtime& rt, Arg handle, std::string_view format, std::initializer_list<Arg> values) {
  const HeldHandle held(rt.m, handle);
  if (held->printf != nullptr) return held->printf(rt, handle.get(), format, values);
  held->write(rt, handle.get(), Format(rt, format, values));
}

Value ReadLine(Runtime& rt, Arg handle) {
  const HeldHandle held(rt.m, handle);
  if (held->readline != nullptr) return held->readline(rt, handle.get());
  std::string line;
  for (std::string byte;
       !line.ends_with('\n') && !(byte = held->read(rt, handle.get(), 1)).empty();)
    line += byte;
  return StringOrUndef(rt, line);
}

Value GetCharacter(Runtime& rt, Arg handle) {
  const HeldHandle held(rt.m, handle);
  if (held->getc != nullptr) return held->getc(rt, handle.get());
  std::string bytes = held->read(rt, handle.get(), 1);
  // The first byte's leading ones count the bytes of its character.
  const int size = bytes.empty() ? 0 : std::countl_one(static_cast<uint8_t>(bytes[0]));
  if (size > 1) bytes += held->read(rt, handle.get(), static_cast<size_t>(size - 1));
  return StringOrUndef(rt, bytes);
}

void Write(Runtime& rt, Arg handle, std::string_view bytes) {
  HeldHandle(rt.m, handle)->write(rt, handle.get(), bytes);
}

std::string Read(Runtime& rt, Arg handle, size_t most) {
  return HeldHandle(rt.m, handle)->read(rt, handle.get(), most);
}

void Close(Runtime& rt, Arg handle) { HeldHandle(rt.m, handle)->close(rt, handle.get()); }

std::string Format(Runtime& rt, std::string_view format, std::span<const Arg> values) {
  std::string text;
  size_t used = 0;
  for (size_t start = 0; (start = format.find('%')) != std::string_view::npos;) {
    text += format.substr(0, start);
    const size_t end =
        std::min(format.find_first_not_of("-+ #0123456789.", start + 1), format.size() - 1) + 1;
    const std::string conversion(format.substr(start, end - start));
    text += conversion == "%%"
                ? "%"
                : FormatOne(rt, conversion, used < values.size() ? values[used++] : nullptr);
    format.remove_prefix(end);
  }
  return text += format;
}

}  // namespace gclab::runtime
