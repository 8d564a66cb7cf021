// faults memory|file|space [SCENARIO [N]]
//
// Fails allocations or file operations, each once and each for good, or narrows the address space in steps.
// It tries a seeded sample; with ASH_FULL_TESTS=1 all of them, and with N only the nth, showing its callers.
#include "bench.h"

#include <algorithm>
#include <iostream>
#include <random>

namespace {

using faults::Fault;
using faults::Scenario;

constexpr int kSkipped = 77;
constexpr size_t kSample = 24;
constexpr size_t kSampleWithCompiler = 6;

// Below the first, the loader itself has no room.
constexpr size_t kLeastSpaceKiB = 10 << 10;
constexpr size_t kMostSpaceKiB = 1400 << 10;

std::vector<Scenario> scenarios() {
    return {{"language", "language.ash"},
            {"data", "data.ash"},
            {"pictures", "pictures.ash"},
            {"numbers", "numbers.ash"},
            {"calls", "models.ash", {"PYRE_KERNELS=off"}},
            {"kernels", "models.ash", {"PYRE_KERNELS=always"}},
            {"cached", "models.ash", {"PYRE_KERNELS=always"}, "off", true},
            {"traced", "models.ash", {"PYRE_KERNELS=off", "PYRE_TRACE=log.jsonl"}},
            {"search", "search.ash", {"PYRE_TARGETS"}},
            {"jit", "language.ash", {}, "always"}};
}

std::vector<Fault> faultsOf(faults::Bench& bench, const std::string& kind) {
    std::vector<Fault> all;
    if (kind == "space") {
        for (size_t space = kLeastSpaceKiB; space < kMostSpaceKiB; space += space / 32)
            all.push_back({{}, space});
        return all;
    }
    for (uint64_t count = bench.count(kind), number = 1; number <= count; ++number) {
        all.push_back({{"FAULT_KIND=" + kind, "FAULT_AT=" + std::to_string(number)}});
        // The first is the C++ library's reserve for exceptions. Without that or any other memory, none is
        // thrown.
        if (kind == "memory" && number == 1)
            continue;
        all.push_back(all.back());
        all.back().environment.emplace_back("FAULT_LASTING=1");
    }
    return all;
}

bool sweep(const Scenario& scenario, const std::string& kind, const char* only) {
    faults::Bench bench(scenario);
    const std::vector<Fault> all = faultsOf(bench, kind);
    const char* wanted = std::getenv("ASH_FAULT_SAMPLE");
    const bool compiles = scenario.jit != "off" || scenario.script == "search.ash" ||
                          std::ranges::count(scenario.environment, "PYRE_KERNELS=always") > 0;
    const size_t size = std::getenv("ASH_FULL_TESTS") ? all.size()
                        : wanted                      ? std::stoul(wanted)
                        : compiles                    ? kSampleWithCompiler
                                                      : kSample;
    std::vector<Fault> chosen;
    if (only)
        chosen = {{{"FAULT_KIND=" + kind, "FAULT_AT=" + std::string(only), "FAULT_SHOW=1"}}};
    else
        std::ranges::sample(all, std::back_inserter(chosen), static_cast<long>(size), std::mt19937(size));
    size_t wrongs = 0;
    for (const Fault& fault : chosen) {
        if (const std::string wrong = bench.attempt(fault); !wrong.empty()) {
            ++wrongs;
            std::cout << "WRONG: " << scenario.name << " with " << fault.text() << ": " << wrong << '\n'
                      << std::flush;
        }
    }
    std::cout << scenario.name << ": " << chosen.size() << " of " << all.size() << " faults; "
              << bench.finished << " finished, " << bench.stopped << " stopped, " << wrongs << " wrong"
              << '\n'
              << std::flush;
    return !chosen.empty() && wrongs == 0;
}

} // namespace

int main(int argc, char** argv) try {
    const std::string kind = argc > 1 ? argv[1] : "";
    if (kind != "memory" && kind != "file" && kind != "space")
        throw std::runtime_error("usage: faults memory|file|space [SCENARIO [N]]");
    if (!std::string_view(SANITIZERS).empty()) {
        std::cout << "skipped: a sanitizer has its own allocator, and needs the whole address space\n";
        return kSkipped;
    }
    size_t swept = 0, sound = 0;
    for (const Scenario& scenario : scenarios()) {
        if (argc > 2 && scenario.name != argv[2])
            continue;
        ++swept;
        sound += sweep(scenario, kind, argc > 3 ? argv[3] : nullptr) ? 1 : 0;
    }
    return swept > 0 && sound == swept ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 2;
}
