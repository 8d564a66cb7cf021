#include "stdlib/plot/axis.h"
#include "tests/data/desk.h"
#include "tests/support/python.h"
#include "tests/support/skip.h"

#include <cfloat>
#include <random>

using namespace test;
using namespace ash::plot;

namespace {

std::string labelsFor(Range range, bool isWhole = false) {
    std::string labels;
    for (const Tick& tick : numberAxis(range, {}, {300, false, isWhole, true}).ticks)
        labels += (labels.empty() ? "" : " ") + tick.label;
    return labels;
}

// The corners of the first path of that colour, in tenths of a pixel.
std::vector<std::pair<long, long>> cornersOf(const std::string& svg, const std::string& colour = "#2463b0") {
    const char* at = &svg.at(svg.find(" d=\"", svg.find(colour)) + 4);
    std::vector<std::pair<long, long>> corners;
    long x = 0;
    long y = 0;
    for (char command = 0; *at != '"'; corners.emplace_back(x, y)) {
        command = *at >= 'a' ? *at++ : command;
        char* end = nullptr;
        x += std::strtol(at, &end, 10);
        y += command == 'h' ? 0 : std::strtol(end, &end, 10);
        at = end;
    }
    return corners;
}

void checkWithPython(const Desk& desk, const std::string& code) {
    const std::string python = pythonWith("xml.dom.minidom, zlib");
    if (python.empty())
        skip("Python is not installed");
    const Outcome outcome = run({{python, "-c", code}, {}, "", desk.path()});
    CAPTURE(outcome.err);
    CHECK(outcome.status == 0);
}

} // namespace

TEST_CASE("ticks are round, and cover the data") {
    CHECK(labelsFor({0.3, 9.7}) == "0 2 4 6 8 10");
    CHECK(labelsFor({-0.13, 0.27}) == "-0.2 -0.1 0 0.1 0.2 0.3");
    CHECK(labelsFor({0.1, 0.3}) == "0.10 0.15 0.20 0.25 0.30");
    CHECK(labelsFor({-48000, 21000}) == "-60,000 -40,000 -20,000 0 20,000 40,000");
    CHECK(labelsFor({2019, 2021}, true) == "2019 2020 2021");
    CHECK(labelsFor({0, 2.2e-9}) == "0 5.0e-10 1.0e-09 1.5e-09 2.0e-09 2.5e-09");
    CHECK(labelsFor({0, 0}) == "-1.0 -0.5 0 0.5 1.0");
}

TEST_CASE("numbers of any size make a picture with nothing but finite places in it") {
    Desk desk;
    std::mt19937_64 random(3);
    const double extremes[] = {0,        5e-324, -5e-324, 1,        1 + 0x1p-52, 1e15,
                               1e15 + 1, 1e-300, DBL_MAX, -DBL_MAX, -3,          0.1};
    const auto any = [&] { return Value(extremes[random() % std::size(extremes)]); };
    for (int round = 0; round < 900; ++round) {
        const char* plots[] = {"plot_line", "plot_scatter", "plot_histogram"};
        const char* options[] = {"{}", R"({"y_max": 0.5, "width": 200, "height": 200})",
                                 R"({"x_max": 1.7e308, "marks": {"m": 0}})", R"({"log_y": true})"};
        const bool isLogarithmic = round / 3 % 4 == 3; // and so needs a number above 0
        const Value ys =
            desk.array({any(), any(), Value(NAN), Value::none(), isLogarithmic ? Value(1.0) : any()});
        const Value xs = desk.array({any(), any(), any(), any(), Value(0.0)});
        std::vector<Value> arguments = {desk.file("p.svg"), xs, ys, desk.json(options[round / 3 % 4])};
        if (round % 3 == 2)
            arguments.erase(arguments.begin() + 2);
        CAPTURE(round, desk.show(xs), desk.show(ys));
        REQUIRE(desk.show(desk.call(plots[round % 3], arguments)) == "yes");
        const std::string svg = desk.read("p.svg");
        REQUIRE_THAT(svg, !Contains("nan") && !Contains("inf"));
        if (svg.find("#2463b0") != std::string::npos)
            REQUIRE(std::ranges::all_of(cornersOf(svg), [](auto corner) {
                return corner.first > 0 && corner.first < 8000 && corner.second > 0 && corner.second < 5000;
            }));
        if (round % 20 == 0)
            REQUIRE_THAT(
                desk.save("plot_heatmap", "p.png", desk.array({xs, xs}), R"({"width": 200, "height": 200})"),
                StartsWith("\x89PNG"));
    }
}

