#pragma once

#include "embedding/session.h"

#include <optional>
#include <string>
#include <vector>

namespace ash {

struct Options {
    enum class Action { Run, Check, Disassemble, Test, PyreInfo, Help, Version };

    using JitUse = Session::JitUse;

    Action action = Action::Run;
    JitUse jit = JitUse::Auto;
    bool jitLog = false;
    bool interactive = false;
    bool json = false;
    std::optional<std::string> code;   // of -e
    std::vector<std::string> operands; // the script, unless there is code, and then its arguments
    std::string mistake;               // what is wrong with the command line, if anything
};

Options parseOptions(int argc, char** argv);

extern const char* const kUsage;

} // namespace ash
