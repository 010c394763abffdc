"""An independent reading of an HPROF dump with 8-byte ids.

Prints: classes, instances, object arrays, primitive arrays, and reachable objects.
"""
import io
import sys

SIZES = {2: 8, 4: 1, 5: 2, 6: 4, 7: 8, 8: 1, 9: 2, 10: 4, 11: 8}
AFTER_ROOT = {255: 0, 1: 8, 2: 8, 3: 8, 4: 4, 5: 0, 6: 4, 7: 0, 8: 8}
data = open(sys.argv[1], "rb").read()
stream = io.BytesIO(data[31:])
strings, names, classes, instances, edges, roots = {}, {}, {}, {}, {}, []
counts = [0] * 4


def number(size, source=stream):
    return int.from_bytes(source.read(size), "big")


def read_object(tag):
    counts[tag - 0x20] += 1
    identifier, _ = number(8), number(4)
    out = edges[identifier] = []
    if tag == 0x20:
        out += [number(8) for _ in range(6)]
        number(4)
        for name_size in (2, 8):
            for _ in range(number(2)):
                _, kind = number(name_size), number(1)
                value = number(SIZES[kind])
                out += [value] if kind == 2 else []
        classes[identifier] = out[0], [(strings[number(8)], number(1)) for _ in range(number(2))]
    elif tag == 0x21:
        instances[identifier] = number(8), io.BytesIO(stream.read(number(4)))
    elif tag == 0x22:
        out += [number(8) for _ in range(number(4) + 1)]
    else:
        stream.read(number(4) * SIZES[number(1)])


while stream.tell() < len(data) - 31:
    record, _, length = number(1), number(4), number(4)
    end = stream.tell() + length
    if record == 1:
        key = number(8)
        strings[key] = stream.read(length - 8)
    elif record == 2:
        _, key, _, name = number(4), number(8), number(4), number(8)
        names[key] = strings[name]
    while record in (0x0C, 0x1C) and stream.tell() < end:
        sub_record = number(1)
        if sub_record in AFTER_ROOT:
            roots.append(number(8))
            number(AFTER_ROOT[sub_record])
        else:
            read_object(sub_record)
    stream.seek(end)

for key, (owner, fields) in instances.items():
    edges[key].append(owner)
    weak = False
    while owner:
        weak |= names[owner] in (b"java/lang/ref/WeakReference", b"java/lang/ref/PhantomReference")
        owner, declared = classes[owner]
        for name, kind in declared:
            value = number(SIZES[kind], fields)
            if kind == 2 and not (weak and name == b"referent"):
                edges[key].append(value)

reached = set()
while roots:
    key = roots.pop()
    if key in edges and key not in reached:
        reached.add(key)
        roots += edges[key]
print(*counts, len(reached))
