#include "vm/collector.h"
#include "vm/key_walk.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <deque>
#include <random>

using namespace ash;

namespace {

void collectAllBut(Heap& heap, const std::vector<Value>& roots) {
    heap.clearMarks();
    Collector collector(heap);
    collector.mark(roots);
    collector.finish();
    heap.releaseUnmarked();
}

Map* newEmptyMap(Heap& heap) {
    return newMap(heap, newSharedKeyTable(heap, {}), nullptr);
}

// An `each` loop over a map, which is to see the keys that were there at its start.
struct Walker {
    Array* batch;
    std::deque<std::string> expected{};
    uint32_t cursor = 0;

    String* next() {
        if (KeyWalk* walk = KeyWalk::behind(batch); walk && cursor == batch->count) {
            walk->advance();
            cursor = 0;
        }
        return cursor < batch->count ? batch->items[cursor++].string() : nullptr;
    }
};

} // namespace

TEST_CASE("an array behaves as a deque, wherever it gains and loses elements") {
    Heap heap;
    heap.setStress(true);
    std::mt19937 random(3);
    Array* array = newArray(heap, 0);
    std::deque<std::string> expected;
    for (int round = 0; round < 60000; ++round) {
        const bool grows = expected.empty() || random() % 10 < (round / 5000 % 2 ? 3U : 7U);
        const size_t places = expected.size() + (grows ? 1 : 0);
        const size_t choices[] = {0, 0, places - 1, random() % places};
        const size_t position = choices[random() % 4];
        const auto place = expected.begin() + static_cast<ptrdiff_t>(position);
        if (grows) {
            insertAt(heap, array, position, Value(newString(heap, std::to_string(round))));
            expected.insert(place, std::to_string(round));
        } else {
            removeAt(array, position);
            expected.erase(place);
        }
        if (round % 200 == 0) {
            collectAllBut(heap, {Value(array)});
            REQUIRE(std::ranges::equal(array->elements(), expected, {},
                                       [](Value value) { return value.string()->view(); }));
        }
    }
}

TEST_CASE("a queue that runs for ever moves few elements, and stays small") {
    const size_t length = GENERATE(17, 100, 1023, 1024, 5000);
    const bool backwards = GENERATE(false, true);
    CAPTURE(length, backwards);
    Heap heap;
    Array* array = newArray(heap, 0);
    while (array->count < length)
        push(heap, array, Value(0.0));
    const size_t rounds = 40 * length;
    size_t moved = 0;
    for (size_t round = 0; round < rounds; ++round) {
        const Value* middle = array->items + length / 2;
        insertAt(heap, array, backwards ? 0 : length, Value(1.0));
        removeAt(array, backwards ? length : 0);
        moved += array->items + length / 2 + (backwards ? 1 : -1) == middle ? 0 : length;
    }
    CHECK(moved <= 5 * rounds);
    collectAllBut(heap, {Value(array)});
    CHECK(heap.liveBytes() <= 4 * length * sizeof(Value));
}

TEST_CASE("each walk sees the keys that a map had at its start, however the map changes") {
    Heap heap;
    heap.setStress(true);
    std::mt19937 random(4);
    Map* map = newEmptyMap(heap);
    std::vector<Walker> walkers;
    size_t batched = 0;
    for (int round = 0; round < 30000; ++round) {
        String* key = newString(heap, "key " + std::to_string(random() % 300));
        if (random() % 10 < (round / 3000 % 2 ? 8U : 3U))
            erase(heap, map, key);
        else
            store(heap, map, key, Value(newArray(heap, 2)));
        if (walkers.size() < 4) {
            Walker& walker = walkers.emplace_back(startKeyWalk(heap, map));
            map->forEach([&](String* name, Value) { walker.expected.emplace_back(name->view()); });
            batched += KeyWalk::behind(walker.batch) ? 1 : 0;
        }
        const auto walker = walkers.begin() + static_cast<ptrdiff_t>(random() % walkers.size());
        if (const String* next = walker->next()) {
            REQUIRE(!walker->expected.empty());
            REQUIRE((next->view() == walker->expected.front()));
            walker->expected.pop_front();
        } else {
            REQUIRE(walker->expected.empty());
            walkers.erase(walker);
        }
        if (round % 50 == 0) {
            std::vector<Value> roots{Value(map)};
            for (const Walker& each : walkers)
                roots.emplace_back(each.batch);
            collectAllBut(heap, roots);
        }
    }
    CHECK(batched > 100);
}

TEST_CASE("a cache finds its oldest key in one step, and stays small") {
    constexpr size_t kKeys = 1000;
    Heap heap;
    Map* map = newEmptyMap(heap);
    for (size_t round = 0; round < 50 * kKeys; ++round) {
        store(heap, map, newString(heap, std::to_string(round)), Value(0.0));
        if (map->count() <= kKeys)
            continue;
        Array* batch = startKeyWalk(heap, map);
        REQUIRE((batch->count == 1 && KeyWalk::behind(batch)->next == map->table->first + 1U));
        REQUIRE((batch->items[0].string()->view() == std::to_string(round - kKeys)));
        erase(heap, map, batch->items[0].string());
    }
    collectAllBut(heap, {Value(map)});
    CHECK(heap.liveBytes() < 200 * kKeys);
}

TEST_CASE("a key that is deleted and stored again takes no more room in the index") {
    Heap heap;
    Map* map = newEmptyMap(heap);
    for (int i = 0; i < 600; ++i)
        store(heap, map, newString(heap, std::to_string(i)), Value(0.0));
    String* hot = newString(heap, "7");
    for (int round = 0; round < 400; ++round) {
        erase(heap, map, hot);
        store(heap, map, hot, Value(1.0));
    }
    const std::span index(map->table->index(), size_t{2} * map->table->capacity);
    CHECK(map->table->holes() == 400);
    CHECK(index.size() - std::ranges::count(index, KeyTable::kAbsent) == 600);
}
