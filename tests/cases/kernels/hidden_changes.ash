// A change to outer data reaches the later samples, also from code that only the host would run.
local level = 1;
local table = [1];
local nested = {"rows": [table]};
forge raise_level() { level += 1; }
forge bump(row) { row[0] += 1; }
local hooks = [abs, bump];

forge total(change) {
    yield sum(parallel_map(200, forge(i) {
        given i == 50 { upper("only on the host"); change(); }
        yield level + table[0];
    }));
}
say total(forge() {});
say total(raise_level);
say total(forge() { bump(nested.rows[0]); });
say total(forge() { local box = {"own": [0]}; box.own = table; box.own[0] += 1; });
say total(forge() { attempt { raise table; } handle (e) { e[0] += 1; } });
say total(forge() { map(slice(nested.rows, 0, 1), bump); });
say total(forge() { insert(table, 0, 9); });

// The same code is harmless in one call, and not in the next.
local target = 5;
forge through_data() { given type(target) == "array" { target[0] += 1; } }
say total(through_data);
target = table;
say total(through_data);
forge through_hook() { attempt { hooks[0](table); } handle (e) {} }
hooks = [abs];
say total(through_hook);
hooks[0] = bump;
say total(through_hook);
