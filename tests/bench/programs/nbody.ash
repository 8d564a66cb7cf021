// Records of floats: five bodies under gravity.
local scale = num(argv()[1]);

forge body(x, y, z, vx, vy, vz, mass) {
    yield {"x": x, "y": y, "z": z, "vx": vx, "vy": vy, "vz": vz, "mass": mass};
}

forge advance(bodies, dt) {
    local n = len(bodies);
    local i = 0;
    during i < n {
        local a = bodies[i];
        local j = i + 1;
        during j < n {
            local b = bodies[j];
            local dx = a.x - b.x;
            local dy = a.y - b.y;
            local dz = a.z - b.z;
            local squared = dx * dx + dy * dy + dz * dz;
            local pull = dt / (squared * sqrt(squared));
            a.vx -= dx * b.mass * pull;
            a.vy -= dy * b.mass * pull;
            a.vz -= dz * b.mass * pull;
            b.vx += dx * a.mass * pull;
            b.vy += dy * a.mass * pull;
            b.vz += dz * a.mass * pull;
            j++;
        }
        i++;
    }
    each b in bodies {
        b.x += dt * b.vx;
        b.y += dt * b.vy;
        b.z += dt * b.vz;
    }
}

local bodies = [
    body(0, 0, 0, 0, 0, 0, 40),
    body(5, 0, 0.1, 0, 2.8, 0, 0.04),
    body(0, 9.5, -0.4, -2, 0, 0, 0.01),
    body(-19, 0, 0.2, 0, -1.4, 0, 0.002),
    body(0, -30, 0.3, 1.1, 0, 0, 0.002),
];
local step = 0;
during step < 100000 * scale {
    advance(bodies, 0.01);
    step++;
}
say floor(bodies[1].x * 1000000);
