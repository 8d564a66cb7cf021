#pragma once

#include "tests/support/process.h"

namespace test {

// A Python that can import the modules, or an empty string. Debian's packages belong to the system's own,
// which need not be the first on PATH.
inline std::string pythonWith(const std::string& modules) {
    for (const char* python : {"/usr/bin/python3", "python3"})
        if (run({{python, "-c", "import " + modules}}).status == 0)
            return python;
    return {};
}

} // namespace test
