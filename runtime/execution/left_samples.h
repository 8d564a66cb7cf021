// The samples that a kernel has left to the host in one call: those that wait for it, and why.
#pragma once

#include "runtime/backend/backend.h"

#include "pyre.h"

#include <map>
#include <span>

namespace pyre {

class LeftSamples {
public:
    // Of a piece that the kernel has ended. It finished `finished` samples.
    void add(std::span<const Leftover> forHost, uint64_t finished);

    // Appends those that were handed over before the sample `end`, in order, and forgets them.
    void takeBefore(uint64_t end, std::vector<Leftover>& into);

    pyre_host_share share() const;
    bool areMost() const { return left > finishedByKernel; }

    // The commonest of the request's reasons, or empty.
    std::string_view reason(const pyre_kernel_call& request) const;

    // How many there are, and why. Empty if there are none.
    std::string describe(const pyre_kernel_call& request) const;

private:
    std::map<uint64_t, Leftover> waiting; // by first sample
    std::map<uint64_t, uint64_t> bySite;
    uint64_t left = 0;
    uint64_t finishedByKernel = 0;
};

} // namespace pyre
