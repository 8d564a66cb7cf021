// Scattered reads: breadth-first searches of a random graph, held as lists of neighbours.
local scale = num(argv()[1]);

forge random_graph(nodes) {
    local neighbours = map(range(nodes), forge(node) { yield []; });
    local seed = 3;
    each edge in range(3 * nodes) {
        seed = seed * 16807 % 2147483647;
        local from = edge % nodes;
        local to = seed % nodes;
        push(neighbours[from], to);
        push(neighbours[to], from);
    }
    yield neighbours;
}

forge total_distance(neighbours, start) {
    local distance = [];
    each node in neighbours { push(distance, -1); }
    distance[start] = 0;
    local queue = [start];
    local total = 0;
    each node in queue {
        total += distance[node];
        each other in neighbours[node] {
            given distance[other] < 0 {
                distance[other] = distance[node] + 1;
                push(queue, other);
            }
        }
    }
    yield total;
}

local graph = random_graph(10000);
local total = 0;
each start in range(150 * scale) { total += total_distance(graph, start % 10000); }
say total;
