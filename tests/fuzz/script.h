// A generated program, in a form from which whole statements can be dropped.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace fuzz {

// Whatever makes a loop or a recursion end stands on the lines of that statement itself, so a script still
// ends after losing any statements.
struct Line {
    int depth;
    std::string text;
    bool continues = false; // the statement that an earlier line of this depth began
};

using Script = std::vector<Line>;

std::string textOf(const Script& script);

// Drops statements for as long as `stillFails` holds without them.
Script reduce(Script script, const std::function<bool(const Script&)>& stillFails);

} // namespace fuzz
