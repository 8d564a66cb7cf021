// usage: select(xs, flags), or select(xs, positions)
// help: A new array of the elements or rows whose flag is `yes`, or of those at the positions.
// topic: Whole arrays
// arguments: 2
// results: array

forge select(xs, which) {
    local quick = _select(xs, which);
    given quick != none { yield quick; }
    _expect(xs, "array", "xs");
    _expect(which, "array", "the second argument");
    local by_flags = len(which) > 0 and type(which[0]) == "boolean";
    given by_flags and len(which) != len(xs) {
        raise "xs has " + str(len(xs)) + " elements but flags has " + str(len(which));
    }
    local chosen = [];
    each i in range(len(which)) {
        local pick = which[i];
        given by_flags {
            given type(pick) != "boolean" { _expect(pick, "boolean", "flags[" + str(i) + "]"); }
            given pick { push(chosen, xs[i]); }
        } otherwise {
            given type(pick) != "number" { _expect(pick, "number", "positions[" + str(i) + "]"); }
            given not (pick >= 0 and pick < len(xs) and pick == floor(pick)) {
                raise "positions[" + str(i) + "] is " + exact(pick) + ", not a whole number below " + str(len(xs))
                    + ", the length of xs";
            }
            push(chosen, xs[pick]);
        }
    }
    yield chosen;
}
