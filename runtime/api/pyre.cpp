#include "pyre.h"

#include "runtime/api/guarded.h"
#include "runtime/api/requests.h"
#include "runtime/execution/info.h"
#include "runtime/trace/call_names.h"

#include <cstdlib>
#include <cstring>

using namespace pyre;

static_assert(kMostTargets - 1 <= PYRE_MAX_TARGETS); // a plan has no host

namespace {

constinit thread_local char errorMessage[1024] = {};

pyre_status multiply(const MatmulPiece& product, const pyre_options* options) {
    return guarded([&] { Runtime::instance().execute(matmulRequest(product, options)); });
}

void factorise(const Request& request) {
    const Verdict verdict = Runtime::instance().execute(request).verdict;
    const std::string row = std::to_string(verdict.row);
    switch (verdict.kind) {
    case Verdict::Kind::Done:
    case Verdict::Kind::Cancelled: return; // the call has thrown for that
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

void fillPlan(const Work& work, pyre_plan* plan) {
    requirePointer(plan, "plan");
    requireSize(plan->size, offsetof(pyre_plan, predictions) + sizeof plan->predictions, "plan");
    const Plan planned = Runtime::instance().plan(work);
    copyText(plan->target, kindsText(planned.kinds));
    plan->count = 0;
    for (const auto& [id, seconds] : planned.predictions) {
        pyre_prediction& prediction = plan->predictions[plan->count++];
        copyText(prediction.id, id);
        prediction.seconds = seconds;
    }
}

} // namespace

pyre_status pyre::reportException() noexcept {
    try {
        throw;
    } catch (const Failure& failure) {
        copyText(errorMessage, failure.what());
        return failure.status;
    } catch (const std::bad_alloc&) {
        copyText(errorMessage, "out of memory");
        return PYRE_OUT_OF_MEMORY;
    } catch (const std::exception& error) {
        copyText(errorMessage, error.what());
    } catch (...) {
        copyText(errorMessage, "an unknown exception");
    }
    return PYRE_INTERNAL_ERROR;
}

const char* pyre_error_message() {
    return errorMessage;
}

const char* pyre_version() {
    return PYRE_VERSION;
}

pyre_status pyre_matmul(uint64_t m, uint64_t k, uint64_t n, const double* const* a, const double* const* b,
                        double* const* c, const pyre_options* options) {
    return multiply({m, k, n, {.table = a}, {.table = b}, {.table = c}}, options);
}

pyre_status pyre_matmul_strided(uint64_t m, uint64_t k, uint64_t n, const double* a, uint64_t aStride,
                                const double* b, uint64_t bStride, double* c, uint64_t cStride,
                                const pyre_options* options) {
    return multiply({m,
                     k,
                     n,
                     {.base = a, .stride = aStride},
                     {.base = b, .stride = bStride},
                     {.base = c, .stride = cStride}},
                    options);
}

pyre_status pyre_chaos(const double* input, double* output, uint64_t count, uint64_t iterations,
                       const pyre_options* options) {
    return guarded([&] {
        Runtime::instance().execute(chaosRequest({input, output, count, iterations}, options));
        if (iterations == 0 && input != output)
            std::copy_n(input, count, output);
    });
}

pyre_status pyre_monte_carlo(uint64_t iterations, double threshold, uint64_t seed, uint64_t* risky,
                             const pyre_options* options) {
    return guarded([&] {
        requirePointer(risky, "risky");
        const Request request = monteCarloRequest(iterations, threshold, seed, options);
        const uint64_t counted = Runtime::instance().execute(request).risky;
        *risky = request.settled ? settledRisky(iterations, threshold) : counted;
    });
}

pyre_status pyre_cholesky(uint64_t n, const double* const* a, double* const* l, const pyre_options* options) {
    return guarded([&] { factorise(choleskyRequest({n, {.table = a}, {.table = l}}, options)); });
}

pyre_status pyre_solve(uint64_t n, uint64_t columns, const double* const* a, const double* const* b,
                       double* const* x, const pyre_options* options) {
    return guarded(
        [&] { factorise(solveRequest({n, columns, {.table = a}, {.table = b}, {.table = x}}, options)); });
}

pyre_status pyre_get_kernel_policy(pyre_kernel_policy* policy) {
    return guarded([&] {
        requirePointer(policy, "policy");
        Runtime::instance().requireSoundSettings();
        *policy = Runtime::instance().settings.kernels;
    });
}

pyre_status pyre_run_kernel(const pyre_kernel_call* call, const pyre_options* options) {
    return guarded([&] {
        const Tally root = Runtime::instance().execute(kernelRequest(call, nullptr, options), options);
        if (pyre_tally* tally = call->tally)
            *tally = publicTally(root, tally->size);
    });
}

pyre_status pyre_reduce_kernel(const pyre_kernel_call* call, const pyre_reduction* reduction,
                               const pyre_options* options) {
    return guarded([&] {
        requirePointer(reduction, "reduction");
        Runtime::instance().execute(kernelRequest(call, reduction, options), options);
    });
}

int pyre_last(pyre_call* call) {
    const CallRecord* record = latestCall();
    if (!record || !call || call->size < offsetof(pyre_call, reason) + sizeof call->reason)
        return 0;
    return guarded([&] {
               copyText(call->op, opText(*record));
               copyText(call->target, kindsText(record->kinds));
               call->seconds = record->seconds;
               call->predicted = record->predicted;
               copyText(call->reason, reasonText(*record, latestCallDetail()));
               if (call->size >= offsetof(pyre_call, kernel_reason) + sizeof call->kernel_reason) {
                   call->kernel = record->compiled ? 1 : 0;
                   copyText(call->kernel_reason,
                            record->work.op == Op::Kernel ? latestKernelReason() : "a built-in kernel");
               }
           }) == PYRE_OK;
}

pyre_status pyre_plan_matmul(uint64_t m, uint64_t k, uint64_t n, pyre_plan* plan) {
    return guarded([&] { fillPlan(matmulWork(m, k, n), plan); });
}

pyre_status pyre_plan_chaos(uint64_t count, uint64_t iterations, pyre_plan* plan) {
    return guarded([&] { fillPlan(Work::chaos(count, iterations), plan); });
}

pyre_status pyre_plan_monte_carlo(uint64_t iterations, pyre_plan* plan) {
    return guarded([&] { fillPlan(monteCarloWork(iterations), plan); });
}

pyre_status pyre_info(pyre_format format, char** text) {
    return guarded([&] {
        requirePointer(text, "text");
        if (format != PYRE_FORMAT_TEXT && format != PYRE_FORMAT_JSON)
            throw Failure(PYRE_INVALID_ARGUMENT, "format must be PYRE_FORMAT_TEXT or PYRE_FORMAT_JSON");
        const Info info = gatherInfo();
        *text = strdup((format == PYRE_FORMAT_JSON ? infoJson(info).dump() : infoText(info)).c_str());
        if (!*text)
            throw std::bad_alloc();
    });
}

void pyre_free(void* memory) {
    std::free(memory);
}

// For an engine, before it exits.
extern "C" PYRE_API bool pyre_private_abandon_driver() {
    bool abandoned = false;
    guarded([&] { abandoned = Runtime::exists() && Runtime::instance().abandonDriver(); });
    return abandoned;
}

const KnownOrigin* pyre_private_origin(const CallNames* names) {
    const KnownOrigin* origin = nullptr;
    guarded([&] {
        origin = Runtime::instance().originOf({names->program, names->builtin, names->file, names->line,
                                               names->function, names->functionFile, names->functionLine,
                                               names->functionColumn});
    });
    return origin;
}

void pyre_private_attribute(const KnownOrigin* origin) {
    nextCaller = {origin};
}

void pyre_private_share_trace(uint32_t interface, pyre::Trace* trace) {
    if (interface == pyre::kTraceInterface)
        pyre::activeTrace = trace;
}
