#pragma once

#include "stdlib/compute/attribution.h"

#include <chrono>
#include <string>

namespace ash {

// Watches one compute call: says whose it is, passes on Ctrl-C, and draws a bar on a terminal once the call
// has lasted a while.
class Progress {
public:
    // The bar also shows what `status` holds at the time.
    explicit Progress(const ComputeCall& call, const std::string* status = nullptr)
        : attribution(call), name(call.name()), status(status) {}
    ~Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    static bool isShown();

    const pyre_options* options() const { return &callbacks; }

private:
    using Clock = std::chrono::steady_clock;

    static int onProgress(void* self, double fraction);
    void draw(double fraction, double elapsed);

    Attribution attribution;
    const char* name;
    const std::string* status;
    pyre_options callbacks{sizeof(pyre_options), onProgress, this};
    Clock::time_point start{}; // of the first report, so that a short call never reads the clock
    bool drawn = false;
};

} // namespace ash
