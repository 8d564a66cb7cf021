// Device memory. Buffers grow on demand and are kept for later calls, within a budget.
#pragma once

#include "backends/cuda/budget.h"
#include "backends/cuda/context.h"

#include <array>

namespace pyre::cuda {

class Workspace {
public:
    // Takes half of what is free as its budget, and allocates nothing yet.
    explicit Workspace(Context& context);

    struct Needs {
        unsigned lanes = 0;
        uint64_t inputBytes = 0, outputBytes = 0; // in each lane
        uint64_t residentBytes = 0;
    };

    // Asks `plan` what it needs within the budget, and makes the buffers that large. While the card is out
    // of memory, it asks again with half the budget. No work may be queued.
    template <typename Plan>
    void reserve(Plan plan) {
        while (!tryToReserve(plan(budget())))
            ;
    }

    // One such attempt. False if the budget was cut.
    bool tryToReserve(const Needs& needs);

    // Lets a budget that was cut grow again, if others have given memory back.
    void reviewBudget();

    Budget budget() const { return allowed; }
    CUdeviceptr input(unsigned lane) const { return inputs[lane].address; }
    CUdeviceptr output(unsigned lane) const { return outputs[lane].address; }
    CUdeviceptr resident() const { return residentBuffer.address; }
    uint64_t residentBytes() const { return residentBuffer.bytes; }

    // For an operation that is about to use the resident buffer. The result changes whenever the buffer has
    // lost what that operation left in it.
    uint64_t claimResident(const void* operation);

private:
    struct Buffer {
        CUdeviceptr address = 0;
        uint64_t bytes = 0;
    };

    void grow(Buffer& buffer, uint64_t bytes);
    void release(Buffer& buffer);
    uint64_t availableBytes() const;

    Context& context;
    std::array<Buffer, kLanes> inputs{}, outputs{};
    Buffer residentBuffer;
    uint64_t residentGeneration = 0;
    const void* residentOwner = nullptr;
    Budget allowed, full;
};

} // namespace pyre::cuda
