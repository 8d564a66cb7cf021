// A call of a built-in operation.
#pragma once

#include "runtime/execution/call.h"

namespace pyre {

class OperationCall final : public Call {
public:
    // `calls` is as in CallTerms.
    OperationCall(Fleet& fleet, const Piece& piece, const pyre_options* options, uint32_t calls)
        : Call(fleet, Work::of(piece), {.calls = calls}, options), piece(piece) {}

    CallRecord execute(Lock& lock) { return run(lock, began); }

    PieceResult result; // of all its pieces

private:
    void compute(Run& run) override;
    void accept(Run& run) override { result.add(run.result); }
    void strand(Lock& lock) override;

    const Piece& piece;
};

} // namespace pyre
