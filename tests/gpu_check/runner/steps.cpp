#include "steps.h"

#include "files.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <ctime>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace gpu_check {

namespace {

constexpr double kShareForAStep = 1.0 / 6;
constexpr double kShareForEnding = 1.0 / 32; // to unpack, kill, compare files and clean up
constexpr double kSecondsToDie = 1;          // a process that is stuck in a driver may never do so
constexpr int kMostHangs = 2;                // so that one GPU leaves time for the other
constexpr useconds_t kPollMicroseconds = 5000;
constexpr int kCannotRun = 127;

volatile std::sig_atomic_t stopped = 0;

double now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

void redirect(int stream, const std::string& path, int flags) {
    const int file = open(path.c_str(), flags | O_CLOEXEC, 0666);
    if (file < 0 || dup2(file, stream) < 0)
        _exit(kCannotRun);
}

// In a group of its own, so that whatever it starts can be killed with it.
[[noreturn]] void become(const Step& step, const std::string& log) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    redirect(STDOUT_FILENO, log + ".out", O_WRONLY | O_CREAT | O_TRUNC);
    redirect(STDERR_FILENO, log + ".err", O_WRONLY | O_CREAT | O_TRUNC);
    for (const std::string& setting : step.environment)
        putenv(const_cast<char*>(setting.c_str()));
    std::vector<char*> argv(step.command.size() + 1);
    for (size_t index = 0; index < step.command.size(); ++index)
        argv[index] = const_cast<char*>(step.command[index].c_str());
    execvp(argv[0], argv.data());
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0], std::strerror(errno));
    _exit(kCannotRun);
}

bool endsBy(double deadline, pid_t child, int& status, bool heedSignals) {
    while (waitpid(child, &status, WNOHANG) != child) {
        if (now() > deadline || (heedSignals && stopped))
            return false;
        usleep(kPollMicroseconds);
    }
    return true;
}

// Ash reports an error in its first line, and Python in its last.
std::string complaintIn(const std::string& errors) {
    std::string last;
    for (const std::string& line : split(errors, '\n')) {
        if (line.starts_with("error: "))
            return line;
        last = line.empty() ? last : line;
    }
    return last;
}

} // namespace

Steps::Steps(std::string logs, double seconds) : logs(std::move(logs)), began(now()), seconds(seconds) {
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
        std::signal(number, [](int) { stopped = 1; });
    std::signal(SIGCHLD, SIG_DFL); // if it was inherited as ignored, no status could be read
}

double Steps::secondsUsed() const {
    return now() - began;
}

double Steps::secondsLeft() const {
    return seconds * (1 - kShareForEnding) - kSecondsToDie - secondsUsed();
}

std::string Steps::obstacleTo(const Step& step) {
    if (stopped)
        return "not run, as the check was stopped";
    if (secondsLeft() <= 0)
        return "not run, as no time was left";
    return !step.target.empty() && hangs[step.target] >= kMostHangs ? "not run, as earlier steps hung" : "";
}

Outcome Steps::run(const Step& step) {
    if (std::string obstacle = obstacleTo(step); !obstacle.empty())
        return {"", std::move(obstacle)};
    const std::string log = logs + "/" + step.name;
    const double limit = std::min(secondsLeft(), step.limit > 0 ? step.limit : seconds * kShareForAStep);
    const pid_t child = fork();
    if (child == 0)
        become(step, log);
    if (child < 0)
        return {"", text("cannot fork: %s", std::strerror(errno))};
    setpgid(child, child); // it may not have come so far by the time of the kill

    int status = 0;
    if (!endsBy(now() + limit, child, status, true)) {
        kill(-child, SIGKILL);
        endsBy(now() + kSecondsToDie, child, status, false);
        ++hangs[step.target];
        return {readFile(log + ".out"), stopped ? "stopped" : text("it did not end within %.0f s", limit)};
    }
    Outcome outcome{readFile(log + ".out"), ""};
    const std::string complaint = complaintIn(readFile(log + ".err"));
    if (WIFSIGNALED(status))
        outcome.failure = text("it died of a signal: %s", strsignal(WTERMSIG(status)));
    else if (status != 0)
        outcome.failure = complaint.empty() ? text("it exited with %d", WEXITSTATUS(status)) : complaint;
    return outcome;
}

} // namespace gpu_check
