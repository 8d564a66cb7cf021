local today = {"spot": 100, "vol": 0.2, "level": 110, "fee": 1};
forge price(m) { yield m.spot * exp(m.vol * random_normal()); }

forge refused(line, input, work) {
    attempt { work(); } handle (error) {
        each part in [":" + str(line) + " ", "`" + input + "`", "\"method\": \"bump\""] { assert(contains(error, part), error); }
        assert(not contains(error, "`fee`"), error);
        yield error;
    }
    raise "the jump of line " + str(line) + " was not found";
}

forge jumps(line, input, model) {
    local error = refused(line, input, forge() { sensitivities(4000, 1, today, model); });
    assert(contains(error, "smooth_step"), error);
}

jumps(18, "spot", forge(m) { yield price(m) > m.level ? m.fee : 0; });
jumps(19, "level", forge(m) { yield (price(m) > m.level) * 3; });
jumps(20, "spot", forge(m) { yield floor(price(m)) + m.fee; });
jumps(21, "vol", forge(m) { yield round(price(m), 2); });
jumps(22, "level", forge(m) { yield price(m) % m.level; });
jumps(23, "vol", forge(m) { yield random_poisson(m.vol) * m.fee; });
jumps(24, "vol", forge(m) { yield random_binomial(10, m.vol); });
jumps(25, "vol", forge(m) { yield random() < m.vol / 100 ? 1000 : m.fee; });
jumps(26, "spot", forge(m) { yield max(price(m) - m.level, 0) == 0 ? m.fee : 0; });
jumps(27, "spot", forge(m) { local s = price(m); yield s + (s > m.level ? 0.05 : 0); });
jumps(28, "spot", forge(m) { yield [1, 5][argmax([price(m), m.level])]; });
jumps(29, "spot", forge(m) { local n = 0; each i in range(m.spot) { n += random(); } yield n; });
jumps(30, "vol", forge(m) { yield atan2(random_normal() + m.vol, -1); });
jumps(35, "level", forge(m) {
    local s = m.spot;
    each day in range(20) {
        s *= exp(m.vol * random_normal() / 5);
        given s > m.level * 1.3 { yield 0; }
    }
    yield max(s - 100, 0);
});

// A default that only a few samples meet, beside a smooth part.
refused(42, "p", forge() {
    sensitivities(200000, 1, {"p": 5e-5, "x": 2}, forge(m) { yield (random() < m.p ? 1e4 : 0) + m.x * m.p * random(); });
});

// Without draws, a jump matters at the point itself, or on stairs.
refused(46, "x", forge() { gradient(forge(x) { yield floor(x); }, 2); });
refused(47, "x", forge() { gradient(forge(r) { yield r == 0 ? 10 : (1 - exp(-10 * r)) / r; }, 0); });
refused(54, "x", forge() {
    gradient(forge(square) {
        local low = 0;
        local high = 9;
        each round in range(60) {
            local middle = (low + high) / 2;
            given middle * middle < square { low = middle; } otherwise { high = middle; }
        }
        yield low;
    }, 2);
});
attempt { say gradient(forge(p) { yield find_root(forge(x) { yield x + (x > 1) - p; }, 0, 5); }, 1.5); } handle (error) {
    assert(contains(error, "jumps across 0"), error);
}
refused(62, "x", forge() { gradient(forge(k) { yield integrate(forge(z) { yield z > k ? normal_pdf(z) : 0; }, -8, 8); }, 0.3); });
assert_equal(gradient(forge(x) { yield floor(x) * x; }, 2.5), 2);
assert_equal(gradient(forge(x) { yield x > 1 ? 5 + x : 0; }, 1.0001), 1);
assert_equal(sensitivities(100, 1, today, forge(m) { yield m.vol > 0.21 ? 7 : m.spot; }).gradient.spot, 1);

// All these are the same call.
local plain = sensitivities(4000, 1, today, forge(m) { yield max(price(m) - m.level, 0); });
each model in [
    forge(m) { local s = price(m); given s > m.level { yield s - m.level; } yield 0; },
    forge(m) { local s = price(m); yield (s >= m.level) * (s - m.level); },
    forge(m) { local s = price(m); yield log(s / m.level) < 0 ? 0 : s - m.level; },
    forge(m) { local s = price(m); yield (abs(s - m.level) + s - m.level) / 2; },
    forge(m) { yield sort([price(m), m.level])[1] - m.level; },
    forge(m) { local both = [price(m), m.level]; yield both[argmax(both)] - m.level; },
    forge(m) { local s = price(m); yield m.vol > 0.21 and s > 1e9 ? 1 : s > m.level ? s - m.level : 0; },
] {
    assert_equal(sensitivities(4000, 1, today, model).gradient, plain.gradient, 1e-12);
}

// A table that is read by `floor`, with straight lines between its points.
local squares = range(400) ** 2;
local lines = sensitivities(4000, 1, today, forge(m) {
    local s = min(price(m), 390);
    local below = floor(s);
    yield squares[below] + (s - below) * (squares[below + 1] - squares[below]);
});
assert(abs(lines.gradient.spot / (2 * lines.mean / 100) - 1) < 1e-3);

// A move that would make a loop endless is given up.
local series = sensitivities(200, 1, 0.9, forge(ratio) {
    local term = random();
    local total = 0;
    during term > 1e-13 { total += term; term = min(term * ratio, 1); }
    yield total;
});
assert_equal(series.gradient, 10 * series.mean, 1e-8);
say "done";
