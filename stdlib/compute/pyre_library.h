// libpyre is opened by the first compute call, so that other scripts start without it and do not need it.
#pragma once

#include "runtime/trace/call_names.h"
#include "vm/script_trace.h"

#include <pyre_mpi.h>

#include <string>

// See Runtime::abandonDriver.
extern "C" PYRE_API bool pyre_private_abandon_driver();

namespace ash {

// clang-format off
#define ASH_PYRE_FUNCTIONS(X) \
    X(pyre_run_kernel) X(pyre_reduce_kernel) X(pyre_get_kernel_policy) \
    X(pyre_private_share_trace) X(pyre_private_abandon_driver) X(pyre_private_origin) X(pyre_private_attribute) \
    X(pyre_cholesky) X(pyre_solve) \
    X(pyre_error_message) X(pyre_matmul) X(pyre_chaos) X(pyre_monte_carlo) X(pyre_last) X(pyre_plan_matmul) \
    X(pyre_plan_chaos) X(pyre_plan_monte_carlo) X(pyre_info) X(pyre_free)
// clang-format on

struct PyreLibrary {
#define ASH_MEMBER(name) decltype(&::name) name = nullptr; // NOLINT(bugprone-macro-parentheses)
    ASH_PYRE_FUNCTIONS(ASH_MEMBER)
#undef ASH_MEMBER

    std::string failure; // why it could not be opened; the functions are then not to be called

    // Once the functions are bound.
    void shareTrace() const {
        if (ScriptTrace* script = ScriptTrace::active(); script && failure.empty())
            pyre_private_share_trace(pyre::kTraceInterface, &script->output());
    }
};

const PyreLibrary& pyreLibrary();

// What is needed before the script's trace exists, which the library above is bound to.
struct RankEntry {
    decltype(&::pyre_join_ranks) join = nullptr; // null in an executable that is static, or has no Pyre
    decltype(&::pyre_error_message) errorMessage = nullptr;
    bool computes = true;
    std::string failure{};
};

RankEntry findRankEntry();

} // namespace ash
