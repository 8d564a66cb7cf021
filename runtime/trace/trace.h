// The trace of one process (docs/trace.md).
//
// An engine opens it before its script runs, and shares it with libpyre, which shares it with its backends.
// In any other program, libpyre opens it at the first call. All of them use it through this interface alone.
#pragma once

#include "runtime/trace/line.h"

#include <atomic>
#include <ctime>
#include <optional>

namespace pyre {

// The script that an engine runs.
class TracedScript {
public:
    // These four on the script's own thread. Where its compute call stands, and the number of a source file.
    virtual SourcePlace callSite() noexcept = 0;
    virtual std::optional<uint32_t> fileNamed(std::string_view name) noexcept = 0;

    // Describes the function that the call was given, as the unit `kernel`, or if that is empty as one of its
    // own. Gives the unit's id.
    virtual std::string describeCallee(const std::string& kernel) = 0;

    // Whether that function ran as compiled code, and if not, why.
    virtual void noteCallee(bool compiled, std::string_view why) = 0;

    // These two on the trace's thread. The script has spent so long about where it is now.
    virtual void sample(uint64_t nanoseconds) noexcept = 0;
    virtual uint64_t heapBytes() const noexcept = 0;

protected:
    ~TracedScript() = default;
};

struct Rank {
    uint32_t number = 0;
    uint32_t count = 1;
};

// In a job of several processes. The engine and libpyre each have a copy, which is set before a trace opens.
inline std::optional<Rank> ownRank;

// Safe from many threads, and never destroyed. It ends with the process.
class Trace {
public:
    // The file that PYRE_TRACE names, or empty if it names none.
    static std::string wantedPath();

    // Null, with the reason in `problem`, if the file cannot be written or holds something else than a trace.
    // A rank, or a process that finds the file in use, writes NAME.rankN.jsonl or NAME.PID.jsonl instead.
    static Trace* open(const std::string& path, std::string& problem, std::optional<Rank> rank = ownRank);

    // A line that cannot be written is dropped, and fails nothing.
    virtual void write(const TraceLine& line) noexcept = 0;

    // Null ends the sampling: once this returns, the trace's thread has let go of the script.
    virtual void follow(TracedScript* script) noexcept = 0;
    TracedScript* script() const { return followed.load(std::memory_order_acquire); }

    // Nanoseconds since the trace began: now, and at a time in seconds of CLOCK_MONOTONIC.
    uint64_t now() const { return monotonicNanoseconds() - origin; }
    uint64_t at(double seconds) const { return nanoseconds(seconds - static_cast<double>(origin) * 1e-9); }
    static uint64_t nanoseconds(double seconds) {
        return seconds > 0 ? static_cast<uint64_t>(seconds * 1e9) : 0;
    }

    // Compute calls that are running. They are timed exactly, so the script is not sampled meanwhile.
    std::atomic<uint32_t> callsRunning = 0;

protected:
    ~Trace() = default;

    static uint64_t monotonicNanoseconds() {
        timespec time{};
        clock_gettime(CLOCK_MONOTONIC, &time);
        return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
    }

    const uint64_t origin = monotonicNanoseconds();
    std::atomic<TracedScript*> followed = nullptr;
};

// Raised with every change to the classes above. A built executable may meet a later libpyre.
constexpr uint32_t kTraceInterface = 1;

} // namespace pyre

// In libpyre, for an engine to call before its first compute call. A trace of another interface is ignored.
extern "C" [[gnu::visibility("default")]] void pyre_private_share_trace(uint32_t interface,
                                                                        pyre::Trace* trace);
