// Help and completion at the prompt.
#pragma once

#include "compiler/bytecode/compiler.h"

#include <optional>

namespace ash {

class Assistant {
public:
    Assistant(const Vm& vm, const Compiler& compiler) : vm(vm), compiler(compiler) {}

    // For `help`, `help(push)` or `help("given")`, unless the user has a `help` of their own.
    // The topic of a bare `help` is empty.
    std::optional<std::string> helpTopic(std::string_view entry) const;
    std::string help(std::string_view topic) const;

    // For a bare `exit`, unless the user has one of their own.
    bool asksToLeave(std::string_view entry) const;

    // Sorted. After a dot, a word completes to a namespace's members or a map's keys.
    std::vector<std::string> completions(std::string_view word) const;

private:
    const Symbol* findSymbol(std::string_view name) const;
    std::vector<std::string_view> namesInScope() const;
    std::vector<std::string_view> membersOf(std::string_view owner) const;
    std::string overview() const;

    const Vm& vm;
    const Compiler& compiler;
};

} // namespace ash
