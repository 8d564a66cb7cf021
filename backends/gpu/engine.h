// What a GPU backend implements: memory, copies and launches on one started device.
//
// The device never touches the caller's memory, only staging memory. So whatever goes wrong, each part of an
// output is written whole or not at all.
#pragma once

#include "backends/gpu/budget.h"
#include "backends/gpu/error.h"
#include "backends/gpu/runner.h"

namespace pyre::gpu {

// The backend's own name for a buffer. Zero is none.
using BufferId = uint64_t;

// What a buffer is for, so that a backend can choose its kind of memory.
enum class Use {
    Input,    // written by the host, and read once by a launch
    Output,   // written once by a launch, and read by the host
    Panel,    // rows of a; like the next two, written by the host and read many times
    Tiles,    // of b
    Data,     // the tables and data of a user's kernel
    Scratch,  // the arrays of a user's kernel; like the next, it never leaves the device
    Outcomes, // a kernel's rows before the tree sum
    Count
};

// One transfer. The slots of each direction take turns, and a download gets one only when it is free.
struct Copy {
    unsigned lane = 0;
    BufferId buffer = 0;
    uint64_t offset = 0, bytes = 0;
    unsigned slot = 0;
};

struct Progress {
    Watcher* watcher = nullptr;
    double downloaded = 0; // shares of the piece
    double computed = 0;   // counted only by a backend that sees its launches end

    // Call it often while waiting.
    void report() const {
        if (watcher && !watcher->keepGoing(std::min(std::max(downloaded, computed), 1.0)))
            throw Cancelled{};
    }
};

// One step along k for a panel of c. The sums stay on the device from the first step to the last, so each
// element remains one chain of fused multiply-adds. Rows have the pitch that Limits::pitchUnit gives.
struct MatmulStep {
    BufferId a, b, c;
    uint64_t bOffset;
    uint64_t rows, depth, columns;
    bool first, last;
    bool extremes; // Engine::hasExtremes() held for an operand of this step or an earlier one
    double shareOfPiece;
};

// See layout.h. An area without words is in `results` too, so that no address is null.
struct KernelBuffers {
    BufferId resident, input, results, scratch, sums;
};

struct Batch {
    uint64_t samples, groups;
};

// What an engine found out when it started.
struct Description {
    std::string notes;     // for people to read
    CodeTarget codeTarget; // without a plugin if it runs no user's kernel
    Speed speed;
};

// Members throw DriverError or Cancelled. Destroying an engine frees all that it made.
class Engine {
public:
    virtual ~Engine() = default;

    // While the result lives, this thread may call the members below. Only wasReset() needs none.
    virtual std::shared_ptr<void> enter() const { return {}; }
    // Whether the program has taken the device from under us. Then the engine is only destroyed.
    virtual bool wasReset() const { return false; }
    // Ends a piece early: waits for the device and forgets pending work. False if it cannot be used again.
    virtual bool abandon() noexcept = 0;

    virtual BufferId allocate(Use use, uint64_t bytes) = 0;
    virtual void free(BufferId buffer) = 0;
    virtual uint64_t freeBytes() const { return 0; } // zero if the driver does not tell

    // Calls `fill` at once, with the staging memory.
    virtual void upload(const Copy& copy, const std::function<void(std::byte*)>& fill) = 0;
    // Downloads are started and awaited in the same order. The bytes stay until the next one starts.
    virtual void startDownload(const Copy&) {}
    virtual const std::byte* awaitDownload(const Copy& copy) = 0;
    // Whether a download is known to be done, without asking the driver.
    virtual bool hasArrived(const Copy&) const { return false; }
    // What is queued in `lane` from now on runs after all that `other` holds now.
    virtual void waitForLane(unsigned /*lane*/, unsigned /*other*/) {}

    // Whether these operands need a slower kernel. The copy threads call it too.
    virtual bool hasExtremes(const double* /*values*/, uint64_t /*count*/) const { return false; }
    virtual void launchMatmul(unsigned lane, const MatmulStep& step) = 0;
    // The output gets the elements, and after them a 64-bit count of steps for each kGroupThreads of them.
    virtual void launchChaos(unsigned lane, BufferId input, BufferId output, uint64_t count,
                             uint64_t iterations) = 0;
    // Takes as many leading samples as make a short launch. Each group writes a 32-bit count of risky ones.
    virtual Batch launchMonteCarlo(unsigned lane, const MonteCarloPiece& samples, BufferId counts,
                                   uint64_t mostGroups) = 0;

    // Unlike the other members, safe beside a running piece.
    virtual void compile(Program& program) = 0;
    virtual void freeUnusedCode() = 0;
    // With the tree sum and the steps of its reduction after it, if the launch is summed. Compiles the
    // program if need be.
    virtual void launchKernel(unsigned lane, Program& program, const Launch& launch,
                              const KernelBuffers& buffers) = 0;

    Limits limits;           // set by the backend
    Description description; // likewise
    Progress progress;
};

} // namespace pyre::gpu
