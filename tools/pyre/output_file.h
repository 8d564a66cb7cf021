// base::OutputFile for a command: it gathers small writes, and throws.
#pragma once

#include "base/output_file.h"

namespace pyre {

// Each member throws std::runtime_error, with the path and the reason.
class OutputFile {
public:
    explicit OutputFile(std::string path, base::SaveOptions options = {});

    void write(std::string_view bytes);
    void commit();

private:
    void require(int error) const;

    std::string path;
    base::OutputFile file;
    std::string pending;
};

} // namespace pyre
