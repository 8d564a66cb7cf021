// usage: integrate(f, low, high), or integrate(f, low, high, options)
// help: The integral of `f` between the bounds, which may be infinite.
// topic: Fitting and solving
// arguments: 3 to 4
// results: number

// The range is cut into two or four pieces, each a function of a u from 0 to 1. Beside an end, x moves as u^2, which
// makes a root there smooth, and towards infinity as 1 / u^2. The interval of u with the largest error is halved
// until the errors add up to little enough.
forge integrate(f, low, high, options) {
    _expect(f, "function", "f");
    _expect(low, "number", "low");
    _expect(high, "number", "high");
    given options != none { _check_options(options, ["tolerance"]); }
    local tolerance = _option(options, "tolerance", 1e-10);
    given not (tolerance >= 1e-14 and tolerance < 1) {
        raise "the tolerance is " + exact(tolerance) + ", not a number from 1e-14 up to 1";
    }
    given low != low or high != high { raise "the bounds are " + exact(low) + " and " + exact(high); }
    given low == high { yield 0; }

    local span = {"low": min(low, high), "high": max(low, high), "largest": 0, "gone": [0, 0, 0, 0]};
    local count = span.low == -inf and span.high == inf ? 4 : 2;
    local pieces = range(count);
    local starts = zeros(count);
    local widths = starts + 1;
    local areas = zeros(count);
    local errors = zeros(count);
    local sizes = zeros(count); // integrals of the magnitude
    local measured = 0;
    local halved = -1;
    during yes {
        // With one call of the rule, a kernel holds f only once.
        local i = halved >= 0 ? halved : measured;
        measured += halved >= 0 ? 0 : 1;
        halved = -1;
        local part = measure(f, span, pieces[i], starts[i], widths[i]);
        areas[i] = part.area;
        errors[i] = part.error;
        sizes[i] = part.size;
        given measured < len(pieces) { next; }

        local area = sum(areas) * (low < high ? 1 : -1) + 0;
        local error = sum(errors);
        local size = sum(sizes);
        // While f has been 0 everywhere, a narrow peak may have been missed.
        given size > 0 ? error <= tolerance * size and size < inf : measured >= 256 { yield area; }
        halved = argmax(size > 0 ? errors : widths);
        local width = widths[halved] / 2;
        local middle = point_at(span, pieces[halved], starts[halved] + width);
        // Farther out, a power of x in f would overflow, and so cut off a tail that has no end.
        local finest = max(starts[halved] * 2 ** -50, middle.is_far ? 1e-30 : 1e-100);
        given measured == 4000 or not (size < inf) or width < finest {
            raise "it does not converge: the best estimate is " + exact(area) + ", give or take " + str(error)
                + ". f is hardest near " + str(middle.x)
                + "; split the range there, or ask for less with the option \"tolerance\"";
        }
        widths[halved] = width;
        push(pieces, pieces[halved]);
        push(starts, starts[halved] + width);
        push(widths, width);
        push(areas, 0);
        push(errors, 0);
        push(sizes, 0);
    }
}

forge point_at(span, piece, u) {
    local is_finite = span.low > -inf and span.high < inf;
    local from_high = is_finite ? piece == 1 : span.high < inf or piece >= 2;
    local end = from_high ? span.high : span.low;
    local origin = abs(end) < inf ? end : 0;
    local reach = is_finite ? span.high / 2 - span.low / 2 : 1 + abs(origin) / 1024;
    local is_far = not is_finite and piece % 2 == 1;
    local distance = is_far ? reach / (u * u) : reach * (u * u);
    yield {"x": from_high ? origin - distance : origin + distance, "slope": 2 * (distance / u), "is_far": is_far};
}

// Kronrod's rule of 15 points, whose distance from Gauss's of 7 is the error. A jump beyond the outermost point would
// escape both, so f at each end is compared with the polynomial through the points too. That also tells
// where the two rules agree only by chance.
forge measure(f, span, piece, start, width) {
    local nodes = [
        1, 0.9957276855604064, 0.9745539561713793, 0.9324322116798845, 0.8707655927996972, 0.7930436177338456,
        0.7029225756886985, 0.6038924775039493, 0.5, 0.39610752249605075, 0.2970774243113014, 0.20695638226615443,
        0.12923440720030277, 0.06756778832011547, 0.025446043828620736, 0.00427231443959368, 0,
    ];
    local kronrod = [
        0, 0.011467661005264612, 0.03154604631498928, 0.052395005161125094, 0.07032662985776296,
        0.08450236331963396, 0.09517528903239271, 0.10221647003764944, 0.10474107054236391,
    ];
    local gauss = [0, 0, 0.06474248308443485, 0, 0.13985269574463832, 0, 0.19091502525255946, 0, 0.2089795918367347];
    local misfit = [
        -1, 1.4539837311033124, -0.7066739934045738, 0.4200471997208829, -0.2914186959199906, 0.22117597022489272,
        -0.17457035156224132, 0.13978343178290836, -0.11292917291898148, 0.09168729684857096, -0.07377897964426246,
        0.057719118618911436, -0.04325081597817398, 0.030438309530367934, -0.01845157704696343, 0.006238528645340283, 0,
    ];
    local area = 0;
    local rough = 0;
    local size = 0;
    local at_end = 0;
    local at_start = 0;
    each k in range(start > 0 ? 17 : 16) {
        local y = height_at(f, span, piece, start + width * nodes[k], k == 0 or k == 16);
        given k < 16 { at_end += misfit[k] * y; }
        given k > 0 { at_start += misfit[16 - k] * y; }
        given k == 0 or k == 16 { next; }
        local mirrored = min(k, 16 - k);
        area += kronrod[mirrored] * y;
        rough += gauss[mirrored] * y;
        size += kronrod[mirrored] * abs(y);
    }
    local unseen = (abs(at_end) < inf ? abs(at_end) : 0) + (start > 0 and abs(at_start) < inf ? abs(at_start) : 0);
    yield {"area": area * width, "error": (abs(area - rough) + unseen / 8) * width, "size": size * width};
}

// Far out, exp(x) * normal_pdf(x) is inf * 0. Beyond a point where f had died away, that counts as 0.
forge height_at(f, span, piece, u, is_optional) {
    local point = point_at(span, piece, u);
    local y = f(point.x);
    given type(y) != "number" { _expect(y, "number", "f(" + exact(point.x) + ")"); }
    local height = y == 0 ? 0 : y * point.slope;
    given abs(y) < inf {
        span.largest = max(span.largest, abs(height));
        given point.is_far and u < 0.2 and abs(height) <= span.largest * 1e-30 {
            span.gone[piece] = max(span.gone[piece], u);
        }
        yield height;
    }
    given y != y and u < span.gone[piece] { yield 0; }
    given not is_optional { raise "f(" + exact(point.x) + ") is " + exact(y); }
    yield y;
}
