#include "long_script.h"

#include <algorithm>

namespace bench {

namespace {

// In each copy, `#` is a number of its own, so that no two functions are the same.
constexpr const char* kSections[] = {
    R"(// Orders and their totals.
forge order#(id, item, count, price) {
    yield {"id": id, "item": item, "count": count, "price": price, "batch#": no};
}

forge totals#(orders) {
    local sums = {};
    each order in orders {
        given order.count <= 0 { next; }
        local amount = order.count * order.price;
        given amount > 100 + # { amount *= 0.95; }
        given has(sums, order.item) {
            sums[order.item] += amount;
        } otherwise {
            sums[order.item] = amount;
        }
    }
    yield sums;
}

local orders# = [];
each item in ["coal", "peat", "flint", "coal"] {
    push(orders#, order#(len(orders#), item, len(item) + #, 2.5));
}
say totals#(orders#);

)",
    R"(// A damped spring, by small steps.
forge force#(position, speed) { yield -(1 + # / 100) * position - 0.1 * speed; }

forge settle#(position, steps) {
    local speed = 0;
    local peak = 0;
    local step = 0;
    during step < steps {
        speed += force#(position, speed) * 0.01;
        position += speed * 0.01;
        given abs(speed) > peak { peak = abs(speed); }
        step++;
    }
    yield {"position": position, "peak": peak};
}

say "peak speed " + str(settle#(#, 50).peak);

)",
    R"(// Settings from text.
forge setting#(line) {
    local parts = split(line, "=");
    given len(parts) != 2 { raise "bad line in section #: " + line; }
    yield [lower(trim(parts[0])), num(parts[1])];
}

forge settings#(text) {
    local found = {"errors": 0};
    each line in split(text, "\n") {
        given line == "" or starts_with(line, ";") { next; }
        attempt {
            local pair = setting#(line);
            found[pair[0]] = pair[1];
        } handle (error) {
            found.errors++;
        }
    }
    yield found;
}

say settings#("Width = #\n; a note\nheight=4\noops");

)",
    R"(// The cheapest way across a grid.
forge grid#(size) {
    local rows = [];
    during len(rows) < size {
        local row = [];
        during len(row) < size { push(row, (len(rows) * 7 + len(row) * #) % 10); }
        push(rows, row);
    }
    yield rows;
}

forge cheapest#(costs) {
    local n = len(costs);
    local i = 1;
    during i < n {
        local j = 0;
        during j < n {
            local best = costs[i - 1][j];
            given j > 0 and costs[i - 1][j - 1] < best { best = costs[i - 1][j - 1]; }
            costs[i][j] += best + #;
            j++;
        }
        i++;
    }
    yield costs[n - 1][n - 1];
}

say cheapest#(grid#(6));

)",
    R"(// A ranking.
local limit# = # % 5;

forge mean#(values) {
    given len(values) == 0 { yield none; }
    yield reduce(values, forge(sum, x) { yield sum + x; }, 0) / len(values);
}

forge ranking#(players) {
    local active = filter(players, forge(player) { yield player.score > limit#; });
    sort(active, forge(a, b) { yield b.score - a.score; });
    local names = map(active, forge(player) { yield upper(player.name); });
    local scores = map(active, forge(player) { yield player.score + #; });
    yield join(names, ", ") + ": " + str(mean#(scores));
}

say ranking#([{"name": "ada", "score": #}, {"name": "bo", "score": 9}, {"name": "cy", "score": 2}]);

)",
    R"(// A search tree.
forge add#(node, key) {
    given node == none { yield {"key": key, "left": none, "right": none}; }
    given key < node.key {
        node.left = add#(node.left, key);
    } otherwise given key > node.key {
        node.right = add#(node.right, key);
    }
    yield node;
}

forge height#(node) {
    given node == none { yield 0; }
    local left = height#(node.left);
    local right = height#(node.right);
    yield 1 + (left > right ? left : right);
}

local tree# = none;
local count# = 0;
during count# < 12 {
    tree# = add#(tree#, count# * (# + 5) % 13);
    count#++;
}
say height#(tree#);

)",
};

} // namespace

std::string longScript(size_t lines) {
    std::string script;
    for (size_t copy = 0, written = 0; written < lines; ++copy) {
        const std::string_view section = kSections[copy % std::size(kSections)];
        for (const char letter : section)
            script += letter == '#' ? std::to_string(copy) : std::string(1, letter);
        written += std::ranges::count(section, '\n');
    }
    return script;
}

} // namespace bench
