#include "stdlib/compute/sample_run.h"

#include "runtime/ir/blob.h"
#include "stdlib/clock.h"
#include "stdlib/compute/operand.h"
#include "stdlib/compute/progress.h"
#include "stdlib/compute/sample_results.h"

#include <unistd.h>

#include <algorithm>

namespace ash {

namespace {

constexpr double kSecondsBeforeNotice = 1;

// Ordinary calls go on for this many times what translating costs, before it is tried.
constexpr double kPatience = 2;
constexpr uint64_t kSamplesBetweenLooks = 16;

// Translating may look at this many outer values, and more as ordinary calls would take longer.
constexpr double kFreeValues = 50'000;
constexpr double kSecondsPerValue = 200e-9;
constexpr double kSecondsToJudge = 1e-3; // the first calls are slower than the rest
constexpr uint64_t kBatchesToJudge = 4;

// Samples that are run first, to learn how long results are.
constexpr uint64_t kSamplesForLength = 4;

// What earlier calls with a function showed.
struct Experience {
    double translationSeconds = 0;
    double secondsPerStep = 0; // as ordinary calls
    double refusedSeconds = 0;
    std::string obstacle;
};

Experience& experienceOf(Prototype* function) {
    if (!function->experience)
        function->experience = std::make_shared<Experience>();
    return *static_cast<Experience*>(function->experience.get());
}

class SampleRun {
public:
    SampleRun(Vm& vm, const ComputeCall& call, const PyreLibrary& pyre, SampleJob& job, pyre_tally* tally)
        : vm(vm), call(call), pyre(pyre), job(job), tally(tally), samples(vm, call, job),
          results(vm, call, tally ? 0 : job.count),
          experience(experienceOf(job.function.function()->prototype)) {}

    Value run(pyre_kernel_policy policy) {
        if (policy == PYRE_KERNELS_OFF)
            return conclude(submitOrdinary("PYRE_KERNELS is off"));
        const bool mayWait = policy == PYRE_KERNELS_AUTO;
        const bool isWorthIt =
            experience.obstacle.empty() && ordinarySeconds() > kPatience * experience.translationSeconds;
        for (bool waits = mayWait && experience.translationSeconds > 0 && !isWorthIt;; waits = true) {
            if (waits) {
                hesitating = true;
                const pyre_status status = submitOrdinary(whyHesitating());
                if (std::exchange(hesitating, false))
                    return conclude(status);
            }
            if (translate(mayWait ? budget() : SIZE_MAX))
                break;
        }
        if (translation.obstacles.empty())
            return submitKernel();
        if (policy == PYRE_KERNELS_REQUIRE)
            return refuse();
        return conclude(submitOrdinary(translation.obstacles[0].text()));
    }

private:
    double stepsLeft() const {
        return static_cast<double>(job.count - done) * static_cast<double>(job.repeats);
    }
    double ordinarySeconds() const { return experience.secondsPerStep * stepsLeft(); }

    // Early batches pay for fresh pages or a collection, which can outweigh thousands of samples. So the
    // fastest speaks for the rest. If that is too hopeful, the time already spent makes up for it.
    size_t budget() const {
        const double ahead = batches == 0                ? ordinarySeconds()
                             : batches < kBatchesToJudge ? 0
                                                         : fastestStep * stepsLeft();
        return static_cast<size_t>(std::min(kFreeValues + (hostSeconds + ahead) / kSecondsPerValue, 1e18));
    }

    std::string whyHesitating() const {
        return !experience.obstacle.empty() ? experience.obstacle
               : missedBudget > 0           ? "handing over its data would take longer than the calls"
                                            : "the call is too small to repay a kernel";
    }

    // False if it ran over the budget.
    bool translate(size_t values) {
        const double began = secondsNow();
        translation = kernel::translate(vm, job, values);
        if (translation.overBudget) {
            missedBudget = values;
        } else if (translation.obstacles.empty()) {
            experience.obstacle.clear();
            blob = pyre::ir::toBlob(translation.kernel);
        } else {
            experience.obstacle = translation.obstacles[0].text();
        }
        experience.translationSeconds = secondsNow() - began;
        if (ScriptTrace* trace = ScriptTrace::active())
            traceObstacles(*trace);
        return !translation.overBudget;
    }

    void traceObstacles(ScriptTrace& trace) const {
        for (const auto& [what, advice, file, span] : translation.obstacles)
            trace.refuse("kernel", *job.function.function()->prototype,
                         std::string(what).append("; ").append(advice), file, span);
    }

    Value refuse() const {
        std::string problem =
            std::string(job.role) + " cannot be a kernel, which PYRE_KERNELS=require asks for:";
        for (const kernel::Obstacle& obstacle : translation.obstacles)
            problem += "\n  " + obstacle.text();
        return call.fail(problem);
    }

    pyre_kernel_call newRequest() {
        pyre_kernel_call request{};
        request.size = sizeof request;
        request.count = job.count;
        request.done = done;
        request.seed = job.seed;
        request.repeats = job.repeats;
        request.tally = tally;
        request.threshold = job.threshold;
        request.output = tally ? earlyOutcomes.data() : nullptr;
        request.user = this;
        request.run_on_host = [](void* self, uint64_t first, uint64_t count, double* outcomes) {
            return static_cast<SampleRun*>(self)->runOnHost(first, count, outcomes);
        };
        return request;
    }

    pyre_status submit(const pyre_kernel_call& request) {
        Progress progress(call.name());
        ScriptTrace* trace = ScriptTrace::active();
        const Prototype* outer =
            trace ? std::exchange(trace->callee, job.function.function()->prototype) : nullptr;
        const pyre_status status = pyre.pyre_run_kernel(&request, progress.options());
        if (trace)
            trace->callee = outer;
        return status;
    }

