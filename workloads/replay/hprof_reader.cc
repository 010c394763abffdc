// Java's HPROF, as HotSpot's heapDumper.cpp writes it. It holds no object sizes, so they are
// estimated for the usual JVM: a header of 12 bytes, references of 4, and a multiple of 8 in all.

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/str_format.h"
#include "workloads/replay/id_index.h"
#include "workloads/replay/readers.h"

namespace gclab::replay {
namespace {

enum Tag : uint8_t {
  kUtf8 = 0x01,
  kLoadClass = 0x02,
  kHeapDump = 0x0c,
  kLastOther = 0x0e,
  kSegment = 0x1c,
  kEnd = 0x2c
};
enum SubTag : uint8_t {
  kClassDump = 0x20,
  kInstance = 0x21,
  kObjectArray = 0x22,
  kPrimitiveArray = 0x23
};

constexpr uint8_t kReference = 2;
struct Primitive {
  size_t bytes;
  const char* array_name;
};
// By basic type, from 4.
constexpr std::array<Primitive, 8> kPrimitives = {{{1, "boolean[]"},
                                                   {2, "char[]"},
                                                   {4, "float[]"},
                                                   {8, "double[]"},
                                                   {1, "byte[]"},
                                                   {2, "short[]"},
                                                   {4, "int[]"},
                                                   {8, "long[]"}}};
constexpr uint8_t kFirstPrimitive = 4;
constexpr uint32_t kClassType = kPrimitives.size();

uint64_t BigEndian(const char* bytes, size_t size) {
  uint64_t word = 0;
  if (size == sizeof(word)) {
    std::memcpy(&word, bytes, sizeof(word));
    return __builtin_bswap64(word);
  }
  for (size_t at = 0; at < size; ++at) word = word << 8 | static_cast<uint8_t>(bytes[at]);
  return word;
}

uint64_t Estimate(uint64_t header, uint64_t contents) { return (header + contents + 7) / 8 * 8; }

class HprofReader {
 public:
  explicit HprofReader(ByteSource& source) : source_(source) {
    for (const Primitive& primitive : kPrimitives)
      graph_.type_names.emplace_back(primitive.array_name);
    graph_.type_names.emplace_back("java.lang.Class");
  }

  Recording Read() {
    const std::string_view version = source_.Take(sizeof("JAVA PROFILE 1.0.2"));
    if (!version.starts_with("JAVA PROFILE 1.0") || version.back() != '\0')
      source_.Fail("the HPROF version is unknown");
    id_size_ = Number(4);
    if (id_size_ != 4 && id_size_ != 8) source_.Fail("identifiers must have 4 or 8 bytes");
    source_.Skip(8);
    bool whole = false;
    while (!source_.Peek(1).empty()) {
      const uint64_t tag = Number(1);
      source_.Skip(4);
      const uint64_t length = Number(4);
      end_ = source_.offset() + length;
      if (whole && (tag == kHeapDump || tag == kSegment))
        source_.Fail("it holds more than one heap dump");
      ReadRecord(tag, length);
      if (source_.offset() != end_) source_.Fail("a record's contents do not match its length");
      whole |= tag == kHeapDump || tag == kEnd;
    }
    if (!whole || ids_.empty()) source_.Fail("the file is truncated, or holds no heap dump");
    for (const Deferred& one : deferred_) {
      if (!Lay(classes_[one.type]))
        source_.Fail(absl::StrFormat("object %#x", one.id),
                     "its class, or one that it inherits from, is missing");
      AddInstance(one.id, one.type, one.fields);
    }
    return Finish();
  }

 private:
  struct Class {
    std::string name;
    uint32_t type = kNone;
    bool dumped = false;
    uint64_t super = 0;
    std::vector<std::pair<uint8_t, bool>> fields;  // Each one's type, and whether it is `referent`.
    // With what it inherits.
    bool laid_out = false;
    std::vector<std::pair<uint32_t, bool>>
        references;  // Each one's offset, and whether it is weak.
    uint64_t dumped_bytes = 0;
    uint64_t bytes = 0;
  };
  struct Deferred {
    uint64_t id;
    uint64_t type;
    std::string fields;
  };

