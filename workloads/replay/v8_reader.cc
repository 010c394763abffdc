// V8's .heapsnapshot: JSON with flat arrays, whose fields `snapshot.meta` names. The parts may come
// in any order, so they are gathered first and interpreted after.

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "workloads/replay/readers.h"

namespace gclab::replay {
namespace {

// Four bytes each, in pieces, so that growing never copies.
class Numbers {
 public:
  size_t size() const { return size_; }
  void Add(uint64_t number) {
    if (size_ % kPiece == 0) pieces_.push_back(std::make_unique_for_overwrite<uint32_t[]>(kPiece));
    if (number >= kWide) [[unlikely]]
      wide_[size_] = number;
    pieces_.back()[size_++ % kPiece] = static_cast<uint32_t>(std::min(number, kWide));
  }
  uint64_t operator[](size_t index) const {
    const uint32_t number = pieces_[index / kPiece][index % kPiece];
    return number == kWide ? wide_.at(index) : number;
  }

 private:
  static constexpr size_t kPiece = 65536;
  static constexpr uint64_t kWide = UINT32_MAX;

  std::vector<std::unique_ptr<uint32_t[]>> pieces_;
  absl::flat_hash_map<size_t, uint64_t> wide_;
  size_t size_ = 0;
};

// RapidJSON's input stream. It reads a zero at the end.
class JsonStream {
 public:
  using Ch = char;

  explicit JsonStream(ByteSource& source) : source_(&source) { Refill(); }

  char Peek() const { return *at_; }
  char Take() {
    const char taken = *at_;
    if (++at_ == end_) [[unlikely]]
      Refill();
    return taken;
  }
  size_t Tell() const {
    return source_->offset() - (ended() ? 0 : static_cast<size_t>(end_ - at_));
  }
  bool ended() const { return end_ == kEnd + 1; }
  // Only parsing in place calls these.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*letter*/) {}
  static size_t PutEnd(char* /*begin*/) { return 0; }

 private:
  static constexpr char kEnd[1] = {};

  void Refill() {
    std::string_view piece = source_->Peek(1);
    source_->Advance(piece.size());
    if (piece.empty()) piece = {kEnd, 1};
    at_ = piece.data();
    end_ = at_ + piece.size();
  }

  ByteSource* source_;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
};

// RapidJSON's handler. It keeps only what the graph needs.
class Parts : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Parts> {
 public:
  bool Uint(unsigned number) { return Uint64(number); }
  bool Uint64(uint64_t number) {
    if (filling_ != nullptr) [[likely]] {
      filling_->Add(number);
    } else if (path_ == "/snapshot/node_count" || path_ == "/snapshot/edge_count") {
      declared[path_] = number;
    }
    return !in_strings_ || Default();
  }
  bool String(const char* text, rapidjson::SizeType length, bool /*copy*/) {
    if (in_strings_) {
      AddString({text, length});
    } else if (path_.starts_with("/snapshot/meta/")) {
      meta[path_].emplace_back(text, length);
    }
    return filling_ == nullptr || Default();
  }
  bool Default() {
    if (filling_ != nullptr)
      problem = "`nodes` and `edges` must hold only whole numbers that are not negative";
    if (in_strings_) problem = "`strings` must hold only strings";
    return problem.empty();
  }
  bool Key(const char* text, rapidjson::SizeType length, bool /*copy*/) {
    path_.resize(opened_at_.back());
    path_ += '/' + std::string(text, std::min<size_t>(length, kLongestName));
    return true;
  }
  bool StartObject() { return Open(); }
  bool EndObject(rapidjson::SizeType /*count*/) { return Close(); }
  bool StartArray() {
    if (!Open()) return false;
    filling_ = path_ == "/nodes" ? &nodes : path_ == "/edges" ? &edges : nullptr;
    in_strings_ = path_ == "/strings";
    if ((filling_ != nullptr || in_strings_) && !arrays.emplace(path_, 0).second)
      problem = "`" + path_.substr(1) + "` comes twice";
    path_ += "[]";
    return problem.empty();
  }
  bool EndArray(rapidjson::SizeType /*count*/) {
    filling_ = nullptr;
    in_strings_ = false;
    return Close();
  }

  size_t strings() const { return string_ends_.size(); }
  std::string_view StringAt(size_t index) const {
    const size_t begin = index == 0 ? 0 : string_ends_[index - 1];
    return std::string_view(string_bytes_).substr(begin, string_ends_[index] - begin);
  }

