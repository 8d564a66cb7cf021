// usage: fit(residuals, start), or fit(residuals, start, options)
// help: As `minimize`, for the sum of the squares of the array that `residuals` yields. It adds the standard `errors`
//   of `x`.
// topic: Fitting and solving
// arguments: 2 to 3
// results: map

// Levenberg and Marquardt's method. Each step is a small problem of least squares, on the triangle of the Jacobian and
// the residuals.
forge fit(residuals, start, options) {
    _expect(residuals, "function", "residuals");
    local space = _search_space(start, options);
    space.value = inf;
    space.misses = none;
    local evaluate = forge(x) { yield misses_at(residuals, space, x); };
    local first = evaluate(space.x);
    given first == none { raise "the squares of the residuals have no finite sum at the start, " + exact(start); }
    space.misses = first;
    space.value = dot(first, first);
    local varying = sum(space.low < space.high);
    given len(first) < varying {
        raise str(varying) + " parameters need at least as many residuals, not " + str(len(first));
    }

    local search = {"damping": 1e-3, "scales": zeros(len(space.x))};
    local model = linearised(residuals, evaluate, space, search);
    during improve(evaluate, space, search, model) { model = linearised(residuals, evaluate, space, search); }
    local variance = len(first) > varying ? space.value / (len(first) - varying) : inf;
    local errors = map(range(len(space.x)), forge(i) {
        yield space.low[i] == space.high[i] ? 0 : standard_error(model, i, variance);
    });
    yield {
        "x": _shaped_like(start, space.x), "value": space.value, "calls": space.calls,
        "errors": _shaped_like(start, errors),
    };
}

// None where they are not finite, which marks a point as out of bounds.
forge misses_at(residuals, space, x) {
    given space.calls >= space.most_calls { give_up(space, "it has not converged in " + str(space.calls) + " calls"); }
    space.calls++;
    local misses = residuals(_shaped_like(space.start, x));
    _expect(misses, "array", "what residuals yields");
    given space.misses != none and len(misses) != len(space.misses) {
        raise "there are " + str(len(misses)) + " residuals at " + exact(_shaped_like(space.start, x)) + ", but "
            + str(len(space.misses)) + " at the start";
    }
    attempt {
        yield dot(misses, misses) < inf ? slice(misses, 0, len(misses)) : none;
    } handle (error) {
        each i in range(len(misses)) { _expect(misses[i], "number", "residual " + str(i)); }
        raise error;
    }
}

forge give_up(space, reason) {
    raise reason + "; the best so far is " + exact(space.value) + " at " + exact(_shaped_like(space.start, space.x));
}

forge length_of(xs) {
    yield sqrt(dot(xs, xs));
}

forge jacobian(residuals, evaluate, space) {
    local columns = _exact_slopes(residuals, space, space.x, len(space.misses));
    given columns != none { yield columns; }
    yield map(range(len(space.x)), forge(i) {
        local found = _differences(evaluate, space, space.x, space.misses, i, 1);
        given found == none { give_up(space, "the residuals are not finite on either side"); }
        yield found.slope;
    });
}

forge linearised(residuals, evaluate, space, search) {
    local triangle = _triangle_of(concat(jacobian(residuals, evaluate, space), [space.misses]));
    local misses = pop(triangle);
    local lengths = map(triangle, length_of);
    given max(lengths) == 0 and space.value > 0 and sum(space.low < space.high) > 0 {
        give_up(space, "no parameter moves the residuals here");
    }
    search.scales = max(search.scales, lengths);
    local slopes = map(triangle, forge(own) { yield dot(own, misses); });
    local held = ((space.x <= space.low) & (slopes >= 0)) | ((space.x >= space.high) & (slopes <= 0)) | (lengths <= 0);
    yield {"columns": triangle, "misses": misses, "lengths": lengths, "slopes": slopes, "held": held};
}

// The weights of the chosen columns that come nearest to the target, each at a price. The others are 0.
forge ridge_weights(model, chosen, prices, target) {
    local weights = zeros(len(model.columns));
    given len(chosen) == 0 { yield weights; }
    local rows = concat(transpose(select(model.columns, chosen)), identity(len(chosen)) * select(prices, chosen));
    local found = least_squares(rows, concat(target, zeros(len(chosen))));
    each k in range(len(chosen)) { weights[chosen[k]] = found[k]; }
    yield weights;
}

forge combined(model, weights) {
    yield sum(transpose(transpose(model.columns) * weights));
}

// A parameter that would leave its bound is held too.
forge step_with(space, model, prices) {
    local all = range(len(space.x));
    local step = ridge_weights(model, select(all, ~model.held), prices, -model.misses);
    local leaving = ((space.x <= space.low) & (step < 0)) | ((space.x >= space.high) & (step > 0));
    yield sum(leaving) == 0 ? step : ridge_weights(model, select(all, ~(model.held | leaving)), prices, -model.misses);
}

// Moves to a better point, or gives `no` at the minimum.
forge improve(evaluate, space, search, model) {
    local sizes = max(abs(space.x), space.typical / 16);
    local full_step = step_with(space, model, model.lengths * 1e-11);
    local reach = max(abs(full_step) / sizes);
    given reach <= 1e-12 or length_of(combined(model, full_step)) ** 2 <= 1e-18 * space.value { yield no; }
    local growth = 2;
    during yes {
        local step = step_with(space, model, search.scales * sqrt(search.damping));
        given max(abs(step) / sizes) <= 1e-13 { stop; }
        local x = min(max(space.x + step, space.low), space.high);
        local misses = evaluate(x);
        local value = misses == none ? inf : dot(misses, misses);
        given value < space.value {
            local promised = space.value - length_of(model.misses + combined(model, x - space.x)) ** 2;
            local kept = promised > 0 ? min((space.value - value) / promised, 1) : 0;
            search.damping = max(search.damping * max(0.1, 1 - (2 * kept - 1) ** 3), 1e-22);
            space.x = x;
            space.value = value;
            space.misses = misses;
            yield yes;
        }
        search.damping *= growth;
        growth *= 2;
    }
    // Rounding stops the descent a little short, where the residuals are all but square to every column.
    local lean = max(where(model.held, 0, abs(model.slopes) / model.lengths));
    given reach > 1e-6 and lean > 1e-5 * sqrt(space.value) {
        give_up(space, "no step lowers the sum of squares, although it has a slope; for residuals with kinks or noise, use minimize");
    }
    yield no;
}

// It is infinite for a parameter that the others can stand in for.
forge standard_error(model, i, variance) {
    local others = filter(range(len(model.columns)), forge(k) { yield k != i and model.lengths[k] > 0; });
    local own = model.columns[i];
    local alone = length_of(own - combined(model, ridge_weights(model, others, model.lengths * 1e-12, own)));
    yield alone > 1e-8 * model.lengths[i] ? sqrt(variance) / alone : inf;
}
