// Ordinary calls cannot be interrupted, so they go in chunks that take about a millisecond. What one costs
// depends on the data, so each call finds that out afresh, beginning with a single sample.
#pragma once

#include <algorithm>
#include <cstdint>

namespace pyre {

class HostChunks {
public:
    static constexpr uint64_t kMostSamples = 4096;

    uint64_t next() const { return size; }

    void note(uint64_t samples, double seconds) {
        const double fitting = static_cast<double>(samples) * kSeconds / std::max(seconds, 1e-9);
        const auto most = static_cast<double>(std::min(std::max(size, kGrowth * samples), kMostSamples));
        size = static_cast<uint64_t>(std::clamp(fitting, 1.0, most));
    }

private:
    static constexpr double kSeconds = 1e-3;
    static constexpr uint64_t kGrowth = 8;

    uint64_t size = 1;
};

} // namespace pyre
