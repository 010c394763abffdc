#include "workloads/replay/readers.h"

namespace gclab::replay {

Recording Read(ByteSource& source) {
  constexpr size_t kSniffed = 65536;
  if (source.Peek(kSniffed).starts_with("JAVA PROFILE ")) return ReadHprof(source);
  if (source.Peek(3).starts_with("\xef\xbb\xbf")) source.Advance(3);
  const std::string_view start = source.Peek(kSniffed);
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
    source.Fail("it is in UTF-16; save it as UTF-8");
  const std::string_view text =
      start.substr(std::min(start.find_first_not_of(" \t\r\n"), start.size()));
  if (text.empty() && start.size() < kSniffed) source.Fail("it is empty");
  if (text.starts_with('{')) return ReadV8(source);
  if (text.find('\n') == std::string_view::npos && text.find('\r') < text.size() - 1) {
    source.Fail("its lines end in a carriage return alone; end them with a newline");
  }
  const bool letter_alone = text.size() >= 2 && IsSpace(text[1]);
  if (letter_alone && text[0] == 'v') return ReadHeaptrack(source);
  if (text.empty() || text[0] == '%' || text[0] == '#' ||
      (letter_alone && std::string_view("a+-wcrsx").find(text[0]) != std::string_view::npos)) {
    return ReadGarcosim(source);
  }
  source.Fail(
      "it is not a V8 heap snapshot, an HPROF dump, a GarCoSim trace or a heaptrack recording");
}

}  // namespace gclab::replay
