// usage: minimize(f, start), or minimize(f, start, options)
// help: A map of the `x` near `start` at which `f` is least, that `value`, and the `calls` of `f`. `start` is a number,
//   or an array or map of them. The options `"low"` and `"high"` bound it.
// topic: Fitting and solving
// arguments: 2 to 3
// results: map

// A quasi-Newton method comes first. Unless it ends at a minimum that is plainly smooth, the simplex method goes on.
forge minimize(f, start, options) {
    _expect(f, "function", "f");
    local space = _search_space(start, options);
    space.value = inf; // at space.x, the best point so far
    local evaluate = forge(x) { yield value_at(f, space, x); };
    given evaluate(space.x) == none { raise "f is not finite at the start, " + exact(start); }
    given not descend(f, evaluate, space) { _simplex_search(evaluate, space); }
    yield {"x": _shaped_like(start, space.x), "value": space.value, "calls": space.calls};
}

// None where f is nan or inf, which marks a point as out of bounds.
forge value_at(f, space, x) {
    given space.calls >= space.most_calls { give_up(space, "it has not converged in " + str(space.calls) + " calls"); }
    given not (max(abs(x)) < 1e150) { give_up(space, "f keeps falling as x grows"); }
    space.calls++;
    local y = f(_shaped_like(space.start, x));
    given type(y) != "number" { _expect(y, "number", "f(" + exact(_shaped_like(space.start, x)) + ")"); }
    given y < space.value {
        space.x = x;
        space.value = y;
    }
    given y == -inf { give_up(space, "f has no least value"); }
    yield y < inf ? y : none;
}

forge give_up(space, reason) {
    raise reason + "; the best so far is " + exact(space.value) + " at " + exact(_shaped_like(space.start, space.x));
}

// BFGS, on the parameters that no bound holds back.
forge descend(f, evaluate, space) {
    local here = surveyed(f, evaluate, space, space.x, space.value, none);
    local inverse = none; // of the Hessian
    local has_moved = no;
    each round in range(200 + 20 * len(space.x)) {
        given here == none { yield no; }
        local is_fresh = inverse == none;
        given is_fresh { inverse = identity(len(here.x)) * here.compliance; }
        local step = newton_step(inverse, here);
        local plain_step = where(here.held, 0, -here.slopes * here.compliance);
        local is_close = is_negligible(step, here) and is_negligible(plain_step, here);
        local found = is_close ? none : along(evaluate, space, here, step);
        given found == none {
            given not here.is_measured {
                here = surveyed(f, evaluate, space, here.x, here.y, none);
                next;
            }
            given is_close or is_fresh {
                // A start without any slope may be a saddle.
                given not has_moved or not is_smooth_minimum(evaluate, space, here) { yield no; }
                evaluate(within(space, here.x + step));
                yield yes;
            }
            inverse = none;
            next;
        }
        has_moved = yes;
        local there = surveyed(f, evaluate, space, found.x, found.y, here.curvatures);
        given there != none { inverse = updated(inverse, there.x - here.x, there.slopes - here.slopes); }
        here = there;
    }
    yield no;
}

// The curvatures only set scales. So where the slopes are exact, earlier ones serve until the descent halts.
forge surveyed(f, evaluate, space, x, y, earlier) {
    local exact_slopes = _exact_slopes(f, space, x, none);
    local is_measured = exact_slopes == none or earlier == none;
    local slopes = exact_slopes == none ? [] : exact_slopes;
    local curvatures = is_measured ? [] : earlier;
    each i in range(is_measured ? len(x) : 0) {
        local found = _differences(evaluate, space, x, y, i, 1);
        given found == none or not (abs(found.slope) + abs(found.curvature) < inf) { yield none; }
        given exact_slopes == none { push(slopes, found.slope); }
        push(curvatures, found.curvature);
    }
    local sizes = max(abs(x), space.typical);
    yield {
        "x": x, "y": y, "slopes": slopes, "curvatures": curvatures, "sizes": sizes, "is_measured": is_measured,
        "compliance": 1 / max(abs(curvatures), abs(slopes) / sizes, 1e-150), // so that no step exceeds its size
        "held": ((x <= space.low) & (slopes >= 0)) | ((x >= space.high) & (slopes <= 0)),
    };
}

forge newton_step(inverse, here) {
    local free = inverse;
    each i in select(range(len(here.x)), here.held) {
        local pivot = free[i];
        given pivot[i] > 0 { free = map(free, forge(row) { yield row - pivot * (row[i] / pivot[i]); }); }
    }
    local slopes = where(here.held, 0, here.slopes);
    yield where(here.held, 0, map(free, forge(row) { yield -dot(row, slopes); }));
}

forge updated(inverse, move, turn) {
    local curvature = dot(move, turn);
    given not (curvature > 1e-10 * dot(abs(move), abs(turn))) { yield inverse; }
    local image = map(inverse, forge(row) { yield dot(row, turn) / curvature; });
    local weight = (1 + dot(turn, image)) / curvature;
    yield map(range(len(move)), forge(i) {
        yield inverse[i] + move * (weight * move[i] - image[i]) - image * move[i];
    });
}

forge is_negligible(step, here) {
    yield max(abs(step) / here.sizes) <= 1e-10 or abs(dot(step, here.slopes)) <= 1e-14 * abs(here.y);
}

forge within(space, x) {
    yield min(max(x, space.low), space.high);
}

// A point along the step that is clearly lower, or none. It tries the first bound on the way, or it would only creep
// up to that.
forge along(evaluate, space, here, step) {
    local distances = (where(step > 0, space.high, space.low) - here.x) / step;
    local first_bound = min(where(distances > 0, distances, inf)) * (1 + 2 ** -40);
    local length = min(1, 10 / max(abs(step) / here.sizes));
    during max(abs(step) / here.sizes) * length > 1e-11 {
        local x = within(space, here.x + step * length);
        local promised = dot(x - here.x, here.slopes);
        local y = promised < 0 ? evaluate(x) : none;
        given y != none and y < here.y and y - here.y <= 1e-4 * promised {
            during y - here.y < 0.8 * promised { // it has hardly begun to level off
                length *= 4;
                local further = within(space, here.x + step * length);
                local lower = evaluate(further);
                given lower == none or lower >= y { stop; }
                x = further;
                y = lower;
                promised = dot(x - here.x, here.slopes);
            }
            yield {"x": x, "y": y};
        }
        local shorter = length * (y == none ? 0.3 : min(max(promised / (promised - (y - here.y)) / 2, 0.1), 0.5));
        length = shorter < first_bound and first_bound < length ? first_bound : shorter;
    }
    yield none;
}

// At a kink the curvature seems to grow as the step shrinks.
forge is_smooth_minimum(evaluate, space, here) {
    each i in select(range(len(here.x)), ~here.held) {
        local wide = _differences(evaluate, space, here.x, here.y, i, 16);
        given wide == none or not (wide.curvature > 0) { yield no; }
        local rounding = 1e-12 * abs(here.y) / wide.step ** 2;
        given here.curvatures[i] > 3 * wide.curvature + rounding { yield no; }
        local distance = abs(here.slopes[i]) / wide.curvature;
        given distance > 1e-6 * here.sizes[i] and distance * abs(here.slopes[i]) > 1e-10 * abs(here.y) { yield no; }
    }
    yield yes;
}
