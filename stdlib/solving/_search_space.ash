// usage: _search_space(start, options)
// help: What `minimize` and `fit` search: a map of `start`, the flat arrays `x`, `low` and `high`, each parameter's
//   `typical` size, the `calls` so far, `most_calls`, and whether the function is known to be one that
//   `takes_differences`.
// topic: Fitting and solving
// arguments: 2
// results: map

forge _search_space(start, options) {
    _check_options(options, ["low", "high", "max_calls"]);
    given type(start) != "number" and type(start) != "map" { _expect(start, "array", "start"); }
    local places = type(start) == "map" ? keys(start) : range(type(start) == "array" ? len(start) : 1);
    given len(places) == 0 { raise "start is empty; it needs at least one number"; }
    local space = {"start": start, "x": [], "low": [], "high": [], "typical": [], "calls": 0};
    space.takes_differences = no;
    space.most_calls = _option(options, "max_calls", 20000 + 5000 * len(places));
    local lows = bounds_for(start, _option(options, "low", none), "low");
    local highs = bounds_for(start, _option(options, "high", none), "high");
    each place in places {
        local suffix = type(start) == "number" ? "" : exact([place]);
        local x = type(start) == "number" ? start : start[place];
        _expect(x, "number", "start" + suffix);
        local low = bound_at(lows, place, -inf, "low" + suffix);
        local high = bound_at(highs, place, inf, "high" + suffix);
        given not (abs(x) < inf and x >= low and x <= high) {
            raise "start" + suffix + " is " + exact(x) + ", not a finite number from " + exact(low) + " to " + exact(high);
        }
        push(space.x, x);
        push(space.low, low);
        push(space.high, high);
        push(space.typical, x != 0 ? abs(x) : high > low ? min(high - low, 1) : 1);
    }
    yield space;
}

forge bounds_for(start, bounds, name) {
    given bounds == none or type(bounds) == "number" { yield bounds; }
    given type(bounds) != type(start) or (type(start) == "array" and len(bounds) != len(start)) {
        raise "the option \"" + name + "\" is " + exact(bounds) + ", not a number or shaped like start, " + exact(start);
    }
    each key in type(bounds) == "map" ? bounds : {} {
        given not has(start, key) { raise "\"" + name + "\" has the key \"" + key + "\", but start has " + str(keys(start)); }
    }
    yield bounds;
}

forge bound_at(bounds, place, fallback, name) {
    given type(bounds) == "map" and not has(bounds, place) { yield fallback; }
    local bound = type(bounds) == "map" or type(bounds) == "array" ? bounds[place] : bounds;
    given bound == none { yield fallback; }
    _expect(bound, "number", name);
    yield bound;
}
