#include "tools/ashvm/test_runner.h"

#include "vm/failure_report.h"
#include "vm/limits.h"
#include "vm/text.h"

#include <algorithm>
#include <csignal>
#include <dirent.h>
#include <fcntl.h>
#include <memory>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ash {

namespace {

constexpr off_t kMostOutputShown = 64 << 10;
constexpr useconds_t kPollMicroseconds = 1000;

// Hidden folders and libraries hold no tests of this project. Links to folders may lead in a circle.
bool findTests(const std::string& folder, std::vector<std::string>& files, std::string& problem) {
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
    if (!listing) {
        problem = "cannot open " + folder + ": " + std::strerror(errno);
        return false;
    }
    while (const dirent* entry = readdir(listing.get())) {
        const std::string_view name = entry->d_name;
        const std::string path = (folder == "."           ? ""
                                  : folder.ends_with('/') ? folder
                                                          : folder + "/") +
                                 entry->d_name;
        struct stat status{};
        if (name.starts_with('.') || name == "ash.libs" || name == "@ash-modules")
            continue;
        if (lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) {
            if (!findTests(path, files, problem))
                return false;
        } else if (name.ends_with("_test.ash")) {
            files.push_back(path);
        }
    }
    return true;
}

// What went wrong, or nothing. Both of the test's streams go to `output`.
std::string runTest(const std::string& file, Options::JitUse jit, int output) {
    const char* mode = jit == Options::JitUse::Off      ? "--jit=off"
                       : jit == Options::JitUse::Always ? "--jit=always"
                                                        : "--jit=auto";
    const char* arguments[] = {"ashvm", mode, "--", file.c_str(), nullptr};
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t child = 0;
    const int error =
        posix_spawn(&child, "/proc/self/exe", &streams, nullptr, const_cast<char**>(arguments), environ);
    posix_spawn_file_actions_destroy(&streams);
    if (error != 0)
        return std::string("cannot be started: ") + std::strerror(error);
    // Polling, since Ctrl-C may come just before a wait, and may be meant for this process alone.
    int status = 0;
    for (pid_t ended = 0; ended != child; usleep(kPollMicroseconds)) {
        if (interruptedBySignal)
            kill(child, SIGKILL);
        if (ended = waitpid(child, &status, WNOHANG); ended < 0)
            return std::string("cannot be waited for: ") + std::strerror(errno);
    }
    if (WIFSIGNALED(status))
        return "ended by signal " + std::to_string(WTERMSIG(status));
    return status == 0 ? "" : "exit status " + std::to_string(WEXITSTATUS(status));
}

// The error is at the end, so a long output loses its start.
std::string indentedEndOf(int output) {
    const off_t skipped = std::max<off_t>(lseek(output, 0, SEEK_END) - kMostOutputShown, 0);
    std::string bytes;
    lseek(output, skipped, SEEK_SET);
    readAll(output, kMaxStringBytes, bytes);
    std::string text = skipped > 0 ? "    ...\n" : "";
    for (std::string_view rest = bytes; !rest.empty();) {
        const size_t end = std::min(rest.find('\n'), rest.size());
        text.append("    ").append(rest.substr(0, end)).append("\n");
        rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    return text;
}

} // namespace

int runTests(Vm& vm, const Options& options) {
    std::vector<std::string> files;
    for (const std::string& path :
         options.operands.empty() ? std::vector<std::string>{"."} : options.operands) {
        const auto before = static_cast<ptrdiff_t>(files.size());
        std::string problem = "there is no *_test.ash file in " + path;
        if (struct stat status{}; stat(path.c_str(), &status) == 0 && !S_ISDIR(status.st_mode))
            files.push_back(path);
        else if (!findTests(path, files, problem) || std::ssize(files) == before)
            return conclude(vm, vm.raise(problem));
        std::sort(files.begin() + before, files.end());
    }
    size_t failed = 0;
    for (const std::string& file : files) {
        const int output = memfd_create("test output", MFD_CLOEXEC);
        const std::string fault = runTest(file, options.jit, output);
        const std::string lines =
            fault.empty() ? "ok    " + file + "\n"
                          : std::string("FAIL  ").append(file).append(" (").append(fault).append(")\n") +
                                indentedEndOf(output);
        close(output);
        if (interruptedBySignal)
            return conclude(vm, vm.stop(Failure::Kind::Interrupted));
        failed += !fault.empty();
        if (const int error = writeAll(STDOUT_FILENO, lines))
            return conclude(vm, vm.stopForOutput(error));
    }
    const int status =
        concludeWithLine(vm, counted(files.size(), "file") + ": " + std::to_string(files.size() - failed) +
                                 " passed, " + std::to_string(failed) + " failed");
    return status == 0 && failed > 0 ? kErrorStatus : status;
}

} // namespace ash
