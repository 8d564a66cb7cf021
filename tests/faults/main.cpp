// faults memory|file|space [SCENARIO [N]]
// faults bench
//
// Fails allocations or file operations, each once and each for good, or narrows the address space in steps.
// It tries a seeded sample; with ASH_FULL_TESTS=1 all of them, and with N only the nth, showing its callers.
// `bench` checks that a program which mishandles a fault is found out.
#include "bench.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <iomanip>
#include <iostream>
#include <random>
#include <stdexcept>
#include <sys/resource.h>

namespace {

using faults::Fault;
using faults::Scenario;

constexpr int kSkipped = 77;
constexpr size_t kSample = 24;
constexpr size_t kSlowSample = 4;

// Below the first, the loader itself has no room.
constexpr size_t kLeastSpaceKiB = 12 << 10;
constexpr size_t kMostSpaceKiB = 1400 << 10;

Fault faultAt(uint64_t number) {
    return {{"FAULT_AT=" + std::to_string(number)}};
}

std::vector<Fault> faultsOf(const faults::Bench& bench, const std::string& kind) {
    std::vector<Fault> all;
    if (kind == "space") {
        for (size_t space = kLeastSpaceKiB; space < kMostSpaceKiB; space += space / 32)
            all.push_back({{}, space});
        return all;
    }
    for (uint64_t number = 1; number <= bench.calls(); ++number) {
        all.push_back(faultAt(number));
        // The first may be the C++ library's reserve for exceptions. Without that or any other memory, none
        // is thrown.
        if (kind == "memory" && number == 1)
            continue;
        all.push_back(faultAt(number));
        all.back().environment.emplace_back("FAULT_LASTING=1");
    }
    return all;
}

double processorSeconds() {
    double seconds = 0;
    for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        getrusage(who, &usage);
        for (const timeval& time : {usage.ru_utime, usage.ru_stime})
            seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6;
    }
    return seconds;
}

struct Score {
    std::atomic<size_t> taken = 0, finished = 0, stopped = 0, wrong = 0;
};

// Takes faults until none is left. Other threads do the same, each on a bench of its own.
void attemptAll(faults::Bench& bench, const std::string& name, const std::vector<Fault>& chosen,
                Score& score) {
    for (size_t index = 0; (index = score.taken++) < chosen.size();) {
        if (const std::string wrong = bench.attempt(chosen[index]); !wrong.empty()) {
            ++score.wrong;
            std::printf("WRONG: %s with %s: %s\n", name.c_str(), chosen[index].text().c_str(), wrong.c_str());
            std::fflush(stdout);
        }
    }
    score.finished += bench.finished;
    score.stopped += bench.stopped;
}

bool sweep(const Scenario& scenario, const std::string& kind, const char* only) {
    const double began = processorSeconds();
    faults::Bench bench(scenario, kind);
    const std::vector<Fault> all = faultsOf(bench, kind);
    const char* wanted = std::getenv("ASH_FAULT_SAMPLE");
    const size_t size = std::getenv("ASH_FULL_TESTS") ? all.size()
                        : wanted                      ? std::stoul(wanted)
                        : scenario.slow               ? kSlowSample
                                                      : kSample;
    const char* jobsWanted = std::getenv("ASH_FAULT_JOBS");
    const size_t jobs = jobsWanted ? std::stoul(jobsWanted) : 1;
    std::vector<Fault> chosen;
    if (only)
        chosen = {{{"FAULT_AT=" + std::string(only), "FAULT_SHOW=1"}}};
    else
        std::ranges::sample(all, std::back_inserter(chosen), static_cast<long>(size), std::mt19937(size));
    Score score;
    std::vector<std::future<void>> others;
    for (size_t job = 1; job < jobs && !only; ++job)
        others.push_back(std::async(std::launch::async, [&] {
            faults::Bench own(scenario, kind);
            attemptAll(own, scenario.name, chosen, score);
        }));
    attemptAll(bench, scenario.name, chosen, score);
    for (std::future<void>& other : others)
        other.get();
    std::cout << (only ? bench.latestErrors : "") << scenario.name << ": " << chosen.size() << " of "
              << all.size() << " faults; " << score.finished << " finished, " << score.stopped << " stopped, "
              << score.wrong << " wrong; " << std::fixed << std::setprecision(1) << processorSeconds() - began
              << " s\n"
              << std::flush;
    return !chosen.empty() && score.wrong == 0;
}

bool checkBench() {
    bool sound = true;
    for (const auto& [sin, verdict] :
         std::map<std::string, std::string>{{"none", ""},
                                            {"block", "1 blocks leaked"},
                                            {"descriptor", "a descriptor leaked"},
                                            {"draft", "draft was left behind"},
                                            {"crash", "it ended with status 3"},
                                            {"answer", "the answer changed"}}) {
        faults::Bench bench({.name = sin, .script = "helper.ash", .command = {CARELESS, sin}}, "file");
        const std::string wrong = bench.attempt(faultAt(2));
        std::cout << sin << ": " << wrong << '\n';
        sound = sound && wrong.starts_with(verdict) && wrong.empty() == verdict.empty();
    }
    return sound;
}

} // namespace

int main(int argc, char** argv) try {
    const std::string kind = argc > 1 ? argv[1] : "";
    if (kind != "memory" && kind != "file" && kind != "space" && kind != "bench")
        throw std::runtime_error("usage: faults memory|file|space [SCENARIO [N]], or faults bench");
    if (!std::string_view(SANITIZERS).empty()) {
        std::cout << "skipped: a sanitizer has its own allocator, and needs the whole address space\n";
        return kSkipped;
    }
    if (kind == "bench")
        return checkBench() ? 0 : 1;
    size_t swept = 0, sound = 0;
    for (const Scenario& scenario : faults::scenarios()) {
        if ((argc > 2 && scenario.name != argv[2]) || (scenario.onlyFiles && kind != "file"))
            continue;
        if (!std::filesystem::exists(test::buildDir() / scenario.needs)) {
            std::cout << scenario.name << ": skipped, since " << scenario.needs << " is not built\n";
            continue;
        }
        ++swept;
        sound += sweep(scenario, kind, argc > 3 ? argv[3] : nullptr) ? 1 : 0;
    }
    return swept > 0 && sound == swept ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 2;
}
