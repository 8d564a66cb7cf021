#include "collect.h"
#include "compiler/bytecode/compiler.h"
#include "stdlib/builtins.h"
#include "vm/text.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <random>

using namespace ash;

namespace {

std::string evaluate(Vm& vm, const std::string& code) {
    Compiler compiler(vm, Compiler::Mode::Script);
    const Value result = run(vm, compiler.compile({"test", code, false, Grammar::Prompt}));
    return result.isFailed() ? "failed: " + preview(vm.failure.value) : preview(result);
}

} // namespace

TEST_CASE("strings of every size keep their bytes while others come and go") {
    Heap heap;
    std::mt19937 random(1);
    std::vector<std::string> expected(200);
    std::vector<Value> roots(expected.size(), Value(newString(heap, "")));
    for (int round = 0; round < 20000; ++round) {
        const size_t target = random() % roots.size();
        const size_t other = random() % roots.size();
        const std::string fresh(random() % (size_t{2} << random() % 14), static_cast<char>(round));
        const bool join = random() % 2 == 0 && expected[other].size() < 50000;
        String* string = newString(heap, fresh);
        roots[target] = Value(join ? concatenate(heap, roots[other].string(), string) : string);
        expected[target] = join ? expected[other] + fresh : fresh;
        if (round % 500 == 499) {
            collectAllBut(heap, roots);
            for (size_t i = 0; i < roots.size(); ++i)
                REQUIRE((roots[i].string()->view() == expected[i]));
        }
    }
    collectAllBut(heap, {});
    CHECK(heap.liveBytes() == 0);
}

TEST_CASE("a map behaves as an ordered list of pairs") {
    Heap heap;
    std::mt19937 random(2);
    std::vector<std::pair<std::string, double>> expected;
    Map* map = newMap(heap, newSharedKeyTable(heap, {}), nullptr);
    store(heap, map, newString(heap, ""), Value(0.0));
    expected.emplace_back("", 0);
    for (int round = 0; round < 20000; ++round) {
        const size_t id = random() % 150;
        const std::string key = std::string(id % 20, 'k') + std::to_string(id);
        const auto found = std::ranges::find(expected, key, &std::pair<std::string, double>::first);
        REQUIRE((map->find(newString(heap, key)) != nullptr) == (found != expected.end()));
        // Phases of growing and of shrinking.
        if (random() % 20 < (round / 2000 % 2 ? 19U : 4U)) {
            erase(heap, map, newString(heap, key));
            if (found != expected.end())
                expected.erase(found);
        } else {
            store(heap, map, newString(heap, key), Value::count(round));
            (found != expected.end() ? *found : expected.emplace_back(key, 0)).second = round;
        }
        if (round % 100 == 0) {
            collectAllBut(heap, {Value(map)});
            decltype(expected) actual;
            map->forEach(
                [&](String* name, Value value) { actual.emplace_back(name->view(), value.number()); });
            REQUIRE(actual == expected);
            REQUIRE(map->count() == expected.size());
        }
    }
}

TEST_CASE("appending to a string in a loop copies it only now and then") {
    Heap heap;
    String* text = newString(heap, std::string(1000, 'a'));
    String* piece = newString(heap, "piece");
    size_t copiedBytes = 0;
    for (int i = 0; i < 200000; ++i) {
        String* longer = concatenate(heap, text, piece);
        copiedBytes += longer->bytes == text->bytes ? 0 : text->length;
        text = longer;
    }
    CHECK(copiedBytes < 4 * size_t{text->length});
}

TEST_CASE("stress mode collects after every allocation") {
    Vm vm(standardBuiltins());
    vm.heap.setStress(true);
    CHECK(evaluate(vm, "local i = 0; during i < 100 { local a = [i]; local m = {}; i++; } i") == "100");
    CHECK(vm.heap.collections() >= 200);
}

TEST_CASE("garbage of every kind is reclaimed, cycles and caught errors too") {
    Vm vm(standardBuiltins());
    vm.heap.setLimit(24 << 20);
    const std::string garbage = GENERATE("local a = [i, i]; a[0] = a;", "local m = {}; m[str(i)] = m;",
                                         "local f = forge() { yield i; };", "local s = str(i) + \"text\";",
                                         "given i % 1000 == 0 { repeat(\"ab\", 50000); }",
                                         "attempt { i.x = 1; } handle (e) {}", "each key in record {}");
    CAPTURE(garbage);
    CHECK(evaluate(vm, "local record = {\"k\": 1}; local i = 0; during i < 2000000 { " + garbage +
                           " i++; } i") == "2000000");
}

TEST_CASE("a full heap is an error that a script can handle and outlive") {
    Vm vm(standardBuiltins());
    vm.heap.setLimit(24 << 20);
    const std::string growth =
        GENERATE("kept = [kept];", "push(kept, 1);", "push(kept, {\"k\": str(len(kept))});",
                 "kept = map([kept, kept], forge(x) { yield [x]; });");
    CAPTURE(growth);
    CHECK(evaluate(vm, "forge fill() { local kept = []; during yes { " + growth +
                           " } } local errors = [];"
                           "each round in [1, 2] { attempt { fill(); } handle (e) { push(errors, e); } }"
                           "push(errors, len(repeat(\"x\", 8000000)))") ==
          R"(["out of memory", "out of memory", 8000000])");
}
