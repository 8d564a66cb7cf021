#include "script.h"

namespace fuzz {

namespace {

// Last to first, so that uses go before what they use, and each statement before its parts.
void reduceBlock(Script& script, size_t begin, size_t end, int depth,
                 const std::function<bool(const Script&)>& stillFails) {
    for (size_t first = end; first-- > begin;) {
        if (script[first].depth != depth || script[first].continues)
            continue;
        size_t after = first + 1;
        while (after < script.size() &&
               (script[after].depth > depth || (script[after].depth == depth && script[after].continues)))
            ++after;
        Script shorter = script;
        shorter.erase(shorter.begin() + first, shorter.begin() + after);
        if (stillFails(shorter))
            script = std::move(shorter);
        else
            reduceBlock(script, first + 1, after, depth + 1, stillFails);
    }
}

} // namespace

std::string textOf(const Script& script) {
    std::string text;
    for (const Line& line : script)
        text.append(4 * static_cast<size_t>(line.depth), ' ').append(line.text).append("\n");
    return text;
}

Script reduce(Script script, const std::function<bool(const Script&)>& stillFails) {
    for (size_t before = 0; before != script.size();) {
        before = script.size();
        reduceBlock(script, 0, script.size(), 0, stillFails);
    }
    return script;
}

} // namespace fuzz
