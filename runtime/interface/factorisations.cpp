// These calls are not placed: they run on the CPU, and teach the profile nothing.
#include "runtime/backend/factorisation.h"
#include "runtime/core/call.h"
#include "runtime/interface/guarded.h"
#include "runtime/interface/requests.h"

using namespace pyre;

namespace {

class CallersWatcher final : public Watcher {
public:
    explicit CallersWatcher(const pyre_options* options) : progress(options, clockSeconds()) {}

    bool keepGoing(double fraction) override { return !progress.wanted() || progress.report(fraction); }

private:
    ProgressReporter progress;
};

unsigned allowedThreads(const Fleet& fleet) {
    const Lock held = Runtime::lock();
    const auto isOut = [&](size_t target) {
        return fleet.placer.targets[target].readiness == Readiness::Out;
    };
    return fleet.threadsFor(isOut(kCpuAll) && !isOut(kCpuOne) ? kCpuOne : kCpuAll);
}

template <typename Problem>
void execute(const Problem& problem, const pyre_options* options) {
    Runtime& runtime = Runtime::instance();
    runtime.requireSoundSettings();
    if (ProgressReporter::active())
        throw Failure(PYRE_INVALID_ARGUMENT, "a progress function cannot make a compute call");
    CallersWatcher watcher(options);
    const Verdict verdict =
        runOnCpu(runtime.fleet.device(kCpuOne), problem, {0, allowedThreads(runtime.fleet), &watcher});
    const std::string row = std::to_string(verdict.row);
    switch (verdict.kind) {
    case Verdict::Kind::Done: return;
    case Verdict::Kind::Cancelled: throw Failure(PYRE_CANCELLED, "cancelled");
    case Verdict::Kind::NotSemidefinite:
        throw Failure(PYRE_INVALID_ARGUMENT,
                      "a is not positive semidefinite; row " + row + " is the first that does not fit");
    case Verdict::Kind::Singular:
        throw Failure(PYRE_INVALID_ARGUMENT, "a is singular; elimination leaves no pivot in row " + row);
    case Verdict::Kind::NearlySingular:
        throw Failure(PYRE_INVALID_ARGUMENT,
                      "a is singular but for rounding: its condition number is above 5e14, so no digit of a "
                      "solution is sure; drop the rows and columns that depend on others, or add a little to "
                      "the diagonal");
    case Verdict::Kind::Unstable:
        throw Failure(PYRE_INVALID_ARGUMENT, "elimination loses the digits of row " + row +
                                                 " of a; put the rows or columns in another order");
    case Verdict::Kind::NotFinite:
        throw Failure(PYRE_INVALID_ARGUMENT,
                      "the solution is not finite; the numbers overflow in row " + row);
    }
}

} // namespace

pyre_status pyre_cholesky(uint64_t n, const double* const* a, double* const* l, const pyre_options* options) {
    return guarded([&] {
        const CholeskyProblem problem{n, {.table = a}, {.table = l}};
        checkRequest(problem, options);
        execute(problem, options);
    });
}

pyre_status pyre_solve(uint64_t n, uint64_t columns, const double* const* a, const double* const* b,
                       double* const* x, const pyre_options* options) {
    return guarded([&] {
        const LinearSystem system{n, columns, {.table = a}, {.table = b}, {.table = x}};
        checkRequest(system, options);
        execute(system, options);
    });
}
