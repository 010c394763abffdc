#pragma once

#include <vector>

#include "workloads/replay/recording.h"

namespace gclab::replay {

// Cuts the reachable graph into parts that can each be replaced by a copy, leaving its form as it
// was. A part is a run of objects in depth-first order. What has very many holders, is very large,
// or is seen weakly is in no part, as a real program's classes and tables are never replaced.
//
// An object that holds a member of another part is an anchor, and has a cell in a table.
struct Turnover {
  // A slot that holds the member numbered `target` of a part.
  struct Link {
    uint32_t holder;  // Another member, or for a link from outside the part, an anchor.
    uint32_t slot;
    uint32_t target;
  };
  struct Member {
    Index object;
    uint32_t anchor;  // Or kNone.
  };
  struct Part {
    std::vector<Member> members;
    std::vector<Link> from_outside;
    // In the order of their holders. Each member is the target of a link before it holds one.
    std::vector<Link> inside;
  };

  Turnover(const Graph& graph, size_t part_size);

  std::vector<Part> parts;
  std::vector<Index> anchors;
  size_t members = 0;
};

}  // namespace gclab::replay
