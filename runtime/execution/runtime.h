// The one runtime of a process: made at the first call, and never destroyed, since threads may outlive main.
#pragma once

#include "runtime/execution/function_call.h"
#include "runtime/execution/stages.h"
#include "runtime/kernels/kernel_compiler.h"
#include "runtime/placement/decision_cache.h"
#include "runtime/profile/store.h"

#include "pyre.h"

namespace pyre {

// A call whose arguments were checked. The caller holds StandardFloats.
struct Request {
    Piece piece;
    const pyre_options* options = nullptr;
    bool settled = false; // the answer is known without any work
};

struct Plan {
    uint8_t kinds = 0;
    std::vector<std::pair<std::string, double>> predictions; // by id; negative if unknown
};

class Runtime {
public:
    // `threadShare` counts only for the call that makes it.
    static Runtime& instance(double threadShare = 1);

    static bool exists();

    // These throw a Failure.
    PieceResult execute(const Request& request);
    Tally execute(const KernelRequest& request, const pyre_options* options);
    Plan plan(const Work& work);

    // For a rank that serves, and so has no host: these get the CPU's code ahead of time, and run a call
    // whose run_on_host is null. Both throw a Failure if the kernel cannot run here.
    void prepare(std::string_view blob, const pyre_options& options);
    KernelResult executeWithoutHost(const KernelRequest& request, const pyre_options* options);

    // Throws a Failure if a PYRE_ variable makes no sense.
    void requireSoundSettings() const;

    // Null if there is no room for another.
    const KnownOrigin* originOf(const Origin& names);

    // False if the profile could not be written. With `replacing`, nothing that it held stays.
    bool save(double patienceSeconds, bool replacing = false);

    static Lock lock();

    const Settings settings;
    const ProfileStore store;

    // Under lock().
    Fleet fleet;
    KernelCache kernels{fleet, store};
    KernelCompiler compiler{fleet, kernels, store};

    // Stops compiling. True if a driver is still at it: the profile is then saved, and the process is to end
    // by _exit. A traced run and a rank need their exit handlers, and so wait.
    bool abandonDriver();

    // For the process's end, and for a forked child.
    void shutDown(bool everything);
    void becomeChild();

private:
    explicit Runtime(Settings settings);

    static std::mutex mutex;

    template <typename Run>
    auto traced(const Work& work, Run run);

    PieceResult place(const Request& request, const Work& work, const KnownOrigin* origin, CallTrace* trace);
    std::optional<PieceResult> reuseDecision(const Request& request, const Work& work,
                                             CachedDecision& decision, const KnownOrigin* origin,
                                             CallTrace* trace);
    template <typename Result>
    Result runFunction(const KernelRequest& whole, const pyre_options* options,
                       Result (FunctionCall::*take)());
    void conclude(Lock& lock, const CallRecord& record, const std::string& predictions,
                  const std::string& failures, const std::string& whyKernel = {});
    void traceDevices();

    // runtime_saving.cpp
    void remember(const CallRecord& record, Lock& lock, std::string_view kernelReason = {});
    bool hasNews() const { return unsavedCalls > 0 || fleet.hasNews() || kernels.hasNews(); }
    void startSaver();
    void dismissSaver(Lock& lock);
    void saveWhenDue(Lock& lock);

    struct RecentCall {
        CallRecord record;
        std::array<char, sizeof pyre_call::kernel_reason> kernelReason;
    };

    Origins origins;
    std::array<RecentCall, 64> recent{}; // a ring
    uint64_t unsavedCalls = 0;
    double savedAt;
    enum class Saver {
        Absent,
        Waiting,
        Saving,
        Dismissed
    } saver = Saver::Absent; // the thread of saveWhenDue()
    std::atomic<uint32_t> tracedGeneration = UINT32_MAX;
};

// This thread's latest finished call, if any, and what adds to its reason.
const CallRecord* latestCall();
std::string latestCallDetail();

// Why its function was compiled, or was not. Empty for a fixed operation.
std::string latestKernelReason();

} // namespace pyre
