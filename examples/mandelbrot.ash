// The Mandelbrot set, drawn in text, and its area by counting pixels. The true area is about 1.5066.
// An argument sets the width in pixels.
local width = len(argv()) > 1 ? num(argv()[1]) : 200;

local limit = 2000;
local pixel = 2.5 / width;

forge steps_to_escape(cx, cy) {
    local x = 0;
    local y = 0;
    local steps = 0;
    during steps < limit and x * x + y * y <= 4 {
        local next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
        steps++;
    }
    yield steps;
}

local image = parallel_map(width * width, forge(i) {
    yield steps_to_escape(-2 + (i % width + 0.5) * pixel, -1.25 + (floor(i / width) + 0.5) * pixel);
});

local inside = 0;
each steps in image {
    given steps == limit { inside++; }
}
local area = inside * pixel ** 2;
say "area: " + str(area);

each row in range(24) {
    local line = "";
    each place in range(60) {
        local steps = image[floor((row + 0.5) / 24 * width) * width + floor((place + 0.5) / 60 * width)];
        line += steps == limit ? "#" : steps > 8 ? "+" : steps > 4 ? "." : " ";
    }
    say line;
}
given not (abs(area - 1.5066) < 0.005 + 3 / width) { raise "the area is wrong"; }
