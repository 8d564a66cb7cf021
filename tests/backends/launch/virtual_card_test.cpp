// How launches are planned for cards of real shapes, on a virtual clock. No sample is really run.
#include "backends/gpu/runner.h"
#include "runtime/exercise/kernel_writer.h"

#include <catch2/catch.hpp>

#include <deque>

using namespace pyre;
using namespace pyre::gpu;

namespace {

struct CardShape {
    uint64_t multiprocessors;
    double fuelPerSecond; // of one
    uint64_t memoryBytes;
};

constexpr CardShape kLarge{132, 6e10, uint64_t{80} << 30}, kSmall{20, 3e9, uint64_t{4} << 30};
constexpr double kBusWordsPerSecond = 3e9;
constexpr uint64_t kPartWords = 1 << 19;

// Launches run one after another, and their downloads beside them.
class VirtualCard final : public Launcher {
public:
    VirtualCard(CardShape shape, uint64_t fuelNeeded) : shape(shape), fuelNeeded(fuelNeeded) {}

    Capacity capacity() const override {
        const uint64_t words = shape.memoryBytes / 2 / kMostInFlight / 8;
        return {words, words, words, kPartWords};
    }

    void launch(const Launch& launch, Receiver receiver) override {
        const uint64_t waves = (launch.groups() + shape.multiprocessors - 1) / shape.multiprocessors;
        const uint64_t burnt = std::min<uint64_t>(fuelNeeded, launch.arguments.fuel);
        const double computes = static_cast<double>(waves * kGroupThreads * burnt) / shape.fuelPerSecond;
        const double copies = static_cast<double>(launch.returnedWords()) / kBusWordsPerSecond;
        cardFreeAt = std::max(cardFreeAt, clock) + computes;
        busFreeAt = std::max(busFreeAt, cardFreeAt) + copies;
        flights.push_back({launch, std::move(receiver), busFreeAt, burnt});
        narrowest = std::min(narrowest, launch.groups());
        mostInFlight = std::max(mostInFlight, flights.size());
        longest = std::max(longest, computes);
    }

    void awaitOldest() override {
        const Flight flight = std::move(flights.front());
        flights.pop_front();
        clock = std::max(clock, flight.ends);
        const Launch& launch = flight.launch;
        const uint64_t word = flight.burnt < fuelNeeded ? kPlainNan + kOutOfFuel : 0;
        for (uint64_t first = 0; first < launch.returnedWords(); first = launch.endOfPart(first)) {
            const uint64_t gauges = first == 0 ? kGauges : 0;
            std::fill_n(part.begin(), gauges, flight.burnt);
            const uint64_t stride = launch.summed ? 1 : launch.arguments.rowWidth;
            for (uint64_t at = gauges; at < launch.endOfPart(first) - first; at += stride)
                part[at] = word;
            flight.receiver(part.data());
        }
    }

    double now() const override { return clock; }
    void copyOut(double*, const uint64_t*, uint64_t words) override { wordsKept += words; }

    uint64_t narrowest = UINT64_MAX, wordsKept = 0;
    size_t mostInFlight = 0;
    double longest = 0;

private:
    struct Flight {
        Launch launch;
        Receiver receiver;
        double ends;
        uint64_t burnt;
    };

    CardShape shape;
    uint64_t fuelNeeded;
    double clock = 0, cardFreeAt = 0, busFreeAt = 0;
    std::deque<Flight> flights;
    std::vector<uint64_t> part = std::vector<uint64_t>(kPartWords);
};

} // namespace

TEST_CASE("launches fill the card at any row width, with three in flight") {
    const CardShape shape = GENERATE(kLarge, kSmall);
    const auto [mode, rowWidth] = GENERATE(table<ir::Mode, uint64_t>(
        {{ir::Mode::Risk, 0}, {ir::Mode::Map, 1}, {ir::Mode::Map, 252}, {ir::Mode::Map, 10'000}}));
    const uint64_t fuelNeeded = GENERATE(2'000, 300'000);
    CAPTURE(shape.multiprocessors, rowWidth, fuelNeeded);

    KernelWriter k(mode);
    k.repeat(k.sample(), [](ir::Ref, ir::Ref) {});
    const uint64_t width = shape.multiprocessors * kGroupThreads,
                   count = (rowWidth > 1 ? 60 : 600) * width + 77;
    Program program(k.kernel, "",
                    {width, shape.fuelPerSecond * static_cast<double>(shape.multiprocessors) / 2});
    KernelPiece piece{&program, {}, 0, count};
    piece.arguments.outputWidth = rowWidth;
    // Never written, and at an address from which all rows can be reckoned.
    double nowhere = 0;
    piece.arguments.output = &nowhere;

    VirtualCard card(shape, fuelNeeded);
    const KernelResult result = runPiece(piece, card);
    CHECK(result.leftovers.empty());
    CHECK(card.wordsKept == count * rowWidth);
    CHECK(card.mostInFlight == kMostInFlight);
    CHECK(card.longest < 0.1);
    // The end of a sum, which is less than one node, goes alone.
    CHECK((mode == ir::Mode::Risk || card.narrowest >= shape.multiprocessors));
    const double computing = static_cast<double>(count * fuelNeeded) / shape.fuelPerSecond /
                             static_cast<double>(shape.multiprocessors);
    const double copying = static_cast<double>(count * rowWidth) / kBusWordsPerSecond;
    CHECK(card.now() < 1.35 * std::max(computing, copying));
}
