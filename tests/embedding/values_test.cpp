// Values, names and callbacks through ash.h.
#include "tests/embedding/loaded.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>

using namespace test;

namespace {

constexpr const char* kShow = "forge show(x) { yield str([x]); } forge same(x) { yield x; }";

} // namespace

TEST_CASE("file variables can be read and set, whether or not a function shares them") {
    const Loaded script(R"(local shared = 2; local own = 0; local text = "a";
                           each i in range(1000) { own += i; }
                           local text = text + "b";
                           forge twice() { yield shared * 2; })");
    CHECK(ash_to_number(script.get("own")) == 499500);
    CHECK(script.textOf(script.get("text")) == "ab");
    script.must(ash_set(script.vm, "shared", ash_number(21)));
    CHECK(ash_to_number(script.call("twice")) == 42);

    CHECK(ash_set(script.vm, "shard", ash_none()) == ASH_INVALID_ARGUMENT);
    CHECK(script.error() == "ash_set: t.ash has no 'shard'; did you mean 'shared'?");
    CHECK(ash_set(script.vm, "twice", ash_none()) == ASH_INVALID_ARGUMENT);
    CHECK(script.load("say 1;") == ASH_INVALID_ARGUMENT);
}

TEST_CASE("held values outlive collections, and maps keep their order") {
    setenv("ASH_GC_STRESS", "1", 1);
    const Loaded script(kShow);
    const std::array keys = {script.string("b"), script.string("a"), script.string("b")};
    const std::array values = {ash_number(1), script.string(std::string(300, 'x')), ash_boolean(1)};
    ash_value map{};
    for (const size_t count : {2, 2, 3})
        script.must(ash_new_map(script.vm, keys.data(), values.data(), count, &map));
    CHECK(script.textOf(script.call("show", {map})) ==
          R"([{"b": yes, "a": ")" + std::string(300, 'x') + "\"}]");

    std::array<ash_value, 2> names{}, items{};
    script.must(ash_items(script.vm, map, names.data(), items.data(), 2));
    CHECK(script.textOf(names[1]) == "a");
    CHECK(ash_identity(script.vm, items[1]) == ash_identity(script.vm, values[1]));
    script.must(ash_field(script.vm, map, "b", items.data()));
    CHECK(ash_type_of(script.vm, items[0]) == ASH_BOOLEAN);
    CHECK(ash_field(script.vm, map, "c", items.data()) == ASH_INVALID_ARGUMENT);
    CHECK(ash_items(script.vm, map, nullptr, items.data(), 1) == ASH_INVALID_ARGUMENT);
}

