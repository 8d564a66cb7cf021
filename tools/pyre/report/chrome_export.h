// The Trace Event format, which Perfetto and chrome://tracing open. Each run is a process, and each track
// one of its threads.
#pragma once

#include "tools/pyre/output_file.h"
#include "tools/pyre/report/schema.h"

#include <map>
#include <set>

namespace pyre {

class ChromeExport {
public:
    explicit ChromeExport(const std::string& path);

    void beginRun(const std::string& name);
    void add(const Event& event);
    void commit();

private:
    struct Lane {
        uint64_t thread;
        uint64_t busyUntil;
    };

    uint64_t threadFor(const std::string& track, uint64_t start, uint64_t length);
    void open(char phase, std::string_view name, uint64_t thread);
    void addName(const char* what, uint64_t thread, const std::string& name);
    void addTime(const char* field, uint64_t nanoseconds);
    void addSlice(const Event& event, const std::string& track, const std::string& name);
    void closeWithArguments(const Event& event);

    OutputFile file;
    std::string out;
    uint64_t process = 0, threads = 0;
    bool first = true;

    // Of the current run.
    std::map<std::string, std::vector<Lane>> tracks;
    std::map<uint64_t, std::string> files;
    std::map<std::string, std::string> unitNames;
    std::set<uint64_t> callsWithPieces; // until the call's own line comes
};

} // namespace pyre