TEST_CASE("a line goes through its points, and bars are as high as their counts") {
    Desk desk;
    const auto line = cornersOf(desk.save("plot_line", "p.svg", desk.json("[0, 10, 5]")));
    const auto [first, second, third] = std::tuple(line.front(), line[line.size() - 2], line.back());
    CHECK(second.first - first.first == third.first - second.first);
    CHECK(first.second - second.second == 2 * (first.second - third.second));
    CHECK(second.second < first.second);

    const auto bars = cornersOf(
        desk.save("plot_histogram", "p.svg", desk.json("[0, 0.5, 0.9, 1, 3, 2, null]"), R"({"bins": 3})"));
    REQUIRE(bars.size() == 12);
    const auto heightOf = [&](size_t bar) {
        return static_cast<double>(bars[4 * bar].second - bars[4 * bar + 1].second);
    };
    CHECK(heightOf(0) == Approx(3 * heightOf(1)).margin(2));
    CHECK(heightOf(2) == Approx(2 * heightOf(1)).margin(2));
}

TEST_CASE("a histogram that comes counted has its own bins, cut where the axis ends") {
    Desk desk;
    const auto barsOf = [&](const std::string& values, const std::string& options = "{}") {
        return cornersOf(desk.save("plot_histogram", "p.svg", desk.json(values), options));
    };
    const std::string counted = R"({"counts": [3, 1, 2], "edges": [0, 1, 2, 3]})";
    CHECK(barsOf(counted) == barsOf("[0, 0.5, 0.9, 1, 3, 2]", R"({"bins": 3})"));
    CHECK(barsOf("[" + counted + "]") == barsOf(counted));
    CHECK(barsOf(R"({"loss": )" + counted + "}").size() == 12);
    CHECK(barsOf(counted, R"({"x_max": 1.5})").size() == 8);
    CHECK(std::ranges::all_of(barsOf(counted, R"({"log_x": true, "log_y": true})"),
                              [](auto corner) { return corner.first > 0 && corner.first < 8000; }));
    const auto refusal = [&](const std::string& values, const std::string& options = "{}") {
        return desk.show(
            desk.call("plot_histogram", {desk.file("p.svg"), desk.json(values), desk.json(options)}));
    };
    CHECK_THAT(refusal(counted, R"({"bins": 3})"), Contains("counted already"));
    CHECK_THAT(refusal(R"({"counts": [1], "edges": [2, 1]})"), Contains("values.edges must"));
    CHECK_THAT(refusal(R"({"counts": [], "edges": [2]})"), Contains("to draw"));
    CHECK_THAT(refusal(R"({"a": )" + counted + R"(, "b": [1]})"), Contains(R"(values["b"] is an array)"));
}

TEST_CASE("a logarithmic axis gives equal room to equal ratios") {
    Desk desk;
    const Value powers = desk.json("[0.1, 10, 1000]");
    desk.call("plot_line",
              {desk.file("p.svg"), powers, powers, desk.json(R"({"log_x": true, "log_y": true})")});
    const std::string svg = desk.read("p.svg");
    const auto line = cornersOf(svg);
    const auto [first, second, third] = std::tuple(line.front(), line[line.size() - 2], line.back());
    CHECK(std::abs(2 * second.first - first.first - third.first) <= 1);
    CHECK(std::abs(2 * second.second - first.second - third.second) <= 1);
    CHECK_THAT(svg, Contains(">0.1<") && Contains(">100<"));
    CHECK_THAT(desk.show(desk.call(
                   "plot_line", {desk.file("p.svg"), powers, desk.json(R"({"log_y": true, "y_min": 0})")})),
               Contains(R"("y_min" is 0, but a logarithmic axis has only numbers above 0)"));
}

TEST_CASE("a band covers what lies between its lows and highs, and the axis makes room for it") {
    Desk desk;
    const auto band =
        cornersOf(desk.save("plot_line", "p.svg", desk.json("[1, 1]"), R"({"band": [[0, -10], [2, 10]]})"));
    REQUIRE(band.size() == 5);
    const auto narrow = static_cast<double>(band[0].second - band[1].second);
    CHECK(static_cast<double>(band[3].second - band[2].second) == Approx(10 * narrow).margin(10));
    CHECK_THAT(desk.show(desk.call("plot_line", {desk.file("p.svg"), desk.json("[1, 1]"),
                                                 desk.json(R"({"band": [[0], [2]]})")})),
               Contains("band"));
}

