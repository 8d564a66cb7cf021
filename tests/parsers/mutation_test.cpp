// Each fuzz target on its seeds, and on damaged copies of them, from a fixed seed.
#include "tests/parsers/rewording.h"
#include "tests/parsers/targets.h"

#include <catch2/catch.hpp>
#include <random>

namespace {

std::string mutated(std::string bytes, std::mt19937_64& random) {
    if (random() % 4 == 0)
        return parsers::reworded(std::move(bytes), random());
    const std::string_view telling = ",;\t \"\r\n.-e019#[]{}:\\'()\xFF\xC3";
    for (size_t count = 1 + random() % 4; count > 0; --count) {
        const size_t at = random() % (bytes.size() + 1);
        const size_t length = random() % 12;
        switch (random() % 12) {
        case 0: bytes.resize(at); break;
        case 1:
        case 2: bytes.erase(at, length); break;
        case 3: {
            const std::string piece = bytes.substr(random() % (bytes.size() + 1), length);
            for (size_t copies = random() % 5; copies > 0; --copies)
                bytes.insert(at, piece);
            break;
        }
        case 4:
        case 5: bytes.replace(at, 1, 1, static_cast<char>(random() >> (random() % 2 * 61))); break;
        default: bytes.replace(at, random() % 2, 1, telling[random() % telling.size()]);
        }
    }
    bytes.shrink_to_fit();
    return bytes;
}

} // namespace

TEST_CASE("each parser keeps its promises on damaged input") {
    for (const parsers::Target& target : parsers::allTargets()) {
        const parsers::Seeds seeds = target.seeds();
        std::mt19937_64 random(2024);
        size_t soundSeeds = 0, accepted = 0;
        for (size_t round = 0; round < seeds.size() + target.roundsInSuite; ++round) {
            const bool isSeed = round < seeds.size();
            const std::string bytes = isSeed ? seeds[round] : mutated(seeds[round % seeds.size()], random);
            try {
                (isSeed ? soundSeeds : accepted) += target.tryInput(bytes) ? 1 : 0;
            } catch (const std::exception& error) {
                FAIL(target.name << ", round " << round << ": " << error.what() << "\n" << bytes);
            }
        }
        CAPTURE(target.name, seeds.size());
        CHECK(soundSeeds > seeds.size() / 2);
        CHECK(accepted > 0);
        CHECK(accepted < target.roundsInSuite);
    }
}
