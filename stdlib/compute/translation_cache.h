// The kernels that one function has become. A later call reuses one that fits its outer data, and then pays
// only for copying that data, or, where the copy would cost more than the call, for nothing at all.
#pragma once

#include "stdlib/compute/samples.h"

#include <memory>

namespace ash {

// A translation, with what Pyre takes of it.
struct PreparedKernel {
    PreparedKernel(kernel::Translation made, const kernel::Job& job, bool readsInPlace);
    PreparedKernel(const PreparedKernel&) = delete;
    PreparedKernel& operator=(const PreparedKernel&) = delete;

    bool exists() const { return !blob.empty(); }
    bool isFor(const kernel::Job& other) const;

    kernel::Translation translation;
    const bool readsInPlace;
    std::string blob;
    std::vector<const char*> hostReasons; // of translation.sites

private:
    kernel::Job job; // its values may have been collected, so only their types count
    std::vector<std::string> reasonTexts;
};

class TranslationCache {
public:
    // With this call's data, which stays until finishCall(). If it does not exist, its translation says why.
    std::shared_ptr<PreparedKernel> prepare(Vm& vm, const SampleJob& job, size_t budget, bool mayReadInPlace);

    // The call took `seconds`, apart from prepare().
    void finishCall(PreparedKernel& used, const SampleJob& job, double seconds, const pyre_host_share& share);

private:
    bool copyIsTooDear(const SampleJob& job) const;
    std::shared_ptr<PreparedKernel> find(Vm& vm, const SampleJob& job, size_t budget, bool inPlace);

    std::vector<std::shared_ptr<PreparedKernel>> kernels; // the latest first
    size_t valuesCopied = 0;                              // by the latest copy
    double secondsCopying = 0;                            // for compiled code, in all
    double secondsPerStep = 0;
    bool copyHasCode = false;
    bool latestWasInPlace = false;
    bool cannotReadInPlace = false;
};

} // namespace ash
