#include "tests/support/process.h"

#include "tests/support/scratch.h"

#include <csignal>
#include <ctime>
#include <stdexcept>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace test {

namespace {

// Files in memory stand in for pipes, so that neither side can block on a full one.
int memoryFile(const std::string& contents) {
    const int file = memfd_create("stream", MFD_CLOEXEC);
    if (file < 0 ||
        pwrite(file, contents.data(), contents.size(), 0) != static_cast<ssize_t>(contents.size()))
        throw std::runtime_error("cannot make a file in memory");
    return file;
}

std::string contentsOf(int file) {
    std::string contents;
    char block[65536];
    for (ssize_t got; (got = pread(file, block, sizeof block, static_cast<off_t>(contents.size()))) > 0;)
        contents.append(block, got);
    return contents;
}

} // namespace

void become(const Command& command) {
    if (!command.directory.empty() && chdir(command.directory.c_str()) != 0)
        _exit(126);
    for (const std::string& setting : command.environment) {
        if (setting.find('=') == std::string::npos)
            unsetenv(setting.c_str());
        else
            putenv(const_cast<char*>(setting.c_str()));
    }
    // A suite that runs in the background inherits these as ignored.
    for (const int number : {SIGINT, SIGPIPE})
        std::signal(number, SIG_DFL);
    std::vector<char*> argv;
    argv.reserve(command.arguments.size() + 1);
    for (const std::string& argument : command.arguments)
        argv.push_back(const_cast<char*>(argument.c_str()));
    argv.push_back(nullptr);
    execvp(argv[0], argv.data());
    _exit(127);
}

Process::Process(const Command& command) : outFile(memoryFile("")), errFile(memoryFile("")) {
    const int inFile = memoryFile(command.input);
    id = fork();
    if (id == 0) {
        dup2(inFile, STDIN_FILENO);
        dup2(outFile, STDOUT_FILENO);
        dup2(errFile, STDERR_FILENO);
        become(command);
    }
    close(inFile);
    if (id < 0)
        throw std::runtime_error("cannot fork");
}

Process::~Process() {
    if (id > 0) {
        kill(id, SIGKILL);
        waitpid(id, nullptr, 0);
    }
    close(outFile);
    close(errFile);
}

bool await(const std::function<bool()>& condition) {
    for (int tries = 0; tries < 12000; ++tries) {
        if (condition())
            return true;
        usleep(5000);
    }
    return false;
}

bool Process::awaitText(const std::string& text) const {
    return await([&] { return (contentsOf(outFile) + contentsOf(errFile)).find(text) != std::string::npos; });
}

bool Process::awaitWork(double seconds) const {
    clockid_t clock{};
    if (clock_getcpuclockid(id, &clock) != 0)
        return false;
    const auto used = [&] {
        timespec time{};
        clock_gettime(clock, &time);
        return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
    };
    const double goal = used() + seconds;
    return await([&] { return used() >= goal; });
}

void Process::signal(int number) const {
    if (id > 0)
        kill(id, number);
}

Outcome Process::wait() {
    int status = 0;
    rusage usage{};
    if (id <= 0 || wait4(id, &status, 0, &usage) < 0)
        throw std::runtime_error("no process to wait for");
    id = -1;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), contentsOf(outFile),
            contentsOf(errFile), usage.ru_maxrss};
}

Outcome run(const Command& command) {
    return Process(command).wait();
}

std::string program(const std::string& name) {
    return buildDir() / "bin" / name;
}

} // namespace test
