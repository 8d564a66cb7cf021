#include "tools/pyre/console.h"

#include "runtime/devices/host.h"
#include "runtime/support/text.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <sys/ioctl.h>
#include <unistd.h>

namespace pyre {

namespace {

std::atomic<int> received = 0;

constexpr const char* kClearLine = "\r\033[K";

} // namespace

void catchStopSignals() {
    struct sigaction action{};
    action.sa_handler = [](int number) { received = number; };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

int stopSignal() {
    return received;
}

void stopIfAsked() {
    if (received)
        throw Stopped();
}

void rest(double seconds) {
    const double end = clockSeconds() + seconds;
    for (double left = seconds; left > 0 && !received; left = end - clockSeconds())
        usleep(static_cast<useconds_t>(std::min(left, 0.05) * 1e6));
    stopIfAsked();
}

void Console::result(const char* event, const JsonObject& fields, const std::string& words) {
    const std::string line = json ? JsonObject().string("event", event).addFieldsOf(fields).dump() : words;
    if (line.empty())
        return;
    clearProgress();
    writeFailed |= std::puts(line.c_str()) < 0 || std::fflush(stdout) != 0;
}

void Console::detail(const char* event, const JsonObject& fields, const std::string& words) {
    if (!quiet)
        result(event, fields, words);
}

void Console::error(const std::string& message) {
    result("error", JsonObject().string("message", message), "");
    clearProgress();
    std::fprintf(stderr, "pyre: %s\n", message.c_str());
}

void Console::warning(const std::string& message) {
    result("warning", JsonObject().string("message", message), "");
    clearProgress();
    std::fprintf(stderr, "pyre: warning: %s\n", message.c_str());
}

void Console::progress(const std::string& activity, double fraction) {
    const double done = std::clamp(fraction, 0.0, 1.0);
    if (progressEvents && json)
        result("progress", JsonObject().string("activity", activity).number("fraction", done), "");
    static const bool terminal = isatty(STDERR_FILENO);
    if (!terminal || quiet || json)
        return;
    constexpr int kBarWidth = 20;
    const std::string bar(static_cast<size_t>(done * kBarWidth), '#');
    std::string line = text("[{:-<{}}] {:3.0f}% {}", bar, kBarWidth, 100 * done, activity);
    // A line that wraps cannot be cleared.
    winsize window{};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1)
        line.resize(std::min<size_t>(line.size(), window.ws_col - 1));
    std::fprintf(stderr, "%s%s", kClearLine, line.c_str());
    progressShown = true;
}

void Console::clearProgress() {
    if (progressShown)
        std::fputs(kClearLine, stderr);
    progressShown = false;
}

} // namespace pyre
