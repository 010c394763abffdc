// V8's .heapsnapshot: flat arrays of numbers, whose fields `snapshot.meta` names.

#include <algorithm>

#include "absl/strings/str_format.h"
#include "workloads/replay/readers.h"
#include "workloads/replay/v8_parts.h"

namespace gclab::replay {
namespace {

class V8Interpreter {
 public:
  V8Interpreter(const V8Parts& parts, const ByteSource& source) : parts_(parts), source_(source) {}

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

  const V8Parts& parts_;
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

Recording ReadV8(ByteSource& source) {
  const V8Parts parts = V8Parts::Parse(source);
  Recording recording;
  recording.graph = V8Interpreter(parts, source).Interpret();
  return recording;
}

}  // namespace gclab::replay