  uint64_t Number(size_t size) { return BigEndian(source_.Take(size).begin(), size); }
  uint64_t Id() { return Number(id_size_); }
  // Checked before it is read, so that a damaged length does not swallow the file.
  uint64_t Within(uint64_t bytes) const {
    if (source_.offset() + bytes > end_) source_.Fail("a record's contents run past its end");
    return bytes;
  }
  size_t BytesOf(uint64_t type) const {
    if (type == kReference) return id_size_;
    if (type - kFirstPrimitive >= kPrimitives.size())
      source_.Fail(absl::StrFormat("basic type %d is unknown", type));
    return kPrimitives[type - kFirstPrimitive].bytes;
  }

  void ReadRecord(uint64_t tag, uint64_t length) {
    if (tag == kUtf8) {
      const uint64_t id = Number(Within(id_size_));
      strings_[id] = source_.Take(length - id_size_).substr(0, 200);
    } else if (tag == kLoadClass) {
      source_.Skip(4);
      Class& loaded = classes_[Id()];
      source_.Skip(4);
      loaded.name = strings_[Id()];
      std::ranges::replace(loaded.name, '/', '.');
    } else if (tag == kHeapDump || tag == kSegment) {
      while (source_.offset() < end_) ReadSubRecord();
    } else if ((tag != 0 && tag <= kLastOther) || tag == kEnd) {
      source_.Skip(length);
    } else {
      source_.Fail(absl::StrFormat("record tag %#x is unknown", tag));
    }
  }

  void ReadSubRecord() {
    // What follows the object in each kind of root, by tag from 1.
    const std::array<size_t, 8> after_root = {id_size_, 8, 8, 4, 0, 4, 0, 8};
    const uint64_t tag = Number(1);
    if (tag == 0xff || tag - 1 < after_root.size()) {
      roots_.push_back(Id());
      return source_.Skip(tag == 0xff ? 0 : after_root[tag - 1]);
    }
    if (tag < kClassDump || tag > kPrimitiveArray)
      source_.Fail(absl::StrFormat("heap sub-record tag %#x is unknown", tag));
    ++counts_[tag - kClassDump];
    const uint64_t id = Id();
    source_.Take(4);
    if (tag == kClassDump) return ReadClass(id);
    if (tag == kInstance) {
      const uint64_t type = Id();
      const std::string_view fields = source_.Take(Within(Number(4)));
      if (Lay(classes_[type])) return AddInstance(id, type, fields);
      return deferred_.push_back({id, type, std::string(fields)});
    }
    const uint64_t length = Number(4);
    if (tag == kObjectArray) {
      const uint64_t type = Id();
      AddEdge(type);
      for (uint64_t left = Within(length * id_size_); left != 0; left -= id_size_) AddEdge(Id());
      return AddObject(id, Estimate(16, 4 * length), TypeOf(classes_[type]));
    }
    const uint64_t type = Number(1);
    if (type == kReference) source_.Fail("a primitive array holds references");
    source_.Skip(Within(length * BytesOf(type)));
    AddObject(id, Estimate(16, length * BytesOf(type)),
              static_cast<uint32_t>(type - kFirstPrimitive));
  }

  // Returns its estimated size.
  uint64_t ReadValue() {
    const uint64_t type = Number(1);
    const uint64_t value = Number(BytesOf(type));
    if (type == kReference) AddEdge(value);
    return type == kReference ? 4 : BytesOf(type);
  }

  void ReadClass(uint64_t id) {
    constexpr uint64_t kMirrorBytes = 96;
    Class& dumped = classes_[id];
    if (std::exchange(dumped.dumped, true))
      source_.Fail(absl::StrFormat("class %#x comes twice", id));
    AddEdge(dumped.super = Id());
    // Its loader, signers and protection domain, two reserved words, and the size of an instance.
    for (int link = 0; link < 3; ++link) AddEdge(Id());
    source_.Skip(2 * id_size_ + 4);
    for (uint64_t constants = Number(2); constants > 0; --constants) {
      source_.Skip(2);
      ReadValue();
    }
    uint64_t static_bytes = 0;
    for (uint64_t statics = Number(2); statics > 0; --statics) {
      Id();
      static_bytes += ReadValue();
    }
    for (uint64_t fields = Number(2); fields > 0; --fields) {
      const bool referent = strings_[Id()] == "referent";
      BytesOf(dumped.fields.emplace_back(Number(1), referent).first);
    }
    AddObject(id, Estimate(kMirrorBytes, static_bytes), kClassType);
  }

