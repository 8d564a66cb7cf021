// Takes a piece of a user's kernel through a GPU, in launches that are short and fit its memory. A launch
// keeps nothing on the device, so any range of samples can be run again with more room or fuel.
#pragma once

#include "backends/gpu/reduction.h"
#include "backends/gpu/tuning.h"
#include "runtime/backend/backend.h"

#include <algorithm>
#include <functional>

namespace pyre::gpu {

// What Device::load() gives. It holds nothing of the driver's, so it may outlive the device.
class Program final : public LoadedKernel, public std::enable_shared_from_this<Program> {
public:
    Program(const ir::Kernel& kernel, std::string_view bytes, Speed speed)
        : mode(kernel.mode), bytes(bytes), shape(kernel), tuning(shape, speed) {}

    // The resident area holds the tables, the call's data, and the plan of its reduction.
    uint64_t planAt(const ir::Arguments& arguments) const {
        return shape.tables.size() + arguments.dataWords;
    }
    uint64_t residentWords(const ir::Arguments& arguments) const {
        return planAt(arguments) + planWords(arguments.reduction);
    }

    const ir::Mode mode;
    const std::string bytes;
    const Shape shape;
    Tuning tuning;
};

// One being filled or drained, and two for the device.
constexpr unsigned kMostInFlight = 3;

// The most words that each area can have.
struct Capacity {
    uint64_t resident = 0;
    uint64_t buffer = 0; // an input, results or scratch
    uint64_t launch = 0; // input, results, their sums and scratch together
    uint64_t part = 0;   // of what comes back
};

struct Launch {
    Arguments arguments{};
    const double* input = nullptr;
    uint64_t scratchWords = 0;
    bool summed = false;
    int64_t thresholdRank = 0; // a number is risky if its rank is higher
    ReduceArguments reduce{};  // if it is summed
    double shareOfPiece = 0;
    uint64_t wordsPerPart = 0; // whole rows, beside the gauges

    uint64_t groups() const { return (arguments.count + kGroupThreads - 1) / kGroupThreads; }
    uint64_t inputWords() const { return uint64_t{arguments.count} * arguments.inputWidth; }
    uint64_t resultWords() const {
        return summed ? reduce.resultWords() : kGauges + uint64_t{arguments.count} * arguments.rowWidth;
    }
    uint64_t returnedWords() const { return summed ? reduce.returnedWords() : resultWords(); }
    uint64_t endOfPart(uint64_t first) const {
        return std::min(std::max<uint64_t>(first, kGauges) + wordsPerPart, returnedWords());
    }
};

// Sends launches to a device, or in tests to a model of one. Its exceptions pass through the runner.
class Launcher {
public:
    // Takes what a launch returns, in the parts that Launch::endOfPart() gives.
    using Receiver = std::function<void(const uint64_t* part)>;

    virtual Capacity capacity() const = 0;

    // Reads the input before it returns. Receivers are called in order, by this or by awaitOldest().
    virtual void launch(const Launch& launch, Receiver receiver) = 0;
    virtual void awaitOldest() = 0;

    virtual double now() const { return clockSeconds(); }

    virtual void copyOut(double* to, const uint64_t* from, uint64_t words) = 0;

protected:
    ~Launcher() = default;
};

// The piece's code is a Program. After an exception the launcher must forget the receivers.
KernelResult runPiece(const KernelPiece& piece, Launcher& launcher);

} // namespace pyre::gpu
