// What the check prints. It is short whatever happens, and its file also lists every failure in full.
#pragma once

#include "text.h"

namespace gpu_check {

class Summary {
public:
    explicit Summary(std::string path) : path(std::move(path)) {}

    // Printed at once, so that a run which is killed still shows how far it came.
    void line(const std::string& words);
    void heading(const std::string& words);

    // The line that says so comes at the end.
    void fail(const std::string& where, const std::string& what);
    bool failed() const { return !failures.empty(); }

    void end(const std::string& verdict);

private:
    void show(const std::string& words);

    std::string path, contents;
    size_t lines = 0;
    Words failures;
};

} // namespace gpu_check
