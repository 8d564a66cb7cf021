// The built front end (tools/dashboard/), and the pages that are made of it.
#pragma once

#include "tools/pyre/output_file.h"

namespace pyre {

// This program, and the folder above its bin/ with a final slash.
std::string ownPath();
std::string installFolder();

class Site {
public:
    // Throws std::runtime_error, which says what `command` lacks, if the front end was not built.
    explicit Site(std::string_view command);

    // The dashboard's page, which fetches these two.
    static std::string servedPage();
    std::string script, style;

    // One file that needs nothing else. `kind` tells the front end what `json` holds.
    void writePage(OutputFile& file, std::string_view kind, std::string_view json) const;
};

} // namespace pyre
