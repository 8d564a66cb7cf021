#include "runtime/exercise/exercise.h"
#include "runtime/support/text.h"

namespace pyre {

std::string selfCheck(Device& device) {
    // Together they catch an unfused or reordered chain, flushed subnormals, an inexact root and a counter
    // of 32 bits. They also load each kernel, so that the first real piece is timed fairly.
    Exercise exercises[] = {
        Exercise::matmul(67, 37, 70),
        Exercise::matmul(9, 3, 7, Values::Tiny),
        Exercise::matmul(17, 9, 19, Values::Wild, true),
        Exercise::chaos(1031, 2, Values::Wild, true),
        Exercise::chaos(67, 1000),
        Exercise::monteCarlo((uint64_t{1} << 33) - 1001, 4099, 0.25, 0x123456789ABCDEF),
    };
    for (Exercise& exercise : exercises) {
        const PieceResult result = device.run(exercise.prepare(), {});
        if (result.status != PieceStatus::Done)
            return text("{}: {}", kFailedSelfCheck, device.failure());
        if (const std::string wrong = exercise.mismatch(result); !wrong.empty())
            return text("{}: in {} {}, {}", kFailedSelfCheck, nameOf(exercise.work().op), exercise.name(),
                        wrong);
    }
    return {};
}

} // namespace pyre
