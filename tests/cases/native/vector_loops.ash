// Loops that machine code runs several rounds at a time, at every length around a vector's.
forge wave(n, k) { yield map(range(n), forge(i) { yield (i * k % 13 - 6) / 3; }); }

// Depends on every bit of every element, and on their order.
local digest = 0;
forge absorb(value) {
    each byte in exact(value) { digest = (digest * 31 + ord(byte)) % 1000000007; }
}

forge check(name, work) {
    digest = 0;
    each n in [0, 1, 15, 16, 17, 18, 19, 23, 24, 25, 63, 64, 65, 71, 100] {
        local x = wave(n, 5);
        local y = wave(n, 3);
        absorb([work(x, y), x, y]);
    }
    say name + " " + str(digest);
}

local rate = 0.3;
local total = 0;
local next_free = 0;
forge soft(v) { given v < 0 { yield v * 0.1; } yield v; }

check("axpy", forge(x, y) { each i in range(len(x)) { y[i] = 0.1 * x[i] + y[i]; } });
check("helper", forge(x, y) { local i = 0; during i <= len(x) - 1 { x[i] = soft(x[i] - y[i]); i++; } });
check("math", forge(x, y) {
    each i in range(len(x)) { y[i] = min(x[i], -y[i], 1) * max(x[i], 0) + sqrt(abs(x[i])) - floor(i / 3); }
});
check("guarded root", forge(x, y) { each i in range(len(x)) { y[i] = x[i] > 0 ? sqrt(x[i]) : -1; } });
check("edges", forge(x, y) {
    local n = len(x);
    each i in range(n) { y[i] = (i > 0 ? x[i - 1] : 0) + (i < n - 1 ? x[i + 1] : 0) - 2 * x[i]; }
});
check("ring", forge(x, y) {
    local n = len(x);
    each i in range(n) { y[i] = x[(i + n - 1) % n] + x[min(i + 1, n - 1)] * x[n - 1 - i] + 1 / ((i - 6) % 3); }
});
check("pivot", forge(x, y) { each i in range(len(x)) { x[i] = min(x[i], x[floor(len(x) / 2)] + abs(y[i])); } });
check("branches", forge(x, y) {
    each i in range(len(x)) {
        given x[i] == 0 { next; }
        given x[i] > 1 and y[i] < 1 { x[i] = 1; } otherwise given y[i] { y[i] /= x[i]; } otherwise { y[i] = x[i] < 0; }
    }
});
check("falling", forge(x, y) {
    local i = len(x) - 1;
    during i > 2.5 { x[i] = max(x[i], x[i - 3] + y[i]); i--; }
    yield i;
});
check("ahead", forge(x, y) { each i in range(len(x) - 1) { x[i] = (x[i] + x[i + 1]) / 2; } });
check("each", forge(x, y) { local i = 0; each v in x { y[i] = v * v; i++; } yield i; });
check("results", forge(x, y) {
    local error = 0.1; local worst = 0; local least = 9; local count = 0;
    each i in range(len(x)) {
        y[i] = x[i] * 1e15 + y[i];
        error -= y[i] / 7;
        worst = max(worst, abs(y[i]));
        given x[i] < least { least = x[i]; }
        given x[i] > 0 { count++; }
    }
    yield [error, worst, least, count];
});

forge with_file_variables(x, y) {
    next_free = 0;
    during next_free < len(x) { y[next_free] += rate * x[next_free]; total += y[next_free]; next_free++; }
    yield [total, next_free];
}
check("file variables", with_file_variables);

local n = 40;
local u = map(range(n), forge(i) { yield wave(n, i); });
local v = zeros(n, n);
each step in range(3) {
    each i in range(1, n - 1) {
        each j in range(1, n - 1) { v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]); }
    }
    local old = u;
    u = v;
    v = old;
}
absorb(u);
say digest;
