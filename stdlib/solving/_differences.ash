// usage: _differences(evaluate, space, x, y, i, stretch)
// help: How `y`, a number or an array, changes with parameter i: a map of `slope`, `curvature` and the `step` that
//   was taken, times `stretch`. `evaluate` gives none where there is no value. If that is so on both sides, so does this.
// topic: Fitting and solving
// arguments: 6
// results: map, none

forge _differences(evaluate, space, x, y, i, stretch) {
    local room = space.high[i] - space.low[i];
    given room == 0 { yield {"slope": y * 0, "curvature": y * 0, "step": 0}; }
    during yes {
        local step = min(6e-6 * stretch * max(abs(x[i]), space.typical[i] / 16), room / 4);
        local one = change_by(evaluate, space, x, y, i, step);
        local other = change_by(evaluate, space, x, y, i, -step);
        // Beside a bound, both points lie on one side.
        given one == none and other == none { yield none; }
        given one == none { one = change_by(evaluate, space, x, y, i, -2 * step); }
        given other == none { other = change_by(evaluate, space, x, y, i, 2 * step); }
        given one == none or other == none { yield none; }

        // A start near 0 says nothing of a parameter's size, and its step may be lost in rounding.
        given max(abs(one.rise)) < 1e-10 * max(abs(y)) and space.typical[i] < 1 and stretch == 1 {
            space.typical[i] = min(space.typical[i] * 100, 1);
            next;
        }
        local bend = (one.rise / one.run - other.rise / other.run) / (one.run - other.run);
        yield {"slope": one.rise / one.run - bend * one.run, "curvature": 2 * bend, "step": step};
    }
}

forge change_by(evaluate, space, x, y, i, step) {
    local moved = slice(x, 0, len(x));
    moved[i] += step;
    given moved[i] < space.low[i] or moved[i] > space.high[i] or moved[i] == x[i] { yield none; }
    local value = evaluate(moved);
    yield value == none ? none : {"rise": value - y, "run": moved[i] - x[i]};
}
