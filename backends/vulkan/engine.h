// A started device with its memory: all that an operation needs.
//
// Only inputs that a shader reads many times go to device memory. What crosses the bus just once, results
// included, the shader reads or writes in the host's memory, so that the transfer overlaps its own work.
// The device never touches the caller's memory: whatever goes wrong, an output is written whole or not at
// all.
#pragma once

#include "backends/gpu/shelf.h"
#include "backends/vulkan/stream.h"

namespace pyre::vulkan {

// Buffers that take turns, so that the host fills or drains one while the device works on others.
template <size_t Size>
struct Ring {
    std::array<Buffer, Size> buffers;
    size_t turn = 0;

    Buffer& next() { return buffers[turn++ % Size]; }
};

// A tile of a product's right factor, which stays on the device for later rows and later pieces.
struct ResidentTile {
    Buffer buffer;
    std::array<uint64_t, 5> identity{}; // of the call and of the part of the factor; zero if it holds none
    bool moderate = false;
};

struct Workspace {
    Ring<4> uploads;
    Ring<3> readbacks;
    Ring<3> panels; // of a product's left factor
    Buffer carried; // a product's sums between two blocks of k
    std::vector<ResidentTile> tiles;

    // For users' kernels. Dispatches run one after another, so they can share the last two.
    Buffer data;
    uint64_t callOfData = 0;
    Buffer scratch, outcomes;
};

class Engine {
public:
    explicit Engine(const Adapter& adapter);

    // No buffer of a fixed operation is larger, and there are at most residentTiles() and eleven more.
    uint64_t bufferBytes() const;
    uint64_t residentTiles() const { return budget / 2 / bufferBytes(); }
    // The most for each of a kernel's data and scratch, and for each of its eight buffers of rows.
    uint64_t largeBufferBytes() const { return shareOfBudget(4); }
    uint64_t rowBufferBytes() const { return shareOfBudget(16); }
    // Frees every buffer and plans for half the memory. False if the plan was already the smallest.
    bool shrink();
    // Ends a piece early: waits for the device, and forgets its results and what it holds.
    void abandon();

    // Waits until the device is done with `buffer`, and makes it hold at least `bytes`.
    Buffer& prepare(Buffer& buffer, Residence residence, uint64_t bytes);
    Buffer& nextUpload(uint64_t bytes) { return prepare(workspace.uploads.next(), Residence::Upload, bytes); }
    Buffer& nextReadback(uint64_t bytes) {
        return prepare(workspace.readbacks.next(), Residence::Readback, bytes);
    }
    // Returns where to write, before the next job, what that job is to find in the device buffer `to`.
    double* stage(Buffer& to, uint64_t elements);

    const Context context;
    Pipelines pipelines;
    gpu::Shelf<Pipeline> kernels;
    Workspace workspace;
    Stream stream; // last, so that it waits for the device before anything else is destroyed

private:
    uint64_t shareOfBudget(uint64_t parts) const;

    uint64_t budget;
};

} // namespace pyre::vulkan