TEST_CASE("a released, foreign or made-up value is refused") {
    const Loaded script(kShow), other(kShow);
    const ash_value released = script.string("gone");
    ash_release(script.vm, released);
    const ash_value successor = script.string("in its slot");
    ash_release(script.vm, released);
    CHECK(script.textOf(successor) == "in its slot");
    for (const ash_value bad : {released, other.string("far"), ash_value{0xFFFD'0000'1234'5678},
                                ash_value{0xFFFB'0000'0000'0000}}) {
        CHECK(ash_type_of(script.vm, bad) == ASH_INVALID);
        CHECK(script.tryCall("show", {bad}) == ASH_INVALID_ARGUMENT);
        CHECK(script.error() == "ash_call: an argument is released, or of another VM");
    }
    CHECK(ash_call(script.vm, successor, nullptr, 0, nullptr) == ASH_INVALID_ARGUMENT);
    CHECK_THAT(script.error(), Contains("the function is a string"));
    CHECK(ash_get(nullptr, "show", nullptr) == ASH_INVALID_ARGUMENT);
}

TEST_CASE("no NaN from outside becomes a pointer, even when it is negated") {
    const Loaded script(
        "forge types(xs) { yield join(map(xs, forge(x) { yield type(x) + type(-x); }), \"\"); }");
    for (uint64_t top = 0x7FF8; top <= 0xFFFF; top += top == 0x7FFF ? 0x7FF9 : 1) {
        const auto nan = std::bit_cast<double>(top << 48 | 0x1000);
        const size_t one = 1;
        const ash_value number = ash_number(nan);
        ash_value block{}, list{};
        script.must(ash_new_numbers(script.vm, &nan, 1, &one, nullptr, &block));
        script.must(ash_new_array(script.vm, &number, 1, &list));
        CHECK(script.textOf(script.call("types", {block})) == "numbernumber");
        CHECK(script.textOf(script.call("types", {list})) == "numbernumber");
    }
}

TEST_CASE("blocks go in with any strides, and only blocks come out") {
    const Loaded script(std::string(kShow) + "local ragged = [[1], [2, 3]]; local mixed = [[1, \"a\"]];");
    const std::array<double, 6> numbers = {1, 2, 3, 4, 5, 6};
    const std::array<size_t, 2> shape = {3, 2};
    const std::array<ptrdiff_t, 2> backwardsByColumn = {-8, 24};
    ash_value block{};
    script.must(ash_new_numbers(script.vm, &numbers[2], 2, shape.data(), backwardsByColumn.data(), &block));
    CHECK(script.textOf(script.call("show", {block})) == "[[[3, 6], [2, 5], [1, 4]]]");

    std::array<size_t, ASH_MAX_RANK> found{};
    std::array<double, 6> out{};
    CHECK((ash_shape(script.vm, block, found.data()) == 2 && found[0] == 3 && found[1] == 2));
    script.must(ash_read_numbers(script.vm, block, out.data(), 6));
    CHECK(out == std::array<double, 6>{3, 6, 2, 5, 1, 4});
    CHECK(ash_read_numbers(script.vm, block, out.data(), 5) == ASH_INVALID_ARGUMENT);
    CHECK(ash_shape(script.vm, script.string("text"), found.data()) == 0);
    CHECK(ash_read_numbers(script.vm, script.get("ragged"), out.data(), 2) == ASH_INVALID_ARGUMENT);
    CHECK(ash_read_numbers(script.vm, script.get("mixed"), out.data(), 2) == ASH_INVALID_ARGUMENT);

    const std::array<size_t, 2> huge = {size_t{1} << 30, size_t{1} << 30};
    const std::array<ptrdiff_t, 2> still = {0, 0};
    CHECK(ash_new_numbers(script.vm, numbers.data(), 2, huge.data(), still.data(), &block) ==
          ASH_OUT_OF_MEMORY);
}

TEST_CASE("a callback can call back, fail and be caught") {
    setenv("ASH_GC_STRESS", "1", 1);
    const Loaded script(R"(forge greet(name) { yield "hello " + name; }
                           forge each_of(f) { yield join(map(["a" + "b", "c"], f), ", "); }
                           forge caught(f) { attempt { f(); } handle (e) { yield e; } })");
    const ash_value f =
        script.function([](ash_vm* vm, void*, const ash_value* given, size_t count, ash_value* result) {
            if (count == 0)
                return ash_raise(vm, "no name");
            ash_value greet{};
            ash_get(vm, "greet", &greet);
            return ash_call(vm, greet, given, count, result);
        });
    CHECK(script.textOf(script.call("each_of", {f})) == "hello ab, hello c");
    CHECK(script.textOf(script.call("caught", {f})) == "no name");
    CHECK(script.tryCall("greet", {}) == ASH_ERROR);
    CHECK_THAT(script.error(), Contains("expected 1 args, got 0"));

    const ash_value loads = script.function([](ash_vm* vm, void*, const ash_value*, size_t, ash_value*) {
        return ash_load_text(vm, "t", "", 0, nullptr);
    });
    CHECK_THAT(script.textOf(script.call("caught", {loads})), Contains("while the script runs"));
}

TEST_CASE("each callback is released once, and not while the script holds it") {
    std::vector<int> releases(1000);
    const auto yieldOwnCount = [](ash_vm*, void* count, const ash_value*, size_t, ash_value* result) {
        *result = ash_number(*static_cast<int*>(count));
        return ASH_OK;
    };
    {
        const Loaded script(
            "local kept = []; forge take(f) { given len(kept) == 0 { push(kept, f); } yield kept[0](); }");
        for (int& count : releases) {
            const ash_value f =
                script.function(yieldOwnCount, &count, [](void* own) { ++*static_cast<int*>(own); });
            REQUIRE(ash_to_number(script.call("take", {f})) == 0);
            ash_release(script.vm, f);
        }
        CHECK(std::count(releases.begin(), releases.end(), 1) > 950);
    }
    CHECK(releases == std::vector<int>(1000, 1));
}

TEST_CASE("a model that calls back sees what the callback changes") {
    setenv("PYRE_KERNELS", "always", 1);
    const Loaded script(R"(local step = 0;
        forge total(f) { yield sum(parallel_map(range(100), forge(i) { given i == 50 { f(); } yield step; })); })");
    const ash_value f = script.function([](ash_vm* vm, void*, const ash_value*, size_t, ash_value*) {
        return ash_set(vm, "step", ash_number(1));
    });
    CHECK(ash_to_number(script.call("total", {f})) == 50);
}

TEST_CASE("an interactive VM goes on after mistakes, and keeps the code of a function that is held") {
    const Loaded script("local k = 2; forge f(x) { yield x * k; }", true);
    const ash_value first = script.get("f");
    CHECK(script.load("forge f(") == ASH_ERROR);
    ash_value echo{};
    for (int i = 0; i < 300; ++i)
        script.must(script.load("forge f(x) { yield x + " + std::to_string(i) + "; } f(1)", &echo));
    CHECK(ash_to_number(echo) == 300);
    const ash_value argument = ash_number(21);
    script.must(ash_call(script.vm, first, &argument, 1, &echo));
    CHECK(ash_to_number(echo) == 42);
}
