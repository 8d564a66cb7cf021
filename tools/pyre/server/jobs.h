// Runs `pyre COMMAND --json`, one at a time, and keeps the latest of what it prints.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace pyre {

// The command and options that a request's body asks for. Throws std::invalid_argument.
std::vector<std::string> jobArguments(const std::string& body);

class Jobs {
public:
    explicit Jobs(std::string program) : program(std::move(program)) {}
    ~Jobs();

    // False if one is running.
    bool start(std::vector<std::string> arguments);

    // Asks the job to end, and kills it if it has not within a few seconds. False if none is running.
    bool stop();

    bool running() const;

    // As JSON: the latest job, those of its events whose numbers are `since` or more, and the latest of
    // `searches`.
    std::string report(uint64_t since, const Jobs& searches) const;

    // Changes whenever report() would.
    uint64_t stamp() const;

    // The latest `info` event of any job, and why the latest job failed. Empty if there is none.
    std::string info() const;
    std::string failure() const;

private:
    struct Job {
        uint64_t id = 0;
        std::vector<std::string> arguments;
        double started = 0, ended = 0; // Unix seconds
        double stopAsked = 0;
        pid_t process = 0; // zero unless it can be signalled
        bool running = false;
        int status = 0;
        std::string failure;
        std::string progress = "null";
        std::map<std::string, uint64_t> counts; // of each kind of event, dropped ones included
        std::deque<std::string> events;
    };

    std::string summary() const; // with the lock
    void supervise();
    void follow(int output);
    void take(const std::string& line);

    const std::string program;
    mutable std::mutex mutex;
    std::thread supervisor;
    Job job;
    uint64_t nextEvent = 0, changes = 0;
    std::string latestInfo;
};

} // namespace pyre
