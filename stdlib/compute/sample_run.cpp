#include "stdlib/compute/sample_run.h"

#include "base/clock.h"
#include "stdlib/compute/ending.h"
#include "stdlib/compute/operand.h"
#include "stdlib/compute/progress.h"
#include "stdlib/compute/sample_results.h"
#include "stdlib/compute/translation_cache.h"
#include "vm/spare_core.h"

#include <algorithm>
#include <cstring>

namespace ash {

namespace {

constexpr double kSecondsBeforeNotice = 1;

// For turning the time that Pyre allows a translation into the outer values that it may look at.
constexpr double kSecondsPerValue = 200e-9;

// Samples that are run first, to learn how long results are. Once they have taken so long, one is enough.
constexpr uint64_t kSamplesForLength = 4;
constexpr double kSecondsForLength = 1e-3;

// What earlier calls with a function showed.
struct Experience {
    pyre_function history{};
    TranslationCache translations;
    std::string obstacle;      // to the latest translation
    std::string mostlyOnHost;  // why the latest kernel that ran left most samples to the host, if it did
    double refusedSeconds = 0; // of ordinary calls because of either
    double firstPrepared = 0;  // when it first had a kernel
    std::shared_ptr<void> derivatives, origins;
};

Experience& experienceOf(Prototype* function) {
    if (!function->experience)
        function->experience = std::make_shared<Experience>();
    return *static_cast<Experience*>(function->experience.get());
}

// Serves Pyre for one call of a model builtin. Pyre decides which samples are ordinary calls, and whether the
// function is translated.
class SampleRun {
public:
    SampleRun(Vm& vm, const ComputeCall& call, SampleJob& job, const SampleReduction* reduction,
              bool requiresKernel)
        : vm(vm), call(call), job(job), reduction(reduction), requiresKernel(requiresKernel),
          samples(vm, call, job), results(vm, call, reduction ? 0 : job.count),
          experience(experienceOf(job.function.function()->prototype)),
          obstacle(experience.obstacle.empty() ? experience.mostlyOnHost : experience.obstacle) {}

    Value run(const PyreLibrary& pyre) {
        pyre_kernel_call request{};
        request.size = sizeof request;
        request.reason = obstacle.c_str();
        request.host_share = &share;
        request.count = job.count;
        request.seed = job.seed;
        request.repeats = job.repeats;
        if (reduction && !reduction->firstRow.empty()) {
            request.done = 1;
            request.output = const_cast<double*>(reduction->firstRow.data()); // which is only read
        }
        request.user = this;
        request.function = &experience.history;
        request.run_on_host = [](void* self, uint64_t first, uint64_t count, double* outcomes) {
            return static_cast<SampleRun*>(self)->runOnHost(first, count, outcomes);
        };
        request.translate = [](void* self, double seconds, pyre_kernel_call* filled) {
            return static_cast<SampleRun*>(self)->translate(seconds, *filled);
        };

        Progress progress(call, reduction ? &reduction->status : nullptr);
        const pyre_status status =
            reduction ? pyre.pyre_reduce_kernel(&request, &reduction->request, progress.options())
                      : pyre.pyre_run_kernel(&request, progress.options());
        kernelCompilesUntil = 0;
        if (status == PYRE_SAMPLE_RAISED || !call.succeeded(status))
            return Value::failed();
        const Value result = reduction ? Value::none() : results.finish();
        if (!prepared)
            return result;
        const double seconds = base::clockSeconds() - preparedAt;
        experience.translations.finishCall(*prepared, job, seconds, share);
        return judgeHostShare(seconds) ? result : Value::failed();
    }

private:
    pyre_translation translate(double seconds, pyre_kernel_call& request) noexcept try {
        const auto budget = static_cast<size_t>(std::min(seconds / kSecondsPerValue, 1e18));
        std::shared_ptr<PreparedKernel> found =
            experience.translations.prepare(vm, job, budget, request.may_read_in_place != 0);
        const std::vector<kernel::Obstacle>& obstacles = found->translation.obstacles;
        for (const kernel::Obstacle& each : obstacles)
            traceObstacle(each);
        if (found->translation.overBudget)
            return PYRE_TRANSLATION_OVER_BUDGET;
        experience.obstacle = obstacles.empty() ? "" : obstacles[0].text();
        obstacle = obstacles.empty() ? experience.mostlyOnHost : experience.obstacle;
        request.reason = obstacle.c_str();
        if (found->exists()) {
            prepared = std::move(found);
            preparedAt = base::clockSeconds();
            experience.firstPrepared = experience.firstPrepared > 0 ? experience.firstPrepared : preparedAt;
            kernelCompilesUntil = experience.firstPrepared + kUsualCompileSeconds;
        }
        const bool sound =
            prepared ? describeKernel(request) : !requiresKernel || !refuse(obstacles).isFailed();
        return sound ? PYRE_TRANSLATION_DONE : PYRE_TRANSLATION_RAISED;
    } catch (const std::bad_alloc&) {
        vm.raiseOutOfMemory();
        return PYRE_TRANSLATION_RAISED;
    }

