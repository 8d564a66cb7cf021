#include "stdlib/compute/progress.h"

#include "vm/process.h"
#include "vm/streams.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sys/ioctl.h>
#include <unistd.h>

namespace ash {

namespace {

constexpr double kQuietSeconds = 2;
constexpr int kBarCells = 24;
constexpr std::string_view kEraseLine = "\r\x1b[K";

} // namespace

bool Progress::isShown() {
    const char* terminal = std::getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && std::string_view(terminal) == "dumb");
}

Progress::~Progress() {
    if (drawn)
        writeAll(STDERR_FILENO, kEraseLine);
}

int Progress::onProgress(void* self, double fraction) {
    auto& progress = *static_cast<Progress*>(self);
    if (progress.start == Clock::time_point{})
        progress.start = Clock::now();
    const double elapsed = std::chrono::duration<double>(Clock::now() - progress.start).count();
    if (elapsed >= kQuietSeconds && isShown())
        progress.draw(std::clamp(fraction, 0.0, 1.0), elapsed);
    return isInterrupted() ? 1 : 0;
}

void Progress::draw(double fraction, double elapsed) {
    char bar[kBarCells + 1] = {};
    for (int cell = 0; cell < kBarCells; ++cell)
        bar[cell] = cell < static_cast<int>(fraction * kBarCells) ? '#' : '.';
    char line[256];
    int length =
        std::snprintf(line, sizeof line, "%s [%s] %3d%%", name, bar, static_cast<int>(fraction * 100));
    if (status && !status->empty())
        length += std::snprintf(line + length, sizeof line - length, ", %.100s", status->c_str());
    if (const double left = elapsed * (1 - fraction) / fraction; left < 1e9)
        length += std::snprintf(line + length, sizeof line - length, ", about %.0f s left", left);

    // A line that wraps could not be erased.
    winsize window{};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        length = std::min(length, window.ws_col - 1);
    // The cursor goes back, so that other output overwrites the bar.
    dprintf(STDERR_FILENO, "\r%.*s\x1b[K\r", length, line);
    drawn = true;
}

} // namespace ash
