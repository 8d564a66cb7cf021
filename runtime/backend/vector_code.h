// How the CPU backend calls a kernel's vector code, which runs samples in the lanes of several vectors.
#pragma once

#include <array>
#include <cstdint>

namespace pyre {

// A kernel comes as Batches. The others are asked for by a further word in the target's name.
enum class VectorForm : uint64_t {
    Batches,  // all lanes start together, and wait for the slowest
    Narrow,   // likewise, in a single vector
    Refilled, // lanes that have left a loop take the next samples. The loop's number follows the word
    Single,   // one sample at a time, without vectors
};

constexpr std::array<const char*, 4> kVectorFormNames{"", "narrow", "refilled", "single"};

constexpr uint64_t kMostLanes = 64;

// In VectorRun::samples, for a lane that found no sample left.
constexpr uint64_t kNoSample = INT64_MAX;

struct VectorRun {
    // As in ir::Arguments, but the rows are those of `first` and on. In Mode::Risk the output lies by
    // column, each `outputWidth` after the one before, and with room for whole batches.
    const uint64_t* data = nullptr;
    const double* input = nullptr;
    uint64_t inputWidth = 0;
    double* output = nullptr;
    uint64_t outputWidth = 0;
    uint64_t seed = 0;
    uint64_t repeats = 0;
    double one = 1; // which a compiler cannot know

    // Other samples in this struct are counted from `first`.
    uint64_t first = 0;
    uint64_t count = 0; // at least 1. The spare lanes of a batch repeat the last sample
    uint64_t limit = 0; // no sample from this one on is started. A poll may lower it from `count`

    void* scratch = nullptr; // aligned to a cache line
    uint64_t room = 0;       // a multiple of 8

    // A sample that is handed over leaves 1 more than the site in its word, and sets the flag.
    uint64_t* sites = nullptr;
    uint64_t anyHandedOver = 0;

    // An instruction of the kernel burns about one, in any form. When none is left the code calls `poll`,
    // which refills it and tells whether to go on. It must not throw.
    int64_t fuel = 0;
    bool (*poll)(VectorRun* run) = nullptr;

    // Set for a poll or a failure: the samples before the running batch, which are finished, and for each
    // vector a bit for each lane that is running, or has failed.
    uint64_t done = 0;
    std::array<uint8_t, 8> lanes{};
    uint64_t unevenLoop = 0; // for a poll: the number of the loop that the other lanes wait for, or 0

    // Refilled code keeps these in place of `done`. They start at 0.
    uint64_t taken = 0;
    uint64_t retired = 0; // lanes
    alignas(64) std::array<uint64_t, kMostLanes> samples{};
};

// A sample that fails, or needs more room, ends the run at once.
enum class VectorEnd : uint32_t { Finished, Failed, Stopped, Outgrown };

// Raise it when anything in this file changes, since code is kept on disk.
constexpr uint64_t kVectorCodeVersion = 3;

// What LinkedCode::entry points to.
struct VectorCode {
    uint64_t version;
    VectorForm form;
    uint64_t vectorLanes;
    uint64_t batchLanes; // a power of two
    uint64_t fixedBytes; // of scratch
    uint64_t bytesPerRoom;
    uint64_t keptBytes; // at the start of scratch. Zero them whenever the arguments or the room change
    uint64_t gathers;   // loads and stores of arrays at which each lane has its own index
    VectorEnd (*run)(VectorRun* run);
};

} // namespace pyre
