#include "stdlib/compute/translation_cache.h"

#include "runtime/ir/blob.h"

#include <algorithm>

namespace ash {

namespace {

constexpr size_t kMostKernels = 8;

// Values count as a translation's budget does. So few are not worth another kernel, and so many are worth
// freeing between calls.
constexpr size_t kFewValues = 64;
constexpr size_t kManyValues = 4096;
constexpr double kSecondsPerCopiedValue = 100e-9;

// A copy is given up once it takes the first share of a call, and taken up again below the second, since
// it needs no checks and can go to a GPU.
constexpr double kDearCopy = 1.0 / 4;
constexpr double kCheapCopy = 1.0 / 32;

// What compiled code is taken to gain on ordinary calls, until it has run.
constexpr double kUsualGain = 8;

// Compiled code that reads a copy is kept until the copies have cost about as much as compiling again.
constexpr double kSecondsToCompile = 0.04;

// Reading in place is given up if it fails one sample in so many, since its types were guessed badly.
constexpr uint64_t kSamplesPerFailure = 256;

double stepsOf(const SampleJob& job) {
    return std::max(static_cast<double>(job.count) * static_cast<double>(job.repeats), 1.0);
}

} // namespace

PreparedKernel::PreparedKernel(kernel::Translation made, const kernel::Job& job, bool readsInPlace)
    : translation(std::move(made)), readsInPlace(readsInPlace), job(job) {
    if (translation.overBudget || !translation.obstacles.empty())
        return;
    blob = pyre::ir::toBlob(translation.kernel);
    translation.kernel = {};
    for (const kernel::Obstacle& site : translation.sites)
        reasonTexts.push_back(site.text());
    for (const std::string& text : reasonTexts)
        hostReasons.push_back(text.c_str());
}

bool PreparedKernel::isFor(const kernel::Job& other) const {
    return job.kind == other.kind && job.elements.isArray() == other.elements.isArray() &&
           job.numberElements == other.numberElements && job.stateWidth == other.stateWidth &&
           job.sampling == other.sampling && job.passes == other.passes &&
           (job.outline && other.outline ? *job.outline == *other.outline : job.outline == other.outline);
}

std::shared_ptr<PreparedKernel> TranslationCache::find(Vm& vm, const SampleJob& job, size_t budget,
                                                       bool inPlace) {
    for (auto kept = kernels.begin(); kept != kernels.end(); ++kept) {
        // One that a call holds is in use: a sample on the host has called its own function.
        if (kept->use_count() > 1 || (*kept)->readsInPlace != inPlace || !(*kept)->isFor(job))
            continue;
        kernel::Translation& translation = (*kept)->translation;
        const kernel::Reuse outcome = kernel::reuse(translation, job, budget);
        if (outcome == kernel::Reuse::Done) {
            std::rotate(kernels.begin(), kept, kept + 1);
            return kernels[0];
        }
        kernel::releaseData(translation);
        if (outcome == kernel::Reuse::OverBudget)
            return std::make_shared<PreparedKernel>(
                kernel::Translation{.overBudget = true, .valuesRead = translation.valuesRead}, job, false);
    }
    std::optional<kernel::Translation> translation =
        inPlace ? kernel::translateInPlace(vm, job) : kernel::translate(vm, job, budget);
    if (!translation) {
        cannotReadInPlace = true;
        return nullptr;
    }
    auto made = std::make_shared<PreparedKernel>(std::move(*translation), job, inPlace);
    if (made->exists()) {
        kernels.resize(std::min(kernels.size(), kMostKernels - 1));
        kernels.insert(kernels.begin(), made);
    }
    return made;
}

bool TranslationCache::copyIsTooDear(const SampleJob& job) const {
    const double seconds = static_cast<double>(valuesCopied) * kSecondsPerCopiedValue;
    return valuesCopied > kFewValues && (!copyHasCode || secondsCopying >= kSecondsToCompile) &&
           seconds > (latestWasInPlace ? kCheapCopy : kDearCopy) * secondsPerStep * stepsOf(job);
}

std::shared_ptr<PreparedKernel> TranslationCache::prepare(Vm& vm, const SampleJob& job, size_t budget,
                                                          bool mayReadInPlace) {
    const auto inPlace = [&] {
        return mayReadInPlace && !cannotReadInPlace ? find(vm, job, SIZE_MAX, true) : nullptr;
    };
    if (std::shared_ptr<PreparedKernel> found = copyIsTooDear(job) ? inPlace() : nullptr)
        return found;
    std::shared_ptr<PreparedKernel> copying = find(vm, job, budget, false);
    valuesCopied = copying->translation.valuesRead;
    std::shared_ptr<PreparedKernel> found = copying->translation.overBudget ? inPlace() : nullptr;
    return found ? found : copying;
}

void TranslationCache::finishCall(PreparedKernel& used, const SampleJob& job, double seconds,
                                  const pyre_host_share& share) {
    secondsPerStep = seconds / stepsOf(job) / (share.tried > 0 ? 1 : kUsualGain);
    latestWasInPlace = used.readsInPlace;
    if (used.readsInPlace) {
        cannotReadInPlace |= share.reason == 0 && share.left * kSamplesPerFailure > share.tried;
    } else if (share.tried > 0) {
        copyHasCode = true;
        secondsCopying += static_cast<double>(valuesCopied) * kSecondsPerCopiedValue;
    }
    if (used.translation.valuesRead > kManyValues)
        kernel::releaseData(used.translation);
}

} // namespace ash
