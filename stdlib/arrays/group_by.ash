// usage: group_by(rows, key), or group_by(rows, fn)
// help: A map of arrays of the rows that have the same value under the key, or the same `fn(row)`, in the order of
//   first appearance. A number or boolean names its group as `exact` writes it.
// topic: Whole arrays
// arguments: 2
// results: map

forge group_by(rows, key) {
    _expect(rows, "array", "rows");
    local kind = type(key);
    given kind != "string" and kind != "number" { _expect(key, "function", "the second argument"); }
    local groups = {};
    each i in range(len(rows)) {
        local row = rows[i];
        local name = kind == "function" ? key(row) : field_of(row, key, i);
        given type(name) != "string" { name = name_for(name, i); }
        given has(groups, name) { push(groups[name], row); } otherwise { groups[name] = [row]; }
    }
    yield groups;
}

forge field_of(row, key, i) {
    given type(key) == "string" {
        given type(row) != "map" { _expect(row, "map", "rows[" + str(i) + "]"); }
        given not has(row, key) { raise "rows[" + str(i) + "] has no key \"" + key + "\"; it has " + str(keys(row)); }
    } otherwise {
        given type(row) != "array" { _expect(row, "array", "rows[" + str(i) + "]"); }
        given not (key >= 0 and key < len(row)) { raise "rows[" + str(i) + "] has no index " + exact(key); }
    }
    yield row[key];
}

forge name_for(value, i) {
    given type(value) == "number" { yield exact(value + 0); } // one name for both zeros
    given type(value) != "boolean" and value != none { _expect(value, "string", "the group of rows[" + str(i) + "]"); }
    yield exact(value);
}
