// usage: brownian_path(times)
// help: A standard Brownian motion at these ascending times, from 0 at time 0.
//   It takes one normal draw for each: the last time first, and then ever finer midpoints.
// topic: Random numbers
// arguments: 1
// results: array

forge brownian_path(times) {
    _expect(times, "array", "times");
    local n = len(times);
    local before = 0;
    each k in range(n) {
        local time = times[k];
        given type(time) != "number" { _expect(time, "number", "times[" + str(k) + "]"); }
        given not (time >= before and time < inf) {
            raise "times has " + exact(time) + " after " + exact(before) + "; they must be finite, and ascend from 0";
        }
        before = time;
    }

    // After the last point, each round puts one between every two that are known. Position -1 is the start.
    // There is a single draw in the code, since each makes a kernel slower to compile.
    local path = zeros(n);
    local step = 1;
    during step < n { step *= 2; }
    local i = n - 1;
    each drawn in range(n) {
        local centre = 0;
        local variance = times[i];
        given drawn > 0 {
            local right = min(i + step, n - 1);
            local start = i < step ? 0 : times[i - step];
            local from = i < step ? 0 : path[i - step];
            local share = times[right] > start ? (times[i] - start) / (times[right] - start) : 0;
            centre = share < 1 ? from + share * (path[right] - from) : path[right];
            variance = share * (times[right] - times[i]);
        }
        path[i] = centre + sqrt(variance) * random_normal();
        i += 2 * step;
        given i >= n - 1 {
            step /= 2;
            i = step - 1;
        }
    }
    yield path;
}
