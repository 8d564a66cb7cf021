// usage: _simplex_search(evaluate, space)
// help: Nelder and Mead's method around `space.x`, which `evaluate` keeps at the best point.
// topic: Fitting and solving
// arguments: 2
// results: none

// A simplex can flatten and stall on a ridge or a wall, and one that has that point as a corner often stalls there
// again. So each run starts from corners scattered around it, until two more have come to the same value or eight have
// found nothing lower.
forge _simplex_search(evaluate, space) {
    local agreeing = 0;
    local idle = 0;
    local runs = 0;
    during agreeing < 2 and idle < 8 {
        local before = {"x": space.x, "y": space.value};
        local found = contract(evaluate, space, scattered(evaluate, space, runs % 2 == 0 ? 0.1 : 0.01));
        local distance = max(abs(found.x - before.x) / max(abs(before.x), space.typical));
        local agrees = abs(found.y - before.y) <= 1e-12 * abs(before.y) or distance <= 1e-8;
        local gains = not agrees and found.y < before.y;
        agreeing = gains ? 0 : agreeing + (agrees ? 1 : 0);
        idle = gains ? 0 : idle + 1;
        runs++;
    }
    yield none;
}

// The offsets come from the count of calls, since a draw would move the script's own random numbers.
forge scattered(evaluate, space, spread) {
    local centre = space.x;
    local reach = min(max(abs(centre), space.typical), space.high - space.low) * spread;
    yield map(range(sum(space.low < space.high) + 1), forge(k) {
        each tries in range(20) {
            local offset = reach * sin((range(len(centre)) + space.calls * len(centre)) ** 2) * 0.7 ** tries;
            local x = centre + offset;
            local corner = corner_at(evaluate, space, where((x < space.low) | (x > space.high), centre - offset, x));
            given corner.y < inf { yield corner; }
        }
        yield {"x": space.x, "y": space.value};
    });
}

forge corner_at(evaluate, space, x) {
    local inside = min(max(x, space.low), space.high);
    local y = evaluate(inside);
    yield {"x": inside, "y": y == none ? inf : y};
}

// Gives the best corner of the simplex that is left.
forge contract(evaluate, space, corners) {
    local n = len(corners) - 1;
    local gentle = 1 / max(n, 2); // Gao and Han's factors, which suit many dimensions
    during yes {
        corners = select(corners, argsort(column(corners, "y")));
        local best = corners[0];
        local worst = corners[n];
        local points = column(corners, "x");
        local width = max(map(abs(points - best.x) / max(abs(best.x), space.typical), max));
        given width <= 1e-10 or (width <= 1e-4 and worst.y - best.y <= 1e-14 * abs(best.y)) { yield best; }

        local centre = mean(slice(points, 0, n));
        local away = centre - worst.x;
        local trial = corner_at(evaluate, space, centre + away);
        given trial.y < best.y {
            local further = corner_at(evaluate, space, centre + away * (1 + 2 * gentle));
            corners[n] = further.y < trial.y ? further : trial;
        } otherwise given trial.y < corners[n - 1].y {
            corners[n] = trial;
        } otherwise {
            local nearer = corner_at(evaluate, space, centre + away * ((trial.y < worst.y ? 1 : -1) * (0.75 - gentle / 2)));
            given nearer.y < min(trial.y, worst.y) {
                corners[n] = nearer;
                next;
            }
            each i in range(1, n + 1) { corners[i] = corner_at(evaluate, space, best.x + (points[i] - best.x) * (1 - gentle)); }
        }
    }
}