    void traceObstacle(const kernel::Obstacle& found) const {
        if (ScriptTrace* trace = ScriptTrace::active())
            trace->refuse("kernel", *job.function.function()->prototype, found.what + "; " + found.advice,
                          found.file, found.span);
    }

    // After a call that had a kernel. False after raising.
    bool judgeHostShare(double seconds) {
        if (share.tried == 0 || share.reason >= prepared->hostReasons.size())
            return true;
        // A wrong guess at types, or at the length of results, is ours and soon put right.
        const kernel::Obstacle& site = prepared->translation.sites[share.reason];
        const bool misjudged =
            share.reason == 0 ? prepared->readsInPlace : site.isForeseen && prepared->translation.widthWord;
        if (share.left <= share.tried / 2 || misjudged) {
            experience.mostlyOnHost.clear();
            return true;
        }
        const std::string reason = prepared->hostReasons[share.reason];
        experience.mostlyOnHost = reason;
        traceObstacle(site);
        if (requiresKernel) {
            call.fail(std::string(job.role) +
                      " does not stay in its kernel, which PYRE_KERNELS=require asks for: " +
                      std::to_string(share.left) + " of " + std::to_string(share.tried) +
                      " samples ended on the host, most often because of\n  " + reason);
            return false;
        }
        if (obstacle.empty()) {
            obstacle = reason;
            noteRefusedTime(seconds);
        }
        return true;
    }

    Value refuse(const std::vector<kernel::Obstacle>& obstacles) const {
        std::string problem =
            std::string(job.role) + " cannot be a kernel, which PYRE_KERNELS=require asks for:";
        for (const kernel::Obstacle& each : obstacles)
            problem += "\n  " + each.text();
        return call.fail(problem);
    }

    // False after raising.
    bool describeKernel(pyre_kernel_call& request) {
        kernel::Translation& translation = prepared->translation;
        for (; translation.widthWord && request.done < std::min(job.count, kSamplesForLength);
             ++request.done) {
            if (request.done > 0 && firstSamplesSeconds > kSecondsForLength)
                break;
            if (runOnHost(request.done, 1, nullptr) == 0)
                return false;
        }
        request.ir = prepared->blob.data();
        request.ir_bytes = prepared->blob.size();
        request.reads_in_place = prepared->readsInPlace ? 1 : 0;
        request.host_reasons = prepared->hostReasons.data();
        request.host_reason_count = prepared->hostReasons.size();
        request.data = translation.data.data();
        request.data_words = translation.data.size();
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
        if (!reduction && job.count > 0 && !results.prepare(translation, request))
            return false;
        if (results.needsWindows())
            request.open_window = [](void* self, pyre_window* window) {
                return static_cast<SampleRun*>(self)->openWindow(*window) ? 0 : 1;
            };
        return true;
    }

    bool openWindow(pyre_window& window) noexcept try {
        results.openWindow(window);
        return true;
    } catch (const std::bad_alloc&) {
        vm.raiseOutOfMemory();
        return false;
    }

