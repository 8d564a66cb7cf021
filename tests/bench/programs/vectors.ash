// Small records made and dropped by helper functions: balls that bounce.
local scale = num(argv()[1]);

forge vector(x, y) { yield {"x": x, "y": y}; }
forge plus(a, b) { yield vector(a.x + b.x, a.y + b.y); }
forge times(a, k) { yield vector(a.x * k, a.y * k); }

local balls = [];
during len(balls) < 100 {
    push(balls, {"at": vector(0, 1 + len(balls)), "speed": vector(len(balls) / 10, 0)});
}

local gravity = vector(0, -9.81);
local bounces = 0;
local step = 0;
during step < 7000 * scale {
    each ball in balls {
        ball.speed = plus(ball.speed, times(gravity, 0.01));
        ball.at = plus(ball.at, times(ball.speed, 0.01));
        given ball.at.y < 0 and ball.speed.y < 0 {
            ball.speed = vector(ball.speed.x, -ball.speed.y);
            bounces++;
        }
    }
    step++;
}
say bounces;
