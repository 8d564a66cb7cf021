#include "runtime/execution/left_samples.h"

#include "runtime/support/text.h"

#include <algorithm>
#include <utility>

namespace pyre {

void LeftSamples::add(std::span<const Leftover> forHost, uint64_t finished) {
    finishedByKernel += finished;
    for (const Leftover& samples : forHost) {
        const bool handedOver = samples.cause == Leftover::Cause::HandedOver;
        if (handedOver)
            waiting.emplace_hint(waiting.end(), samples.first, samples);
        bySite[handedOver ? samples.site : 0] += samples.count;
        left += samples.count;
    }
}

void LeftSamples::takeBefore(uint64_t end, std::vector<Leftover>& into) {
    for (; !waiting.empty() && waiting.begin()->first < end; waiting.erase(waiting.begin()))
        into.push_back(waiting.begin()->second);
}

pyre_host_share LeftSamples::share() const {
    const auto commonest = std::ranges::max_element(bySite, {}, &std::pair<const uint64_t, uint64_t>::second);
    return {finishedByKernel + left, left, commonest == bySite.end() ? 0 : commonest->first};
}

std::string_view LeftSamples::reason(const pyre_kernel_call& request) const {
    const uint64_t site = share().reason;
    return request.host_reasons && site < request.host_reason_count ? request.host_reasons[site] : "";
}

std::string LeftSamples::describe(const pyre_kernel_call& request) const {
    if (left == 0)
        return {};
    const pyre_host_share counts = share();
    const std::string_view why = reason(request);
    return text("{} of {} samples that the kernel ran ended on the host{}{}", left, counts.tried,
                why.empty()         ? ""
                : bySite.size() > 1 ? ", most often because of "
                                    : ", because of ",
                why);
}

} // namespace pyre
