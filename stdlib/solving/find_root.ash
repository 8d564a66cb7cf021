// usage: find_root(f, low, high)
// help: An x between the bounds at which `f(x)` is 0. `f` must differ in sign at the two.
// topic: Fitting and solving
// arguments: 3
// results: number

forge find_root(f, low, high) {
    yield _as_root_of(f, search(f, low, high));
}

// Chandrupatla's method: inverse quadratic interpolation where the latest three points allow it, and else bisection.
forge search(f, low, high) {
    _expect(f, "function", "f");
    _expect(low, "number", "low");
    _expect(high, "number", "high");
    given not (abs(low) < inf and abs(high) < inf) {
        raise "the bounds are " + exact(low) + " and " + exact(high) + "; they must be finite";
    }
    // The root lies between a, which is the latest point, and b.
    local a = low;
    local b = high;
    local fa = value_at(f, a);
    local fb = value_at(f, b);
    given fa == 0 or fb == 0 { yield fa == 0 ? a : b; }
    given (fa > 0) == (fb > 0) {
        raise "f is " + exact(fa) + " at " + exact(low) + " and " + exact(fb) + " at " + exact(high)
            + "; it must differ in sign there";
    }
    local first_gap = abs(b / 2 - a / 2);
    local checked_gap = first_gap;
    local usual_size = max(finite_size(fa), finite_size(fb));
    local share = 0.5;
    local rounds = 0;
    during yes {
        local x = a + share * (b / 2 - a / 2) * 2;
        local fx = value_at(f, x);
        given fx == 0 { yield x; }
        local stays = (fx > 0) == (fa > 0);
        local c = stays ? a : b;
        local fc = stays ? fa : fb;
        b = stays ? b : a;
        fb = stays ? fb : fa;
        a = x;
        fa = fx;

        local gap = abs(b / 2 - a / 2);
        local best = abs(fa) < abs(fb) ? a : b;
        local least_share = (2 ** -53 * abs(best) + 1e-300) / gap;
        given least_share >= 0.5 {
            given min(abs(fa), abs(fb)) > usual_size {
                raise "f has a pole at " + exact(best) + " and no root: it jumps from " + exact(min(fa, fb)) + " to "
                    + exact(max(fa, fb));
            }
            yield best;
        }
        given gap > first_gap * 2 ** -20 { usual_size = max(usual_size, finite_size(fx)); }

        local along = (a - b) / (c - b);
        local rise = (fa - fb) / (fc - fb);
        local trusts = rise ** 2 < along and (1 - rise) ** 2 < 1 - along;
        rounds++;
        given rounds == 8 { // so that the gap is sure to halve
            trusts = trusts and gap <= checked_gap / 2;
            checked_gap = gap;
            rounds = 0;
        }
        share = fa / (fb - fa) * (fc / (fb - fc)) + (c - a) / (b - a) * (fa / (fc - fa)) * (fb / (fc - fb));
        share = trusts and share == share ? min(max(share, least_share), 1 - least_share) : 0.5;
    }
}

forge value_at(f, x) {
    local y = f(x);
    given type(y) != "number" { _expect(y, "number", "f(" + exact(x) + ")"); }
    given y != y { raise "f(" + exact(x) + ") is nan"; }
    yield y;
}

forge finite_size(y) {
    yield abs(y) < inf ? abs(y) : 0;
}
