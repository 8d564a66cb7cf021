#pragma once

#include "embedding/session.h"

namespace ash {

// Reads, runs and echoes until the input ends, and gives the exit status.
int runRepl(Session& session);

// Errors and Ctrl-C leave the prompt running.
inline bool endsSession(const Failure& failure) {
    return failure.kind == Failure::Kind::Exit || failure.kind == Failure::Kind::OutputFailed ||
           isTerminating();
}

} // namespace ash