  Numbers nodes;
  Numbers edges;
  std::map<std::string, std::vector<std::string>> meta;
  std::map<std::string, uint64_t> declared;
  std::map<std::string, int> arrays;
  // For each string that names a WeakMap entry, the id of its table.
  absl::flat_hash_map<uint64_t, uint64_t> table_ids;
  std::string problem;

 private:
  static constexpr size_t kLongestName = 100;

  bool Open() {
    constexpr size_t kMaxDepth = 2000;
    opened_at_.push_back(path_.size());
    if (opened_at_.size() > kMaxDepth) problem = "the JSON is nested too deeply";
    return Default();
  }
  bool Close() {
    path_.resize(opened_at_.back());
    opened_at_.pop_back();
    return true;
  }
  void AddString(std::string_view text) {
    constexpr std::string_view kMarker = ") pair in WeakMap (table @";
    const size_t marker = text.ends_with(')') ? text.rfind(kMarker) : std::string_view::npos;
    if (uint64_t id = 0;
        marker != std::string_view::npos &&
        std::from_chars(text.data() + marker + kMarker.size(), text.end(), id).ec == std::errc()) {
      table_ids[strings()] = id;
    }
    string_bytes_ += text.substr(0, kLongestName);
    string_ends_.Add(string_bytes_.size());
  }

  std::string path_;
  std::vector<size_t> opened_at_;
  Numbers* filling_ = nullptr;
  bool in_strings_ = false;
  std::string string_bytes_;
  Numbers string_ends_;
};

class V8Interpreter {
 public:
  V8Interpreter(const Parts& parts, const ByteSource& source) : parts_(parts), source_(source) {}

  Graph Interpret() {
    for (const std::string part : {"nodes", "edges", "strings"}) {
      if (!parts_.arrays.contains("/" + part))
        source_.Fail("its end", "it is JSON, but not a V8 heap snapshot: it has no `" + part + "`");
    }
    const size_t count = CountOf(parts_.nodes, node_width_, "node", kMaxObjects);
    const size_t edges = CountOf(parts_.edges, edge_width_, "edge", kMaxEdges);
    if (count == 0) source_.Fail("`nodes`", "there is no root node");
    graph_.bytes.reserve(count);
    graph_.types.reserve(count);
    graph_.first_edge.reserve(count + 1);
    graph_.edges.reserve(edges);
    size_t edge = 0;
    for (Index node = 0; node < count; ++node) {
      const uint64_t owned = Field(node, edge_count_);
      if (owned > edges - edge) Fail("node", node, "it has more edges than are left in `edges`");
      for (const size_t end = edge + owned; edge < end; ++edge) AddEdge(node, edge);
      if (Field(node, self_size_) > kMaxObjectBytes)
        Fail("node", node, "its size is past the limit of 1 TiB");
      graph_.Close(Field(node, self_size_), TypeOf(node));
    }
    if (edge != edges) Fail("edge", edge, "no node owns it");
    for (const auto& [table_id, entry] : entries_) {
      const auto table = tables_.find(table_id);
      if (table == tables_.end())
        Fail("node", entry.key, "it is a key of a WeakMap that has no such entry");
      graph_.weak_entries.push_back({table->second, entry.key, entry.value});
    }
    graph_.roots = {0};
    return std::move(graph_);
  }

 private:
  [[noreturn]] void Fail(const char* what, size_t index, const std::string& cause) const {
    source_.Fail(absl::StrFormat("%s %d", what, index), cause);
  }
  const std::vector<std::string>& Meta(const std::string& name) const {
    const auto found = parts_.meta.find("/snapshot/meta/" + name);
    if (found == parts_.meta.end())
      source_.Fail("`snapshot.meta`", "it is JSON, but not a V8 heap snapshot: it has no `" +
                                          name.substr(0, name.find('[')) + "`");
    return found->second;
  }
  static size_t PlaceIn(const std::vector<std::string>& names, const char* name) {
    return static_cast<size_t>(std::ranges::find(names, name) - names.begin());
  }
  size_t FieldNamed(const std::string& list, const char* name) const {
    const size_t place = PlaceIn(Meta(list + "[]"), name);
    if (place == Meta(list + "[]").size())
      source_.Fail("`snapshot.meta`", absl::StrFormat("`%s` lacks `%s`", list, name));
    return place;
  }
  size_t CountOf(const Numbers& numbers, size_t width, const std::string& what, size_t most) const {
    const size_t count = numbers.size() / width;
    const auto declared = parts_.declared.find("/snapshot/" + what + "_count");
    if (numbers.size() % width != 0) Fail(what.c_str(), count, "it lacks some of its fields");
    if (count > most) Fail(what.c_str(), most, "that is past the limit");
    if (declared != parts_.declared.end() && declared->second != count) {
      source_.Fail("`" + what + "s`", absl::StrFormat("there are %d, but the header says %d", count,
                                                      declared->second));
    }
    return count;
  }
  uint64_t Field(Index node, size_t field) const {
    return parts_.nodes[node * node_width_ + field];
  }

