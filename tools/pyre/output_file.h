// A file that appears whole or not at all, so that a command which fails or is stopped loses nothing.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace pyre {

// Each member throws std::runtime_error, with the path and the reason.
class OutputFile {
public:
    explicit OutputFile(std::string path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    void write(std::string_view bytes);
    void commit();

private:
    [[noreturn]] void fail() const;

    std::string path;
    std::string destination; // with links resolved
    std::string draft;       // empty for a pipe or a device, which is written directly
    std::FILE* stream = nullptr;
};

} // namespace pyre
