#include "tools/pyre/server/jobs.h"

#include "tools/pyre/server/child.h"

#include "runtime/support/text.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <poll.h>
#include <set>
#include <stdexcept>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace pyre {

namespace {

using Json = nlohmann::json;

constexpr size_t kMostEvents = 2000;
constexpr size_t kMostLineBytes = 16 << 20; // `info` holds the whole profile
constexpr size_t kMostMessageBytes = 2000;
constexpr size_t kMostValueBytes = 200;
constexpr double kStopPatienceSeconds = 5;
constexpr int kPollMilliseconds = 100;

// Nothing that names a file. The command itself judges the values, and says what is wrong with one.
const std::set<std::string> kCommands{"check", "info", "train", "verify"};
const std::set<std::string> kFlags{"auto", "forever", "no-verify", "quiet", "reset"};
const std::set<std::string> kValued{"cpu-load", "gpu-load", "level",  "max-mem", "max-probe",
                                    "max-work", "ops",      "pause",  "repeats", "round-pause",
                                    "rounds",   "step",     "targets"};

double unixSeconds() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string dump(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string valueText(const std::string& name, const Json& value) {
    const std::string word = value.is_string()   ? value.get<std::string>()
                             : value.is_number() ? dump(value)
                                                 : "";
    const auto plain = [](unsigned char letter) {
        return std::isalnum(letter) || std::string_view(".,:+-").find(letter) != std::string_view::npos;
    };
    if (word.empty() || word.size() > kMostValueBytes || word[0] == '-' || !std::ranges::all_of(word, plain))
        throw std::invalid_argument(text("--{} takes a positive number, a word or a list with commas", name));
    return word;
}

} // namespace

std::vector<std::string> jobArguments(const std::string& body) {
    const Json request = Json::parse(body, nullptr, false);
    if (!request.is_object() || !request.contains("command") || !request["command"].is_string() ||
        request.size() != 1 + request.count("options") ||
        (request.contains("options") && !request["options"].is_object()))
        throw std::invalid_argument(R"(a job is {"command": NAME, "options": {NAME: VALUE, ...}})");
    std::vector<std::string> arguments{request["command"].get<std::string>()};
    if (!kCommands.contains(arguments[0]))
        throw std::invalid_argument("a job's command is check, info, train or verify");
    const Json options = request.value("options", Json::object());
    for (const auto& [name, value] : options.items()) {
        if (kValued.contains(name))
            arguments.insert(arguments.end(), {"--" + name, valueText(name, value)});
        else if (!kFlags.contains(name))
            throw std::invalid_argument(text("a job has no option '{}'", name));
        else if (!value.is_boolean())
            throw std::invalid_argument(text("--{} takes true or false", name));
        else if (value.get<bool>())
            arguments.push_back("--" + name);
    }
    return arguments;
}

Jobs::~Jobs() {
    stop();
    if (supervisor.joinable())
        supervisor.join();
}

bool Jobs::start(std::vector<std::string> arguments) {
    const std::lock_guard held(mutex);
    if (job.running)
        return false;
    if (supervisor.joinable())
        supervisor.join(); // it has let go of the lock for the last time
    Job next;
    next.id = job.id + 1;
    next.arguments = std::move(arguments);
    next.started = unixSeconds();
    next.running = true;
    supervisor = std::thread([this] { supervise(); });
    job = std::move(next);
    ++changes;
    return true;
}

bool Jobs::stop() {
    const std::lock_guard held(mutex);
    if (job.running && job.stopAsked == 0) {
        job.stopAsked = unixSeconds();
        if (job.process > 0)
            kill(job.process, SIGTERM);
        ++changes;
    }
    return job.running;
}

void Jobs::supervise() {
    std::unique_lock held(mutex);
    std::vector<std::string> arguments = job.arguments;
    arguments.insert(arguments.begin(), program);
    arguments.insert(arguments.end(), {"--json", "--progress"});
    int ends[2] = {-1, -1};
    const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? startTiedChild(arguments, ends[1]) : -1;
    if (child < 0)
        job.failure = text("cannot start {}: {}", program, std::strerror(errno));
    close(ends[1]);
    int status = W_EXITCODE(1, 0);
    if (child > 0) {
        job.process = child;
        if (job.stopAsked != 0)
            kill(child, SIGTERM);
        held.unlock();
        follow(ends[0]);
        held.lock();
        job.process = 0;
        waitpid(child, &status, 0);
    }
    close(ends[0]);
    job.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    const bool mismatch = job.counts.contains("verify");
    if (job.failure.empty() && job.status != 0 && job.stopAsked == 0 && !mismatch)
        job.failure = text("{} ended with status {}", program, job.status);
    job.ended = unixSeconds();
    job.running = false;
    ++changes;
}

// Until the child has ended. It is left to be reaped, so that its id cannot become another's meanwhile.
void Jobs::follow(int output) {
    std::string line;
    for (bool open = true;;) {
        pollfd watched{open ? output : -1, POLLIN, 0};
        char block[16384];
        const bool readable = poll(&watched, 1, open ? kPollMilliseconds : 2) > 0;
        const ssize_t got = readable ? read(output, block, sizeof block) : -1;
        open = open && got != 0;
        for (ssize_t index = 0; index < got; ++index) {
            if (block[index] == '\n')
                take(std::exchange(line, {}));
            else if (line.size() < kMostLineBytes)
                line += block[index];
        }
        const std::lock_guard held(mutex);
        if (job.stopAsked != 0 && unixSeconds() - job.stopAsked > kStopPatienceSeconds)
            kill(job.process, SIGKILL);
        siginfo_t ended{};
        pollfd rest{open ? output : -1, POLLIN, 0};
        if (got <= 0 &&
            (waitid(P_PID, job.process, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0) &&
            poll(&rest, 1, 0) <= 0)
            return;
    }
}

void Jobs::take(const std::string& line) {
    const Json event = Json::parse(line, nullptr, false);
    const bool structured = event.is_object() && event.contains("event") && event["event"].is_string();
    const std::string kind = structured ? event["event"].get<std::string>() : "output";
    const std::lock_guard held(mutex);
    ++changes;
    ++job.counts[kind];
    if (kind == "progress") {
        job.progress = line;
    } else if (kind == "info") {
        latestInfo = line;
    } else {
        if (kind == "error")
            job.failure = event.value("message", "");
        job.events.push_back(
            structured ? line : dump({{"event", kind}, {"text", line.substr(0, kMostMessageBytes)}}));
        ++nextEvent;
        if (job.events.size() > kMostEvents)
            job.events.pop_front();
    }
}

std::string Jobs::summary() const {
    const Json fields{{"id", job.id},
                      {"arguments", job.arguments},
                      {"running", job.running},
                      {"stopped", job.stopAsked != 0},
                      {"status", job.running ? Json() : Json(job.status)},
                      {"failure", job.failure},
                      {"started", job.started},
                      {"ended", job.running ? Json() : Json(job.ended)},
                      {"progress", Json::parse(job.progress)},
                      {"counts", job.counts}};
    return job.id == 0 ? "null" : dump(fields);
}

std::string Jobs::report(uint64_t since, const Jobs& searches) const {
    const std::scoped_lock held(mutex, searches.mutex);
    const auto fresh =
        static_cast<ptrdiff_t>(std::min<uint64_t>(nextEvent - std::min(since, nextEvent), job.events.size()));
    return text(R"({{"job":{},"search":{},"next":{},"events":[{}]}})", summary(), searches.summary(),
                nextEvent, join({job.events.end() - fresh, job.events.end()}, ","));
}

bool Jobs::running() const {
    const std::lock_guard held(mutex);
    return job.running;
}

uint64_t Jobs::stamp() const {
    const std::lock_guard held(mutex);
    return changes;
}

std::string Jobs::info() const {
    const std::lock_guard held(mutex);
    return latestInfo;
}

std::string Jobs::failure() const {
    const std::lock_guard held(mutex);
    return job.failure;
}

} // namespace pyre
