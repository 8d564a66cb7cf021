#include "backends/gpu/collector.h"

namespace pyre::gpu {

Collector::Collector(const KernelPiece& piece)
    : builder(piece.arguments.reduction),
      mostHandOvers(ResultBuilder::mostHandOvers(piece.arguments.reduction)), settledUpTo(piece.first),
      abandonedFrom(piece.first + piece.count), end(abandonedFrom) {}

void Collector::settle(uint64_t first, uint64_t count, KernelResult part) {
    early.emplace(first, Part{count, std::move(part)});
    for (; !early.empty() && early.begin()->first == settledUpTo && wants(settledUpTo);
         early.erase(early.begin())) {
        builder.add(std::move(early.begin()->second.result));
        settledUpTo += early.begin()->second.count;
    }
}

void Collector::leave(const Leftover& leftover) {
    ++(leftover.cause == Leftover::Cause::HandedOver ? handOvers : leftovers);
    tooLong += leftover.cause == Leftover::Cause::TooLong ? leftover.count : 0;
    settle(leftover.first, leftover.count, {.nodes = {}, .leftovers = {leftover}});
}

KernelResult Collector::close() {
    builder.addLeftover({settledUpTo, end - settledUpTo, Leftover::Cause::Abandoned});
    return std::move(builder.result);
}

} // namespace pyre::gpu