TEST_CASE("a million points make a small picture, in which one spike still shows") {
    Desk desk;
    std::mt19937_64 random(9);
    std::normal_distribution<double> normal;
    std::vector<Value> numbers(1'000'000);
    const auto noise = [&] {
        std::generate(numbers.begin(), numbers.end(), [&] { return Value(normal(random)); });
        return desk.array(numbers);
    };
    const Value xs = noise();
    const Value ys = noise();
    for (const char* plot : {"plot_scatter", "plot_line"}) {
        desk.call(plot, {desk.file("p.svg"), xs, ys});
        CHECK(desk.read("p.svg").size() < 100'000);
    }
    CHECK(desk.save("plot_histogram", "p.svg", ys).size() < 20'000);
    ys.array()->items[777'777] = Value(100.0);
    const std::string svg = desk.save("plot_line", "p.svg", ys);
    CHECK(svg.size() < 50'000);
    CHECK(std::ranges::count_if(cornersOf(svg), [](auto corner) { return corner.second < 1000; }) == 1);
}

TEST_CASE("titles and legends stay text, whatever they hold") {
    Desk desk;
    const Value options =
        desk.json(R"({"title": "<script>&\u0001é", "x_label": "]]>", "marks": {"\"<m>": "b"}})");
    ash::store(desk.vm.heap, options.map(), desk.vm.program.constant("y_label"), desk.vm.string("\xFF"));
    desk.call("plot_line", {desk.file("p.svg"), desk.json(R"(["a", "b"])"),
                            desk.json(R"({"</svg>": [1, 2], "title": [2, 1]})"), options});
    checkWithPython(desk, R"(
from xml.dom.minidom import parse
texts = {node.firstChild.data for node in parse("p.svg").getElementsByTagName("text")}
assert texts >= {"<script>& \xe9", "]]>", "\ufffd", '"<m>', "</svg>", "title", "a", "b"}, texts
)");
}

TEST_CASE("a heatmap is a sound PNG, with the first row at the top and high values lighter") {
    Desk desk;
    desk.save("plot_heatmap", "p.png", desk.json("[[0, 1], [2, 3]]"),
              R"({"title": "Größe 漢", "x_names": ["a", "b"]})");
    std::mt19937_64 random(1);
    std::vector<Value> numbers(1000);
    std::vector<Value> rows(1000);
    for (Value& row : rows) {
        std::generate(numbers.begin(), numbers.end(), [&] { return Value::count(random() % 3); });
        row = desk.array(numbers);
    }
    CHECK(desk.save("plot_heatmap", "noise.png", desk.array(rows)).size() < 350'000);
    checkWithPython(desk, R"(
import struct, zlib
for name in "noise.png", "p.png":
    data, chunks = open(name, "rb").read()[8:], {}
    while data:
        size, = struct.unpack(">I", data[:4])
        assert zlib.crc32(data[4:8 + size]).to_bytes(4, "big") == data[8 + size:12 + size]
        chunks[data[4:8]], data = data[8:8 + size], data[12 + size:]
    assert list(chunks) == [b"IHDR", b"PLTE", b"IDAT", b"IEND"]
    assert struct.unpack(">IIBB", chunks[b"IHDR"][:10]) == (700, 600, 8, 3)
    pixels = zlib.decompress(chunks[b"IDAT"])
    assert len(pixels) == 701 * 600
light = [sum(chunks[b"PLTE"][3 * pixels[701 * y + x]:][:3]) for y in (150, 450) for x in (200, 500)]
assert light == sorted(set(light)), light
)");
}

TEST_CASE("what cannot be drawn is named") {
    Desk desk;
    const auto refusal = [&](const char* plot, const char* data, const char* options = "{}") {
        return desk.save(plot, "p", desk.json(data), options);
    };
    CHECK(refusal("plot_line", "[]") == "plot_line: p: there is no finite number to draw");
    CHECK_THAT(refusal("plot_line", R"({"a": [1, "2"]})"),
               Contains(R"(ys["a"][1] is a string ("2"), not a number)"));
    CHECK_THAT(refusal("plot_scatter", R"({"a": {"x": [1], "y": [1, 2]}})"),
               Contains("has 2 values of y, but there are 1 of x"));
    CHECK_THAT(refusal("plot_line", "[1]", R"({"titel": "x"})"), Contains(R"(did you mean "title"?)"));
    CHECK_THAT(refusal("plot_line", "[1]", R"({"y_min": 2, "y_max": 1})"),
               Contains(R"(not a number above "y_min")"));
    CHECK_THAT(refusal("plot_histogram", "[1]", R"({"bins": 10001})"), Contains("from 1 to 10000"));
    CHECK_THAT(refusal("plot_heatmap", "[[1]]", R"({"width": 4001})"), Contains("from 200 to 4000"));
    CHECK_THAT(refusal("plot_heatmap", "[[1, 2]]", R"({"x_names": ["a"]})"),
               Contains("an array of 2 strings"));
    CHECK_THAT(desk.save("plot_line", "p.png", desk.json("[1]")), Contains("is a .svg file"));
    CHECK(std::filesystem::is_empty(desk.path()));
}
