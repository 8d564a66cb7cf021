// Each operation as the cluster sees it: a range of items, what to send for some of them, and where the
// answer goes.
#pragma once

#include "runtime/cluster/dealer.h"
#include "runtime/cluster/wire.h"

namespace pyre {

class Job {
public:
    virtual ~Job() = default;

    virtual DealTerms terms() const = 0;

    // What all its pieces need. Within one call, equal keys mean equal contents; all zeros, that there is
    // none.
    using SharedKey = std::array<uint64_t, 3>;
    virtual SharedKey sharedKey() const { return {}; }
    virtual SharedBytes shared() const { return nullptr; }

    virtual SharedBytes request(const Deal& deal) const = 0;

    // Each item's answer comes once. False if later items are no longer wanted.
    virtual bool accept(const Deal& deal, std::string answer) = 0;
};

// Any divisible operation, by what it says of its operands.
class OperationJob final : public Job {
public:
    OperationJob(const Piece& piece, size_t workers);

    DealTerms terms() const override;
    SharedKey sharedKey() const override;
    SharedBytes shared() const override;
    SharedBytes request(const Deal& deal) const override;
    bool accept(const Deal& deal, std::string answer) override;

    PieceResult result; // of the answers so far

private:
    uint64_t wholeSide() const { return byRows ? work.columns : work.rows; }
    Piece partFor(const Deal& deal) const;

    const Piece& piece;
    const Work work;
    const Operands operands;
    const bool byRows;
    std::map<uint64_t, std::pair<Deal, std::string>> waiting; // by first item
};

// On a serving rank: the piece that an OperationJob asks for, which reads the messages and writes to
// `answer`.
Piece receivePiece(Reader& request, std::string_view shared, Writer& answer);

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
    SharedBytes shared() const override;
    SharedBytes request(const Deal& deal) const override;
    bool accept(const Deal& deal, std::string answer) override;

    // Samples without an answer are abandoned.
    KernelResult result();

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
