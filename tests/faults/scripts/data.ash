forge work() {
    local rows = [{"code": "007", "item": "Coal, washed and graded", "price": 1234.5}, {"code": "=1", "item": "Peat", "price": none}];
    local matrix = [[1.5, -2], [3, 4e-300]];
    write_csv("old.csv", rows);
    write_csv("new.tsv", rows);
    write_matrix("old.npy", matrix);
    write_matrix("new.txt", matrix, {"names": ["first", "second"]});
    write_file("old.json", to_json({"rows": rows, "matrix": matrix}, {"indent": 2}));
    append_file("log", "done\n");
    yield [read_csv("old.csv"), read_csv("new.tsv"), read_matrix("old.npy"), read_matrix("new.txt"),
           parse_json(read_file("old.json")), list_dir(".")];
}
