// Each operation as the cluster sees it: a range of items, what to send for some of them, and where the
// answer goes.
#pragma once

#include "runtime/cluster/wire.h"
#include "runtime/placement/dealer.h"

namespace pyre {

class Job {
public:
    virtual ~Job() = default;

    virtual DealTerms terms() const = 0;

    // What all its pieces need. Within one call, equal keys mean equal contents; all zeros, that there is
    // none.
    using SharedKey = std::array<uint64_t, 3>;
    virtual SharedKey sharedKey() const { return {}; }
    virtual Parcel shared() const { return nullptr; }

    virtual Parcel request(const Deal& deal) const = 0;

    // Each item's answer comes once. False if later items are no longer wanted.
    virtual bool accept(const Deal& deal, std::string answer) = 0;
};

// These fill in `result` as answers come, but for its status.
std::unique_ptr<Job> makeJob(const Piece& piece, size_t workers, PieceResult& result);

// The cluster's code for a kernel is its IR.
struct RemoteKernel final : LoadedKernel {
    std::string blob;
    bool isRisk = false;
};

class KernelJob final : public Job {
public:
    explicit KernelJob(const KernelPiece& piece);

    DealTerms terms() const override;
    SharedKey sharedKey() const override { return {1, 0, 0}; }
    Parcel shared() const override;
    Parcel request(const Deal& deal) const override;
    bool accept(const Deal& deal, std::string answer) override;

    // Samples without an answer are abandoned.
    KernelResult result() const;

private:
    struct Part {
        uint64_t count = 0;
        KernelResult result;
    };

    const KernelPiece& piece;
    const RemoteKernel& kernel;
    const uint64_t outputWidth;
    std::map<uint64_t, Part> parts; // by first sample
};

} // namespace pyre
