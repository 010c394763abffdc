// An independent reading of a V8 heap snapshot. Prints: objects, edges, reachable objects and bytes.
const dump = JSON.parse(require('fs').readFileSync(process.argv[2], 'utf8'));
const { node_fields: fields, edge_types: [types] } = dump.snapshot.meta;
const field = (node, name) => dump.nodes[node + fields.indexOf(name)];
const firstEdge = new Map();
for (let node = 0, edge = 0; node < dump.nodes.length; node += fields.length) {
  firstEdge.set(node, edge);
  edge += 3 * field(node, 'edge_count');
}
// A WeakMap's value is reached on the second of its two edges.
const halves = new Set();
const reached = new Set([0]);
let bytes = 0;
for (const node of reached) {
  bytes += field(node, 'self_size');
  for (let index = 0; index < field(node, 'edge_count'); index++) {
    const at = firstEdge.get(node) + 3 * index;
    const [type, name, target] = dump.edges.slice(at, at + 3);
    const pair = types[type] === 'internal' && /part of key .* pair in WeakMap \(table @\d+\)$/s.exec(dump.strings[name]);
    if (pair && !halves.has(pair[0])) halves.add(pair[0]);
    else if (types[type] !== 'weak') reached.add(target);
  }
}
console.log(firstEdge.size, dump.edges.length / 3, reached.size, bytes);
