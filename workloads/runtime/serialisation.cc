// The format: a signature, a checksum of the rest, the number of PMCs, the type id of each, and
// then the contents of each. Words are LEB128. A reference is a PMC's number from 1, or 0.

#include "workloads/runtime/serialisation.h"

#include <boost/crc.hpp>

#include "absl/strings/str_format.h"
#include "workloads/runtime/values.h"

namespace gclab::runtime {
namespace {

constexpr std::string_view kSignature = "gcv1";

uint32_t ChecksumOf(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

}  // namespace

void Writer::Word(uint64_t word) {
  for (; word >= 0x80; word >>= 7) bytes_ += static_cast<char>(word | 0x80);
  bytes_ += static_cast<char>(word);
}

void Writer::Bytes(std::string_view bytes) {
  Word(bytes.size());
  bytes_ += bytes;
}

void Writer::Ref(Arg any) {
  if (!any) return Word(0);
  const auto [entry, fresh] = numbers_.try_emplace(any.get(), pmcs_.size() + 1);
  Word(entry->second);
  if (fresh) pmcs_.Push(rt_.m, any);
}

std::string Serialise(Runtime& rt, Arg any) {
  Writer contents(rt);
  Writer head(rt);
  contents.Ref(any);
  for (size_t index = 0; index < contents.pmcs_.size(); ++index) {
    const Held held(rt.m, contents.pmcs_[index]);
    const Type& type = TypeOf(held.get());
    if (type.write == nullptr)
      throw RuntimeError(std::string("cannot serialise a ") + type.pmc.name);
    head.Word(type.id);
    type.write(rt, held.get(), contents);
  }
  const std::string types = std::exchange(head.bytes_, {});
  head.Word(contents.pmcs_.size());
  const std::string rest =
      std::exchange(head.bytes_, std::string(kSignature)) + types + contents.bytes_;
  head.Word(ChecksumOf(rest));
  return head.bytes_ + rest;
}

void Reader::Fail(const std::string& cause) const {
  throw RuntimeError(absl::StrFormat("a serialised value is damaged at byte %d: %s", at_, cause));
}

uint64_t Reader::Word() {
  uint64_t word = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    if (at_ == bytes_.size()) Fail("it ends early");
    const auto byte = static_cast<uint8_t>(bytes_[at_++]);
    word |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return word;
  }
  Fail("a number is too long");
}

size_t Reader::Count() {
  const uint64_t count = Word();
  if (count > bytes_.size() - at_) Fail("a count is larger than what follows it");
  return count;
}

std::string_view Reader::Bytes() {
  const size_t size = Count();
  return bytes_.substr(std::exchange(at_, at_ + size), size);
}

std::pair<Pmc*, Kind> Reader::Next() {
  const uint64_t number = Word();
  if (number > types_.size()) Fail("a reference leads nowhere");
  if (number == 0) return {nullptr, Kind::kValue};
  return {pmcs_[number - 1], KindIn(types_[number - 1]->id)};
}

Pmc* Reader::Ref() { return Next().first; }

Pmc* Reader::OptionalRef(Kind kind) {
  const auto [pmc, found] = Next();
  if (pmc != nullptr && found != kind)
    Fail(absl::StrFormat("expected %s, but found %s", NameOf(kind), NameOf(found)));
  return pmc;
}

Pmc* Reader::Ref(Kind kind) {
  Pmc* pmc = OptionalRef(kind);
  if (pmc == nullptr) Fail("a reference is missing");
  return pmc;
}

Pmc* Reader::Referent() {
  const auto [pmc, kind] = Next();
  if (kind == Kind::kValue) Fail("a reference leads to a value");
  return pmc;
}

Value Deserialise(Runtime& rt, std::string_view bytes) {
  Reader in(bytes);
  if (!bytes.starts_with(kSignature)) in.Fail("it has no signature");
  in.at_ = kSignature.size();
  if (const uint64_t checksum = in.Word(); checksum != ChecksumOf(bytes.substr(in.at_)))
    in.Fail("its checksum is wrong");
  for (size_t count = in.Count(); count > 0; --count) {
    const uint64_t id = in.Word();
    const Type* type = id > UINT32_MAX ? nullptr : TypeWithId(static_cast<TypeId>(id));
    if (type == nullptr || type->read == nullptr)
      in.Fail(absl::StrFormat("type %#x is unknown here", id));
    in.types_.push_back(type);
    in.pmcs_.Push(rt.m, rt.m.NewPmc(kUndefType.type.pmc));
  }
  Pmc* root = in.Ref();
  for (size_t index = 0; index < in.types_.size(); ++index)
    in.types_[index]->read(rt, in.pmcs_[index], in);
  if (in.at_ != bytes.size()) in.Fail("more follows its end");
  for (size_t index = 0; index < in.types_.size(); ++index) {
    if (in.types_[index]->revive != nullptr) in.types_[index]->revive(rt, in.pmcs_[index]);
  }
  return detail::Strengthen(rt, rt.m.Hold(root));
}

}  // namespace gclab::runtime
