// Records from files share key tables that the program did not make, and still behave as any map does.
write_file("t.csv", "Prices\nid;price;unused key\n007;1,5;x\n12;2,25;\n");
local rows = read_csv("t.csv");
local total = 0;
each round in [1, 2, 3] {
    each row in rows { total += row.price; }
}
rows[0].extra = yes;
delete(rows[1], "id");
say [total, rows];
write_csv("t.csv", rows);
say read_file("t.csv");

write_matrix("m.npy", [[0.1, 2], [3, 4]]);
local matrix = read_matrix("m.npy");
push(matrix[0], matrix[1][1]);
say exact(matrix);

local points = parse_json("[{\"x\": 1, \"why\": 2}, {\"x\": 3, \"why\": [4]}]");
points[0].x += points[1].x;
say to_json(points);
attempt { parse_json("[1,"); } handle (e) { say e; }

say [plot_line("p.svg", [1, 2]), plot_heatmap("p.png", [[1, 2]]), substring(read_file("p.png"), 1, 4)];