    uint64_t runOnHost(uint64_t first, uint64_t count, double* outcomes) noexcept try {
        // A function that is no kernel may change the array of elements.
        if (!prepared)
            samples.detachElements();
        const bool timed = !obstacle.empty() || first < kSamplesForLength;
        const double began = timed ? base::clockSeconds() : 0;
        for (uint64_t finished = 0; finished < count; ++finished) {
            if (reduction) {
                if (!reduction->runOnHost(samples, first + finished,
                                          outcomes + finished * reduction->request.columns))
                    return finished;
                continue;
            }
            const Value result = samples.run(first + finished);
            if (result.isFailed())
                return finished;
            results.store(first + finished, result);
        }
        const double seconds = timed ? base::clockSeconds() - began : 0;
        firstSamplesSeconds += seconds;
        if (!obstacle.empty())
            noteRefusedTime(seconds);
        return count;
    } catch (const std::bad_alloc&) {
        vm.raiseOutOfMemory();
        return 0;
    }

    void noteRefusedTime(double seconds) {
        const bool told = experience.refusedSeconds >= kSecondsBeforeNotice;
        experience.refusedSeconds += seconds;
        if (!told && experience.refusedSeconds >= kSecondsBeforeNotice)
            vm.output.writeError(std::string("note: ") + call.name() + " runs its " +
                                 (job.kind == SampleJob::Kind::Map ? "function" : job.role) +
                                 " as ordinary calls, on one core, because of " + obstacle + "\n");
    }

    Vm& vm;
    const ComputeCall& call;
    SampleJob& job;
    const SampleReduction* reduction;
    const bool requiresKernel;
    Samples samples;
    SampleResults results;
    Experience& experience;

    std::string obstacle;                     // a copy, since the function may call itself
    std::shared_ptr<PreparedKernel> prepared; // null unless there is a kernel
    double preparedAt = 0;
    double firstSamplesSeconds = 0;
    pyre_host_share share{};
    std::vector<double> states;
};

// Says once that functions which qualify get no code, as in a build without LLVM.
void noteMissingCode(Vm& vm, const PyreLibrary& pyre, const ComputeCall& call, double seconds) {
    thread_local double sinceLook = 0;
    thread_local bool told = false;
    sinceLook += seconds;
    if (told || sinceLook < kSecondsBeforeNotice)
        return;
    sinceLook = 0;
    pyre_call last{};
    last.size = sizeof last;
    const char* reason =
        pyre.pyre_last(&last) && !last.kernel ? std::strstr(last.kernel_reason, "no code for cpu") : nullptr;
    told = reason != nullptr;
    if (told)
        vm.output.writeError(std::string("note: ") + call.name() +
                             " makes ordinary calls, on one core, because there is " + reason + "\n");
}

} // namespace

std::shared_ptr<void>& derivativesOf(Prototype* function) {
    return experienceOf(function).derivatives;
}

std::shared_ptr<void>& originsOf(Prototype* function) {
    return experienceOf(function).origins;
}

bool mayRunModel(const ComputeCall& call) {
    return !insideModel(call.vm) ||
           !call.fail("a model cannot run another model; draw in a loop instead").isFailed();
}

Value runSamples(Vm& vm, const ComputeCall& call, SampleJob job, const SampleReduction* reduction) {
    if ((job.isModel() && !mayRunModel(call)) ||
        (!reduction && !hasRoomFor(call, vm.heap, job.count, 1, true)))
        return Value::failed();
    const PyreLibrary* pyre = call.library();
    pyre_kernel_policy policy = PYRE_KERNELS_AUTO;
    if (!pyre || !call.succeeded(pyre->pyre_get_kernel_policy(&policy)))
        return Value::failed();
    noteKernelCall(*pyre);
    const double began = base::clockSeconds();
    const Value result = SampleRun(vm, call, job, reduction, policy == PYRE_KERNELS_REQUIRE).run(*pyre);
    if (!result.isFailed())
        noteMissingCode(vm, *pyre, call, base::clockSeconds() - began);
    return result;
}

} // namespace ash