  void AddEdge(Index node, size_t edge) {
    const uint64_t type = parts_.edges[edge * edge_width_ + edge_type_];
    const uint64_t offset = parts_.edges[edge * edge_width_ + to_node_];
    if (type >= edge_types_.size()) Fail("edge", edge, "its type is unknown");
    if (offset >= parts_.nodes.size() || offset % node_width_ != 0)
      Fail("edge", edge, "it leads to no node");
    const auto target = static_cast<Index>(offset / node_width_);
    if (type == weak_) return graph_.weak_edges.push_back({node, target});
    const uint64_t name = parts_.edges[edge * edge_width_ + edge_name_];
    const auto table = type == internal_ ? parts_.table_ids.find(name) : parts_.table_ids.end();
    if (table == parts_.table_ids.end()) return graph_.edges.push_back(target);
    // An entry has one edge from its table and one from its key.
    if (Field(node, id_) == table->second) {
      tables_[table->second] = node;
    } else {
      entries_.emplace_back(table->second, Graph::WeakEntry{kNone, node, target});
    }
  }

  // As DevTools groups them: objects by their constructors, and the rest by their kinds.
  uint32_t TypeOf(Index node) {
    const uint64_t type = Field(node, node_type_);
    const uint64_t name = Field(node, node_name_);
    if (type >= node_types_.size() || name >= parts_.strings())
      Fail("node", node, "its type or its name is unknown");
    const bool named = type == object_ || type == native_;
    const auto [known, fresh] =
        types_by_index_.try_emplace(named ? node_types_.size() + name : type);
    if (fresh) {
      std::string text = named ? std::string(parts_.StringAt(name)) : "(" + node_types_[type] + ")";
      known->second = static_cast<uint32_t>(graph_.type_names.size());
      graph_.type_names.push_back(std::move(text));
    }
    return known->second;
  }

  const Parts& parts_;
  const ByteSource& source_;
  size_t node_width_ = Meta("node_fields[]").size();
  size_t edge_width_ = Meta("edge_fields[]").size();
  size_t node_type_ = FieldNamed("node_fields", "type");
  size_t node_name_ = FieldNamed("node_fields", "name");
  size_t id_ = FieldNamed("node_fields", "id");
  size_t self_size_ = FieldNamed("node_fields", "self_size");
  size_t edge_count_ = FieldNamed("node_fields", "edge_count");
  size_t edge_type_ = FieldNamed("edge_fields", "type");
  size_t edge_name_ = FieldNamed("edge_fields", "name_or_index");
  size_t to_node_ = FieldNamed("edge_fields", "to_node");
  const std::vector<std::string>& node_types_ = Meta("node_types[][]");
  const std::vector<std::string>& edge_types_ = Meta("edge_types[][]");
  size_t object_ = PlaceIn(node_types_, "object");
  size_t native_ = PlaceIn(node_types_, "native");
  size_t weak_ = PlaceIn(edge_types_, "weak");
  size_t internal_ = PlaceIn(edge_types_, "internal");
  Graph graph_;
  absl::flat_hash_map<uint64_t, uint32_t> types_by_index_;
  absl::flat_hash_map<uint64_t, Index> tables_;
  std::vector<std::pair<uint64_t, Graph::WeakEntry>> entries_;
};

}  // namespace
}  // namespace gclab::replay

// The parser then keeps the stream's position in registers.
template <>
struct rapidjson::StreamTraits<gclab::replay::JsonStream> {
  enum { copyOptimization = 1 };
};

namespace gclab::replay {

Recording ReadV8(ByteSource& source) {
  Parts parts;
  JsonStream stream(source);
  const rapidjson::ParseResult parsed = rapidjson::Reader().Parse(stream, parts);
  if (parsed.IsError() || !stream.ended()) {
    source.Fail("byte " + std::to_string(stream.Tell()),
                !parts.problem.empty() ? parts.problem
                : stream.ended()       ? "the file is truncated"
                                       : std::string("bad JSON. ") +
                                       (parsed.IsError() ? GetParseError_En(parsed.Code())
                                                         : "It holds a zero byte."));
  }
  Recording recording;
  recording.graph = V8Interpreter(parts, source).Interpret();
  return recording;
}

}  // namespace gclab::replay
