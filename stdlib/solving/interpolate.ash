// usage: interpolate(xs, ys, x), or interpolate(xs, ys, x, options)
// help: The value at `x`, or at each of an array, on the line or cubic spline through the points. `xs` ascend.
// topic: Fitting and solving
// arguments: 3 to 4
// results: number, array

forge interpolate(xs, ys, x, options) {
    _expect(xs, "array", "xs");
    _expect(ys, "array", "ys");
    given len(xs) != len(ys) or len(xs) < 2 {
        raise "xs has " + str(len(xs)) + " elements and ys " + str(len(ys)) + "; they need the same count, from 2 up";
    }
    given options != none { _check_options(options, ["method", "outside"]); }
    local method = _option(options, "method", "linear");
    given method != "linear" and method != "cubic" { raise "the method is \"" + method + "\", not \"linear\" or \"cubic\""; }
    local outside = _option(options, "outside", "error");
    given outside != "error" and outside != "nearest" and outside != "extend" {
        raise "the option \"outside\" is \"" + outside + "\", not \"error\", \"nearest\" or \"extend\"";
    }
    local is_cubic = method == "cubic" and len(xs) > 2;

    // One value of a long table must not cost a pass over it. The search then checks the points that it meets.
    given type(x) == "array" or len(xs) <= 64 {
        each i in range(1, len(xs)) { check_order(xs, i - 1, i); }
    }
    given type(x) != "array" {
        local inner = placed(xs, x, outside);
        local k = segment_of(xs, inner);
        yield is_cubic ? on_curve(xs, ys, k, inner, slopes_of(xs, ys, k)) : on_line(xs, ys, k, inner);
    }
    local slopes = map(range(is_cubic ? len(xs) - 1 : 0), forge(k) { yield slopes_of(xs, ys, k); });
    yield map(x, forge(one) {
        local inner = placed(xs, one, outside);
        local k = segment_of(xs, inner);
        yield is_cubic ? on_curve(xs, ys, k, inner, slopes[k]) : on_line(xs, ys, k, inner);
    });
}

forge check_order(xs, i, j) {
    given type(xs[i]) != "number" { _expect(xs[i], "number", "xs[" + str(i) + "]"); }
    given type(xs[j]) != "number" { _expect(xs[j], "number", "xs[" + str(j) + "]"); }
    local gap = xs[j] - xs[i];
    given not (gap > 0 and gap < inf) {
        raise "xs[" + str(i) + "] is " + exact(xs[i]) + " and xs[" + str(j) + "] is " + exact(xs[j])
            + "; they must be finite and ascend";
    }
}

forge placed(xs, x, outside) {
    _expect(x, "number", "x");
    local last = len(xs) - 1;
    check_order(xs, 0, last);
    given x != x or (outside == "error" and (x < xs[0] or x > xs[last])) {
        raise "x is " + exact(x) + ", but xs go from " + exact(xs[0]) + " to " + exact(xs[last])
            + "; the option \"outside\" may be \"nearest\" or \"extend\"";
    }
    yield outside == "nearest" ? min(max(x, xs[0]), xs[last]) : x;
}

forge segment_of(xs, x) {
    local low = 0;
    local high = len(xs) - 1;
    during high - low > 1 {
        local middle = floor((low + high) / 2);
        given len(xs) > 64 {
            check_order(xs, low, middle);
            check_order(xs, middle, high);
        }
        given xs[middle] <= x { low = middle; } otherwise { high = middle; }
    }
    yield low;
}

// The rise from one point to another, over the run.
forge chord(xs, ys, i, j) {
    given type(ys[i]) != "number" { _expect(ys[i], "number", "ys[" + str(i) + "]"); }
    given type(ys[j]) != "number" { _expect(ys[j], "number", "ys[" + str(j) + "]"); }
    yield (ys[j] - ys[i]) / (xs[j] - xs[i]);
}

forge on_line(xs, ys, k, x) {
    local slope = chord(xs, ys, k, k + 1);
    local from = x < xs[k + 1] ? k : k + 1;
    yield x == xs[from] ? ys[from] : ys[from] + slope * (x - xs[from]);
}

forge on_curve(xs, ys, k, x, slopes) {
    local slope = chord(xs, ys, k, k + 1);
    local t = (x - xs[k]) / (xs[k + 1] - xs[k]);
    yield on_line(xs, ys, k, x) + (x - xs[k]) * (1 - t) * ((slopes[0] - slope) * (1 - t) - (slopes[1] - slope) * t);
}

// At both ends of a segment. A point's pull on the spline at least halves with each point between, so 60 are enough.
forge slopes_of(xs, ys, k) {
    local left = eliminate(xs, ys, max(k - 60, 0), k, 1);
    local right = eliminate(xs, ys, min(k + 61, len(xs) - 1), k + 1, -1);
    local first = (left[0] + left[1] * right[0]) / (1 - left[1] * right[1]);
    yield [first, right[0] + right[1] * first];
}

// Works through the spline's equations from an end, where the first two cubics are one ("not a knot"). Gives a and b
// such that the slope at `to` is a + b times that at the next point.
forge eliminate(xs, ys, from, to, way) {
    local before = xs[from + way] - xs[from];
    local after = xs[from + 2 * way] - xs[from + way];
    local rise = chord(xs, ys, from, from + way);
    local a = 2 * rise; // three points make a parabola
    local b = -1;
    given len(xs) > 3 {
        local both = before + after;
        a = (before + 2 * both) / both * rise + before / both * (before / after) * chord(xs, ys, from + way, from + 2 * way);
        b = -both / after;
    }
    each i in range(from + way, to + way, way) {
        after = xs[i + way] - xs[i];
        local next_rise = chord(xs, ys, i, i + way);
        local pivot = 2 * (before + after) + after * b;
        a = (3 * (after * rise + before * next_rise) - after * a) / pivot;
        b = -before / pivot;
        before = after;
        rise = next_rise;
    }
    yield [a, b];
}
