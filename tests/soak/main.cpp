// soak [SECONDS [SESSION]]
//
// Keeps an `ashvm` for each choice of devices at its prompt, and gives each the same rounds of round.ash. It
// fails if their results differ, or if one's memory, threads, descriptors or mappings grow. The session
// "hoard", which is only run by name, keeps what it should drop, and so has to fail.
#include "session.h"
#include "tests/support/scratch.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <list>
#include <stdexcept>
#include <thread>

namespace {

using soak::Reading;
using Words = std::vector<std::string>;

constexpr int kSkipped = 77;
constexpr double kUsualSeconds = 600;
constexpr size_t kFewestRounds = 12;

// A long soak leaves the machine usable, and on a slow one goes on until it is well past the filling below.
constexpr double kLongFromSeconds = 60;
constexpr size_t kFewestRoundsIfLong = 400;
constexpr double kShareOfCore = 0.5;

// Pyre keeps the code of its latest 128 kernels. Until then each new one may add so much.
constexpr size_t kRoundsToFill = 140;
constexpr Reading kPerRoundWhileFilling{1024, 0, 0, 8};

// For what comes and goes: garbage, a compiler's thread, the profile while it is saved.
constexpr Reading kSlack{3072, 2, 2, 24};

constexpr const char* kGaugeNames[] = {"resident KiB", "threads", "descriptors", "mappings"};

struct Choice {
    std::string name;
    std::string targets;
    std::string extra{}; // entries for each round
};

struct Subject {
    explicit Subject(const Choice& choice)
        : choice(choice),
          session({{test::program("ashvm"), "--jit-log"},
                   {"PYRE_TARGETS=" + choice.targets, "PYRE_KERNELS=always", "PYRE_PROFILE=profile",
                    "PYRE_TRACE", "ASH_GC_STRESS", "OMP_WAIT_POLICY=passive",
                    std::string("LD_LIBRARY_PATH=") + ASH_SIMULATED_CUDA_DIR,
                    "PYRE_SIMULATED_CUDA=", "MESA_SHADER_CACHE_DISABLE=true"},
                   "",
                   folder.path()}) {}

