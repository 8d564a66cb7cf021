// How the CPU backend calls a kernel's vector code, which runs a batch of samples at a time, one in each lane
// of several vectors.
#pragma once

#include <array>
#include <cstdint>

namespace pyre {

struct VectorRun {
    // As in ir::Arguments, but the rows are those of `first` and on. In Mode::Risk the output takes one
    // number for each sample, and has room for whole batches.
    const uint64_t* data = nullptr;
    const double* input = nullptr;
    uint64_t inputWidth = 0;
    double* output = nullptr;
    uint64_t outputWidth = 0;
    uint64_t seed = 0;
    uint64_t repeats = 0;

    uint64_t first = 0;
    uint64_t count = 0;      // at least 1. Spare lanes repeat the last sample
    void* scratch = nullptr; // for arrays; aligned to a cache line

    // Each instruction burns about one. When none is left the code calls `poll`, which refills it and tells
    // whether to go on. It must not throw.
    int64_t fuel = 0;
    bool (*poll)(VectorRun* run) = nullptr;

    // Set for a poll or a failure: the samples before the running batch, which are finished, and for each
    // vector a bit for each lane that is running, or has failed.
    uint64_t done = 0;
    std::array<uint8_t, 8> lanes{};
};

// A failure ends the whole batch at once.
enum class VectorEnd : uint32_t { Finished, Failed, Stopped };

// Raise it when anything in this file changes, since code is kept on disk.
constexpr uint64_t kVectorCodeVersion = 1;

// What LinkedCode::entry points to.
struct VectorCode {
    uint64_t version;
    uint64_t vectorLanes;
    uint64_t batchLanes; // a power of two
    uint64_t scratchBytes;
    VectorEnd (*run)(VectorRun* run);
};

} // namespace pyre
