// usage: brownian_path(times)
// help: A standard Brownian motion at these ascending times, from 0 at time 0.
//   It takes one normal draw for each: the last time first, and then ever finer midpoints.
// topic: Random numbers
// arguments: 1
// results: array

forge brownian_path(times) {
    given type(times) != "array" { raise "times is not an array"; }
    local n = len(times);
    local before = 0;
    each time in times {
        given type(time) != "number" { raise "times holds " + str(time) + ", which is no number"; }
        given not (time >= before and time < 1 / 0) {
            raise "times has " + exact(time) + " after " + exact(before) + "; they must be finite, and ascend from 0";
        }
        before = time;
    }
    local path = zeros(n);
    given n == 0 { yield path; }
    path[n - 1] = sqrt(times[n - 1]) * random_normal();

    // Each round puts a point between every two that are known. Position -1 is the start.
    local step = 1;
    during step * 2 < n { step *= 2; }
    during step >= 1 {
        local i = step - 1;
        during i < n - 1 {
            local right = min(i + step, n - 1);
            local start = i < step ? 0 : times[i - step];
            local from = i < step ? 0 : path[i - step];
            local share = times[right] > start ? (times[i] - start) / (times[right] - start) : 0;
            local between = share < 1 ? from + share * (path[right] - from) : path[right];
            path[i] = between + sqrt(share * (times[right] - times[i])) * random_normal();
            i += 2 * step;
        }
        step /= 2;
    }
    yield path;
}