    Choice choice;
    test::ScratchDir folder;
    soak::Session session;
    std::vector<Reading> readings;
    size_t compiled = 0, kernels = 0;
};

void beginRound(Subject& subject, std::string entries, size_t number) {
    entries += subject.choice.extra;
    for (size_t at = 0; (at = entries.find("NUMBER", at)) != std::string::npos;)
        entries.replace(at, 6, std::to_string(number));
    subject.session.enter(entries);
}

// Gives its results.
Words finishRound(Subject& subject, size_t number) {
    Words results;
    for (const std::string& line : subject.session.await()) {
        if (line.starts_with("wrong") ||
            (line.starts_with("error") && line.find("meant") == std::string::npos))
            throw std::runtime_error(subject.choice.name + ", round " + std::to_string(number) + ": " + line);
        subject.compiled += line.starts_with("jit: compiled") ? 1 : 0;
        subject.kernels += line.starts_with("ran as a kernel yes") ? 1 : 0;
        if (line.starts_with("result"))
            results.push_back(line);
    }
    subject.readings.push_back(subject.session.read());
    return results;
}

long medianOf(const std::vector<Reading>& readings, size_t quarter, size_t gauge) {
    std::vector<long> values;
    for (size_t round = readings.size() * quarter / 4; round < readings.size() * (quarter + 1) / 4; ++round)
        values.push_back(readings[round][gauge]);
    std::ranges::sort(values);
    return values[values.size() / 2];
}

// The last quarter of the rounds against the second.
bool judge(Subject& subject) {
    const size_t rounds = subject.readings.size();
    const auto filling =
        static_cast<long>(std::min(rounds * 7 / 8, kRoundsToFill) - std::min(rounds * 3 / 8, kRoundsToFill));
    const double seconds = subject.session.processorSeconds();
    const int status = subject.session.finish();
    std::cout << subject.choice.name << ": " << rounds << " rounds, " << subject.kernels << " new kernels, "
              << subject.compiled << " compilations by the JIT, " << static_cast<long>(seconds)
              << " s of processor time, exit status " << status << '\n';
    // A Vulkan device whose arithmetic is not exact runs no user's function.
    const bool hasKernels =
        subject.kernels == rounds || (subject.kernels == 0 && subject.choice.name == "vulkan");
    bool sound = status == 0 && hasKernels && subject.compiled > 0;
    for (size_t gauge = 0; gauge < soak::kGauges; ++gauge) {
        std::cout << "  " << kGaugeNames[gauge] << " in each quarter:";
        for (size_t quarter = 0; quarter < 4; ++quarter)
            std::cout << ' ' << medianOf(subject.readings, quarter, gauge);
        const long growth = medianOf(subject.readings, 3, gauge) - medianOf(subject.readings, 1, gauge);
        const bool grew = growth > kSlack[gauge] + filling * kPerRoundWhileFilling[gauge];
        std::cout << (grew ? "; it GREW\n" : "\n");
        sound = sound && !grew;
    }
    return sound;
}

std::list<Subject> startSubjects(const std::string& wanted) {
    const std::string gpus = std::string_view(ASH_SIMULATED_CUDA_DIR).empty() ? ",vulkan" : ",cuda,vulkan";
    const Choice choices[] = {{"mixed", "cpu" + gpus},
                              {"cuda", "cuda"},
                              {"vulkan", "vulkan"},
                              {"hoard", "cpu", "local keptNUMBER = repeat(\"x\", 4e6);\n"}};
    std::list<Subject> subjects;
    for (const Choice& choice : choices) {
        if (wanted.empty() ? choice.name == "hoard" : choice.name != wanted)
            continue;
        subjects.emplace_back(choice).session.enter(
            "attempt { pyre_info(); matrix_mul([[1]], [1]); } handle (e) { say e; }");
        if (const Words refusal = subjects.back().session.await(); !refusal.empty()) {
            std::cout << choice.name << ": skipped: " << refusal.front();
            subjects.pop_back();
        }
    }
    return subjects;
}

int soakFor(double seconds, const std::string& wanted) {
    std::list<Subject> subjects = startSubjects(wanted);
    if (subjects.empty())
        throw std::runtime_error("no session can run; there are mixed, cuda and vulkan");
    const std::string entries = test::readFile(test::sourceDir() / "tests/soak/round.ash");
    const bool isLong = seconds >= kLongFromSeconds;
    const size_t fewest = isLong ? kFewestRoundsIfLong : kFewestRounds;
    const auto began = std::chrono::steady_clock::now();
    const auto after = [&](double time) { return began + std::chrono::duration<double>(time); };
    for (size_t round = 0; round < fewest || std::chrono::steady_clock::now() < after(seconds); ++round) {
        for (Subject& subject : subjects)
            beginRound(subject, entries, round);
        Words expected;
        double used = 0;
        for (Subject& subject : subjects) {
            const Words results = finishRound(subject, round);
            if (results.empty() || (!expected.empty() && results != expected))
                throw std::runtime_error(subject.choice.name + " has other results in round " +
                                         std::to_string(round));
            expected = results;
            used += subject.session.processorSeconds();
        }
        if (isLong)
            std::this_thread::sleep_until(after(used / kShareOfCore));
    }
    return std::ranges::count_if(subjects, judge) == std::ssize(subjects) ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) try {
    char* end = nullptr;
    const double seconds = argc > 1 ? std::strtod(argv[1], &end) : kUsualSeconds;
    if (argc > 3 || (end && (*end != '\0' || end == argv[1])) || !(seconds >= 0 && seconds < 1e9))
        throw std::runtime_error("usage: soak [SECONDS [mixed|cuda|vulkan]]");
    if (!std::string_view(SANITIZERS).empty()) {
        std::cout << "skipped: a sanitizer holds freed memory back\n";
        return kSkipped;
    }
    std::signal(SIGPIPE, SIG_IGN);
    return soakFor(seconds, argc > 2 ? argv[2] : "");
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