  // Returns false while a class that it needs has not come.
  bool Lay(Class& type) {
    constexpr size_t kMaxDepth = 1000;
    if (type.laid_out) return true;
    std::vector<const Class*> chain;
    for (const Class* at = &type; at != nullptr;
         at = at->super == 0 ? nullptr : &classes_[at->super]) {
      if (!at->dumped) return false;
      if (chain.size() == kMaxDepth)
        source_.Fail("a class inherits from itself, or from over 1000 others");
      chain.push_back(at);
    }
    bool weak = false;
    for (const Class* at : chain) {
      weak |=
          at->name == "java.lang.ref.WeakReference" || at->name == "java.lang.ref.PhantomReference";
      for (const auto& [field, referent] : at->fields) {
        if (field == kReference)
          type.references.emplace_back(type.dumped_bytes,
                                       weak && referent && at->name == "java.lang.ref.Reference");
        type.dumped_bytes += BytesOf(field);
        type.bytes += field == kReference ? 4 : BytesOf(field);
      }
    }
    return type.laid_out = true;
  }

  uint32_t TypeOf(Class& type) {
    if (type.type == kNone) {
      type.type = static_cast<uint32_t>(graph_.type_names.size());
      graph_.type_names.push_back(type.name.empty() ? "(unnamed)" : type.name);
    }
    return type.type;
  }

  void AddInstance(uint64_t id, uint64_t class_id, std::string_view fields) {
    Class& type = classes_[class_id];
    if (fields.size() != type.dumped_bytes)
      source_.Fail(absl::StrFormat("object %#x does not have the fields of its class", id));
    AddEdge(class_id);
    for (const auto& [offset, weak] : type.references) {
      const uint64_t target = BigEndian(fields.data() + offset, id_size_);
      if (weak && target != 0) weak_.emplace_back(static_cast<Index>(ids_.size()), target);
      if (!weak) AddEdge(target);
    }
    AddObject(id, Estimate(12, type.bytes), TypeOf(type));
  }

  void AddEdge(uint64_t target) {
    if (target != 0) targets_.push_back(target);
  }

  void AddObject(uint64_t id, uint64_t bytes, uint32_t type) {
    if (ids_.size() == kMaxObjects || targets_.size() > kMaxEdges)
      source_.Fail("it is past the limit of 2^31 objects or 2^32 edges");
    ids_.push_back(id);
    graph_.bytes.push_back(bytes);
    graph_.types.push_back(type);
    graph_.first_edge.push_back(static_cast<uint32_t>(targets_.size()));
  }

  // A real dump refers to some objects that it leaves out. Those edges are dropped, and counted.
  Recording Finish() {
    const IdIndex index(std::move(ids_));
    if (const auto twin = index.Duplicate())
      source_.Fail(absl::StrFormat("object %#x", *twin), "it comes twice");
    uint64_t dangling = 0;
    const auto resolve = [&](uint64_t id, auto add) {
      if (const Index target = index.Find(id); target != kNone) return add(target);
      ++dangling;
    };
    graph_.edges.reserve(targets_.size());
    size_t taken = 0;
    for (uint32_t& end : graph_.first_edge) {
      for (; taken < end; ++taken, targets_.pop_front())
        resolve(targets_.front(), [&](Index target) { graph_.edges.push_back(target); });
      end = static_cast<uint32_t>(graph_.edges.size());
    }
    for (const auto& edge : weak_)
      resolve(edge.second,
              [&](Index target) { graph_.weak_edges.push_back({edge.first, target}); });
    for (const uint64_t id : roots_)
      resolve(id, [&](Index target) { graph_.roots.push_back(target); });
    Recording recording;
    recording.format = Recording::Format::kHprof;
    recording.graph = std::move(graph_);
    static constexpr std::array kCountNames = {"classes", "instances", "object_arrays",
                                               "primitive_arrays"};
    for (size_t kind = 0; kind < counts_.size(); ++kind)
      recording.AddCount(kCountNames[kind], counts_[kind]);
    recording.AddCount("dangling_references", dangling);
    return recording;
  }

  ByteSource& source_;
  size_t id_size_ = 0;
  uint64_t end_ = 0;  // Of the record.
  absl::flat_hash_map<uint64_t, std::string> strings_;
  absl::node_hash_map<uint64_t, Class> classes_;
  std::vector<Deferred> deferred_;
  std::vector<uint64_t> ids_;
  std::deque<uint64_t> targets_;
  std::vector<std::pair<Index, uint64_t>> weak_;
  std::vector<uint64_t> roots_;
  std::array<uint64_t, 4> counts_{};
  Graph graph_;
};

}  // namespace

Recording ReadHprof(ByteSource& source) { return HprofReader(source).Read(); }

}  // namespace gclab::replay