    pyre_status submitOrdinary(const std::string& reason) {
        samples.detachElements();
        const std::vector<double> outcomes = earlyOutcomes; // which may grow meanwhile
        pyre_kernel_call request = newRequest();
        request.reason = reason.c_str();
        request.output = const_cast<double*>(outcomes.data());
        return submit(request);
    }

    Value submitKernel() {
        if (translation.widthWord && done < std::min(job.count, kSamplesForLength)) {
            const uint64_t missing = std::min(job.count, kSamplesForLength) - done;
            if (runOnHost(done, missing, nullptr) < missing)
                return Value::failed();
            done += missing;
        }
        pyre_kernel_call request = newRequest();
        request.ir = blob.data();
        request.ir_bytes = blob.size();
        request.data = translation.data.data();
        request.data_words = translation.data.size();
        std::vector<double> states;
        if (job.stateWidth) {
            request.input_width = std::max<size_t>(*job.stateWidth, 1);
            states.resize(job.count * request.input_width);
            for (size_t i = 0; i < job.count; ++i)
                std::copy_n(numbersOf(*job.elements.array()->items[i].array()), *job.stateWidth,
                            &states[i * request.input_width]);
            request.input = states.data();
        } else if (job.numberElements) {
            request.input_width = 1;
            request.input = numbersOf(*job.elements.array());
        }
        if (!tally && job.count > 0 && !results.prepare(translation, request))
            return Value::failed();
        if (translation.widthWord)
            request.open_window = [](void* self, pyre_window* window) {
                return static_cast<SampleRun*>(self)->openWindow(*window) ? 0 : 1;
            };
        return conclude(submit(request));
    }

    bool openWindow(pyre_window& window) noexcept try {
        results.openWindow(window);
        return true;
    } catch (const std::bad_alloc&) {
        vm.raiseOutOfMemory();
        return false;
    }

    Value conclude(pyre_status status) {
        if (status == PYRE_SAMPLE_RAISED || !call.succeeded(status))
            return Value::failed();
        return tally ? Value::none() : results.finish();
    }

    uint64_t runBatch(uint64_t first, uint64_t count, double* outcomes) noexcept {
        uint64_t finished = 0;
        try {
            for (; finished < count; ++finished) {
                const Value result = samples.run(first + finished);
                if (result.isFailed())
                    break;
                if (outcomes)
                    outcomes[finished] = result.number();
                else
                    results.store(first + finished, result);
            }
            if (outcomes && hesitating)
                earlyOutcomes.insert(earlyOutcomes.end(), outcomes, outcomes + finished);
        } catch (const std::bad_alloc&) {
            vm.raiseOutOfMemory();
            return 0;
        }
        return finished;
    }

    // While hesitating it stops short, as after an error, once translating has become worth a try.
    uint64_t runOnHost(uint64_t first, uint64_t count, double* outcomes) noexcept {
        for (uint64_t finished = 0; finished < count;) {
            if (hesitating && hostSeconds > kPatience * experience.translationSeconds &&
                (missedBudget == 0 || (hostSeconds > kSecondsToJudge && budget() / 2 >= missedBudget))) {
                hesitating = false;
                return finished;
            }
            const uint64_t batch =
                hesitating ? std::min(count - finished, kSamplesBetweenLooks) : count - finished;
            const double began = secondsNow();
            const uint64_t ran = runBatch(first + finished, batch, outcomes ? outcomes + finished : nullptr);
            finished += ran;
            if (ran < batch)
                return finished;
            done += hesitating ? ran : 0;
            learn(ran, secondsNow() - began);
        }
        return count;
    }

    void learn(uint64_t ran, double seconds) {
        const double steps =
            static_cast<double>(ran) * static_cast<double>(std::max<uint64_t>(job.repeats, 1));
        hostSeconds += seconds;
        hostSteps += steps;
        ++batches;
        fastestStep = std::min(fastestStep, seconds / steps);
        experience.secondsPerStep = hostSeconds / hostSteps;
        if (experience.obstacle.empty() || experience.refusedSeconds >= kSecondsBeforeNotice)
            return;
        experience.refusedSeconds += seconds;
        if (experience.refusedSeconds >= kSecondsBeforeNotice)
            dprintf(STDERR_FILENO, "note: %s runs its %s as ordinary calls, on one core, because of %s\n",
                    call.name(), job.kind == SampleJob::Kind::Map ? "function" : job.role,
                    experience.obstacle.c_str());
    }

    Vm& vm;
    const ComputeCall& call;
    const PyreLibrary& pyre;
    SampleJob& job;
    pyre_tally* tally;
    Samples samples;
    SampleResults results;
    Experience& experience;

    kernel::Translation translation;
    std::string blob;
    size_t missedBudget = 0;
    bool hesitating = false;
    uint64_t done = 0; // before the last request
    std::vector<double> earlyOutcomes;
    double hostSeconds = 0;
    double hostSteps = 0;
    uint64_t batches = 0;
    double fastestStep = std::numeric_limits<double>::infinity(); // in seconds, by the fastest batch
};

} // namespace

Value runSamples(Vm& vm, const ComputeCall& call, SampleJob job, pyre_tally* tally) {
    if (job.isModel() && insideModel(vm))
        return call.fail("a model cannot run another model; draw in a loop instead");
    if (!tally && !hasRoomFor(call, vm.heap, job.count, 1, true))
        return Value::failed();
    const PyreLibrary* pyre = call.library();
    pyre_kernel_policy policy = PYRE_KERNELS_AUTO;
    if (!pyre || !call.succeeded(pyre->pyre_get_kernel_policy(&policy)))
        return Value::failed();
    return SampleRun(vm, call, *pyre, job, tally).run(policy);
}

} // namespace ash
