#include "tests/data/desk.h"
#include "tests/support/python.h"
#include "tests/support/skip.h"

using namespace test;
using namespace std::string_literals;

namespace {

std::string npy(const std::string& type, const std::string& shape, const std::string& elements) {
    const std::string header = "{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + "}";
    return "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + elements;
}

void runWithNumPy(const Desk& desk, const std::string& code) {
    const std::string python = pythonWith("numpy");
    if (python.empty())
        skip("no Python has NumPy");
    const Outcome outcome = run({{python, "-c", "import numpy as np\n" + code}, {}, "", desk.path()});
    CAPTURE(outcome.err);
    REQUIRE(outcome.status == 0);
}

} // namespace

TEST_CASE("what NumPy saves is read as NumPy reads it, in each type, byte order and layout") {
    Desk desk;
    runWithNumPy(desk, R"(
def save(name, array, version=None):
    with open(name + ".npy", "wb") as file:
        np.lib.format.write_array(file, array, version)
    array = array.astype(float)
    np.savetxt(name + ".txt", array if array.ndim == 2 else array.reshape(-1, 1), "%.17e")
random = np.random.default_rng(1)
for kind in "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1".split():
    values = np.frombuffer(random.bytes(35 * int(kind[1])), kind).reshape(5, 7)
    if kind in ("i8", "u8"):
        values = values >> 11 << 11
    if kind == "b1":
        values = random.random((5, 7)) < 0.5
    for name, order in ("little", "<"), ("big", ">"):
        for layout in "CF":
            save(kind + name + layout, np.array(values, order + kind, order=layout))
save("every half", np.arange(65536, dtype="u2").view("f2").reshape(256, 256))
save("flat", np.arange(3), (2, 0))
save("scalar", np.array(2.5), (3, 0))
save("empty", np.zeros((0, 3)))
)");
    int compared = 0;
    for (std::filesystem::path file : std::filesystem::directory_iterator(desk.path())) {
        if (file.extension() != ".npy")
            continue;
        CAPTURE(file);
        const Value matrix = desk.call("read_matrix", {desk.file(file)});
        REQUIRE(matrix.isArray());
        CHECK(desk.show(matrix) ==
              desk.show(desk.call("read_matrix", {desk.file(file.replace_extension(".txt"))})));
        ++compared;
    }
    CHECK(compared == 52);
}

TEST_CASE("NumPy reads what write_matrix saves, with every bit") {
    Desk desk;
    const Value matrix = desk.json("[[0.1, -0.0, 5e-324], [1e300, 9007199254740994, -1.5]]");
    for (const char* name : {"m.npy", "m.csv", "m.txt"})
        desk.save("write_matrix", name, matrix);
    desk.save("write_matrix", "flat.npy", desk.json("[1, 2]"));
    desk.save("write_matrix", "empty.npy", desk.json("[]"));
    runWithNumPy(desk, R"(
wanted = np.array([[0.1, -0.0, 5e-324], [1e300, 9007199254740994, -1.5]])
for found in np.load("m.npy"), np.loadtxt("m.csv", delimiter=","), np.loadtxt("m.txt"):
    assert found.shape == (2, 3) and found.tobytes() == wanted.tobytes(), found
assert np.load("flat.npy").tolist() == [1, 2] and np.load("empty.npy").shape == (0, 0)
)");
}

TEST_CASE("a .npy file that lies, or that no matrix can hold, is refused") {
    checkRefuses("read_matrix",
                 {
                     {npy("'<f8'", "(2, 2)", "12345678"),
                      "promises 2x2 elements of 8 bytes, but it is followed by 8 bytes"},
                     {npy("'|u1'", "(1,)", "ab"), "followed by 2 bytes"},
                     {npy("'<f8'", "(4294967296, 4294967296)", ""), "promises 4294967296x4294967296"},
                     {npy("'<f8'", "(2000000000, 0)", ""), "more than 1000000 empty rows"},
                     {npy("'<f8'", "(-1, 2)", ""), "header is damaged at \"-1"},
                     {npy("'|u1'", "(1, 1, 1)", "a"), "3 dimensions"},
                     {npy("'|O'", "(1,)", "a"), "of the type \"|O\""},
                     {npy("'<c16'", "(0,)", ""), "of the type \"<c16\""},
                     {npy("[('a', '<f8')]", "(0,)", ""), "named fields"},
                     {npy("'>i8'", "(1,)", "\0\x20\0\0\0\0\0\x01"s),
                      "the integer at [0][0] has more digits",
                      {"[[9007199254740992]]"}},
                     {"\x93NUMPY\x02\x00\xFF\xFF\xFF\xFF{"s, "claims 4294967295 bytes"},
                     {"\x93NUMPY\x09\x00"s, "version 9"},
                     {"\x93NUMPY\x01\x00\x40"s, "ends inside"},
                 });
    checkReads("read_matrix", {{npy("'|u1'", "(3, 2)", "\1\2\3\4\5\6"), "[[4]]",
                                R"({"skip": 1, "rows": 1, "columns": [1]})"}});
}

TEST_CASE("a NaN from a file cannot pass for another value") {
    Desk desk;
    const Value matrix = ash::data::readNpy(desk.vm, npy("'<f8'", "()", std::string(8, '\xFF')), {});
    CHECK(matrix.array()->items[0].array()->items[0].isNumber());
}
