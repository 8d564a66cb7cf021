// Checks one line of a trace against the schema. It builds no tree and reuses its memory, since a trace has
// millions of lines.
#pragma once

#include "tools/pyre/report/schema.h"

#include <memory>

namespace pyre {

class LineParser {
public:
    LineParser();
    ~LineParser();

    // Why the line is damaged, or nothing. The event is valid until the next line. Its `spec` is null for a
    // kind that this release does not know, which a later one may add without a new version.
    std::string parse(std::string_view line, Event& event);

private:
    class Collector;
    class Shortcut;
    std::unique_ptr<Collector> collector;
};

} // namespace pyre
