// Whose work a compute call is. Files are named without their folders, and what is not known is empty or 0.
#pragma once

#include "runtime/support/json.h"

#include <compare>

namespace pyre {

// What the dashboard and `pyre info` call a kernel or a call.
struct Label {
    std::string function, builtin, file;
    uint32_t line = 0;

    JsonObject fields() const {
        return JsonObject()
            .string("function", function)
            .string("builtin", builtin)
            .string("file", file)
            .integer("line", line);
    }
};

struct Origin {
    std::string program, builtin;

    // Where the call stands.
    std::string file;
    uint32_t line = 0;

    // The function that it was given.
    std::string function, functionFile;
    uint32_t functionLine = 0, functionColumn = 0;

    auto operator<=>(const Origin&) const = default;

    Label label() const {
        return functionLine > 0 ? Label{function, builtin, functionFile, functionLine}
                                : Label{function, builtin, file, line};
    }
};

} // namespace pyre
