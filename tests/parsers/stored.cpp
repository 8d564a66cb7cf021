// What Pyre keeps or is handed: the profile and the rates of kernels, entries of the kernel cache, IR blobs.
#include "runtime/exercise/kernel_exercise.h"
#include "runtime/ir/blob.h"
#include "runtime/ir/lower.h"
#include "runtime/ir/print.h"
#include "runtime/ir/validate.h"
#include "runtime/profile/code_cache.h"
#include "runtime/profile/profile.h"
#include "tests/parsers/targets.h"
#include "tests/support/scratch.h"

#include <cmath>

namespace parsers {

namespace {

using namespace pyre;

Seeds profileSeeds() {
    return {"pyre-profile 1\n"
            "search 1700000000 0.25 vulkan|host\nseen vulkan:0 - 1 llvmpipe|22.3\n"
            "device 1700000001 0.5 2 cpu|model|4\n"
            "rate matmul 64 64 64 1e-05 1 12\nrate matmul 2048 512 4096 0.2 1 3\n"
            "rate chaos 100000 42 1 0.001 0.5 4\nrate mc 1000000 1 1 0.002 1 9\n",
            "pyre-profile 1\n"
            "device 17 0.04 0 0123456789abcdef|cpu|model|4\n"
            "rate kernel 1000 1 1 0.0001 1 2\nrate kernel 18446744073709551615 252 1 1e7 1e18 2\n"
            "device 18 1e-12 0 compile|cpu|model|4\n"};
}

// Whatever was accepted has to be fit for predicting and for learning.
void checkRates(Rates& rates) {
    for (const Op op : kAllOps) {
        for (const double units : {1.0, 1e6, 1e15}) {
            const Work work = op == Op::Kernel ? Work::kernel(units, 1) : Work::typical(op, units);
            const Estimate estimate = rates.estimate(work);
            expect(estimate.known() != rates.cells(op).empty(), "there is an estimate where there are rates");
            expect(std::isfinite(estimate.seconds) && !std::isnan(estimate.low + estimate.high),
                   "an estimate is a number");
            rates.learn(work, 1e-6 + units * 1e-12);
        }
    }
}

bool tryProfile(std::string_view input) {
    Profile profile = parseProfile(input, kMostKernelEntries);
    const std::string written = profileText(profile);
    Profile saved = parseProfile(written, kMostKernelEntries);
    expect(profileText(saved) == written, "a profile comes back from its text:\n" + written);
    for (auto& [key, device] : profile.devices)
        checkRates(device.learned.rates);
    saved.absorb(profile, 1'700'000'000, kMostKernelEntries);
    const std::string merged = profileText(saved);
    expect(parseProfile(merged, kMostKernelEntries).devices.size() == saved.devices.size(),
           "saving loses no device:\n" + merged);
    return !profile.devices.empty();
}

constexpr const char* kKey = "0123456789abcdef llvm build cpu avx2";

struct CacheWithOneEntry {
    test::ScratchDir folder;
    CodeCache cache{folder.path()};
    std::string name;

    CacheWithOneEntry() {
        cache.put(kKey, "");
        name = std::filesystem::directory_iterator(folder.path())->path().filename();
    }

    std::string entryFor(const std::string& code) const {
        cache.put(kKey, code);
        return test::readFile(folder.path() / name);
    }
};

Seeds cacheSeeds() {
    const CacheWithOneEntry place;
    return {place.entryFor(""), place.entryFor("\177ELF\n\n"), place.entryFor(std::string(300, '\0'))};
}

bool tryCache(std::string_view input) {
    static const CacheWithOneEntry place;
    const std::string bytes(input);
    place.folder.write(place.name, bytes);
    const std::optional<std::string> code = place.cache.find(kKey);
    expect(!code || place.entryFor(*code) == bytes, "only an entry that is whole is found");
    place.entryFor(bytes);
    expect(place.cache.find(kKey) == bytes, "code comes back from the cache");
    return code.has_value();
}

Seeds blobSeeds() {
    Seeds seeds;
    for (const KernelExercise& exercise : standardKernelExercises())
        seeds.push_back(ir::toBlob(exercise.kernel));
    for (uint64_t seed = 1; seed <= 10; ++seed)
        seeds.push_back(ir::toBlob(randomKernelExercise(seed).kernel));
    return seeds;
}

// It is not run: a valid kernel may loop for ever, and its indices are the promise of whoever made it.
bool tryBlob(std::string_view input) {
    const std::optional<ir::Kernel> kernel = ir::fromBlob(input);
    if (!kernel)
        return false;
    expect(ir::fromBlob(ir::toBlob(*kernel)) == kernel, "a kernel comes back from its blob");
    const std::string listing = ir::print(*kernel);
    const std::string fault = ir::validate(ir::lower(*kernel));
    expect(fault.empty(), "lowering keeps a kernel valid: " + fault + "\n" + listing);
    return true;
}

} // namespace

const Target kProfile{"profile", profileSeeds, tryProfile, 5'000};
const Target kCache{"cache", cacheSeeds, tryCache, 500};
const Target kBlob{"blob", blobSeeds, tryBlob, 3'000};

} // namespace parsers
