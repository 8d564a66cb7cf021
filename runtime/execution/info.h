// What `pyre info` and `ashvm --pyre-info` show.
#pragma once

#include "runtime/cluster/wire.h"
#include "runtime/kernels/kernel_cache.h"

namespace pyre {

struct RankReport {
    std::string host;
    std::vector<DeviceReport> devices{};
    std::string failure{}; // why it could not tell
};

struct Info {
    std::vector<DeviceReport> devices;
    Placer placer;
    const ProfileStore* store = nullptr;
    std::vector<KernelRates> kernels{}; // in the order of their hashes
    std::vector<RankReport> ranks{};    // on rank 0 of a job, all of them
};

// Starts every candidate, since only that tells whether it passes its self-check.
Info gatherInfo();

// For the answer to Subject::Describe.
void writeDevice(Writer& writer, const DeviceReport& device);

JsonObject infoJson(const Info& info);

// Without a final newline.
std::string infoText(const Info& info);

} // namespace pyre
