// The users' kernels that this process has met lately: their IR, their rates, and the code that is loaded.
// All of it is under the fleet's lock.
#pragma once

#include "runtime/devices/fleet.h"
#include "runtime/ir/blob.h"
#include "runtime/profile/store.h"

namespace pyre {

struct CachedKernel {
    struct Code {
        std::shared_ptr<LoadedKernel> loaded;
        std::string failure; // why there will be none
        bool fromCache = false;
    };

    // These two never change, and may be read without the lock.
    const ir::Kernel kernel;
    const ir::Fingerprint fingerprint;

    std::string blob{}; // the latest that meant it
    KernelState state{};
    std::vector<Code> code{}; // by KernelState::codeOwner
    uint64_t lastUse = 0;
    bool unsaved = false;
    bool traced = false;
    const Origin* origin = nullptr; // of its latest call

    uint64_t hash() const { return fingerprint.words[0]; }
};

struct KernelRates {
    uint64_t hash = 0;
    std::string id; // of the target, or "host"
    Learned learned;
    std::optional<Label> label;
};

class KernelCache {
public:
    static constexpr size_t kMostKernels = 128; // but for those in use

    KernelCache(Fleet& fleet, const ProfileStore& profile) : fleet(fleet), profile(profile) {}

    // Null if the blob is not a kernel that this library can read.
    std::shared_ptr<CachedKernel> find(Lock& lock, std::string_view blob);

    // Gives it an entry for each of the fleet's present targets.
    void update(CachedKernel& kernel);

    // Getting its code took `seconds`.
    void noteBuild(CachedKernel& kernel, size_t target, double seconds, bool fromCache);

    // Of every kernel that is known, on the present targets.
    std::vector<KernelRates> rates();

    // What the kernels' profile lacks. Each thing is handed out once.
    Profile takeNews();
    bool hasNews() const;
    void forget();

    // For a device that is about to go.
    std::vector<std::shared_ptr<LoadedKernel>> takeCode(size_t target);

    void becomeChild();

private:
    Profile& stored();
    KernelOnTarget recall(const CachedKernel& kernel, const std::string& key);
    void gatherNews(CachedKernel& kernel);
    void makeRoom();

    Fleet& fleet;
    const ProfileStore& profile;
    std::vector<std::shared_ptr<CachedKernel>> kernels;
    uint64_t uses = 0;
    std::optional<Profile> remembered; // read at the first need
    Profile news;
    TargetSet builtFor;
    std::vector<std::shared_ptr<LoadedKernel>> orphans; // of a parent's GPUs, never to be touched again
};

} // namespace pyre
