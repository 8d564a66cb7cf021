// Each command returns the exit status. A std::exception ends it with status 1.
#pragma once

#include "tools/pyre/console.h"

#include "runtime/placement/target.h"

namespace pyre {

// What to measure, and how hard.
struct Scope {
    std::vector<Op> ops{kOps.begin(), kOps.end()};
    bool kernels = true; // for verify and bench
    TargetFilter targets;
    int maxWork = 34;       // as a power of two
    double maxProbe = 0.25; // seconds
    int maxMemory = 1024;   // MB
    int gpuLoad = 100;      // percent
    int cpuLoad = 100;
    int pause = 0; // ms
};

struct TrainOptions {
    std::string level = "normal";
    int step = 2;
    int repeats = 2;
    bool reset = false;
    bool noVerify = false;
    bool automatic = false;
    bool forever = false;
    int rounds = 6;
    double roundPause = 20;
};

struct VerifyOptions {
    std::string only; // a case's name, or empty for all
    std::string page;
};

struct ReportOptions {
    std::vector<std::string> traces;
    std::string page, chrome;
    bool strict = false;
};

int showInfo(Console& console);
int showPlan(Console& console, Op op, const std::vector<uint64_t>& sizes);
int forget(Console& console);
int check(Console& console, const Scope& scope);
int train(Console& console, const Scope& scope, const TrainOptions& options);
int verify(Console& console, const Scope& scope, const VerifyOptions& options);
int bench(Console& console, const Scope& scope);
int report(Console& console, const ReportOptions& options);
int dashboard(Console& console, int port, bool openBrowser);

} // namespace pyre
