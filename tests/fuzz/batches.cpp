#include "batches.h"

#include "findings.h"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace fuzz {

namespace {

// Of processor time, for a batch and for a program in this process. Only a fault takes so long.
constexpr rlim_t kMostSeconds = 120;
constexpr time_t kMostSecondsOfOne = 10;

constexpr uint64_t kProgramsBetweenReports = 1000;

struct Report {
    enum class Verdict { Agreed, Differed, Unfit };

    Verdict verdict = Verdict::Agreed;
    Counts counts{};
    std::array<char, 4096> text{};

    void conclude(Verdict reached, const std::string& why) {
        verdict = reached;
        text = {};
        why.copy(text.data(), text.size() - 1);
    }
};

using Verdict = Report::Verdict;

[[noreturn]] void compareAndExit(const Comparison& comparison, std::span<const Program> programs,
                                 Report& report) {
    const rlimit time{kMostSeconds, kMostSeconds + 1};
    setrlimit(RLIMIT_CPU, &time);
    try {
        if (const std::string difference = comparison.compare(programs, report.counts); !difference.empty())
            report.conclude(Verdict::Differed, difference);
    } catch (const std::exception& error) {
        report.conclude(Verdict::Unfit, error.what());
    }
    std::exit(0); // and not _exit, so that LeakSanitizer has its say
}

Report compareInChild(const Comparison& comparison, std::span<const Program> programs) {
    static void* const shared =
        mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        throw std::bad_alloc();
    Report& report = *new (shared) Report;
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0)
        compareAndExit(comparison, programs, report);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child)
        throw std::runtime_error(std::string("cannot run a child process: ") + std::strerror(errno));
    if (status != 0)
        report.conclude(Verdict::Differed,
                        WIFSIGNALED(status) ? std::string("ended by a signal: ") + strsignal(WTERMSIG(status))
                                            : "ended with status " + std::to_string(WEXITSTATUS(status)));
    return report;
}

class Campaign {
public:
    explicit Campaign(const Comparison& comparison) : comparison(comparison) {}

    // A batch that fails is halved, until the programs at fault stand alone.
    void run(std::span<const Program> programs) {
        const Report report = compareInChild(comparison, programs);
        if (report.verdict == Verdict::Agreed) {
            std::ranges::transform(counts, report.counts, counts.begin(), std::plus());
            return;
        }
        if (programs.size() == 1)
            return keepFailure(programs[0], report);
        const uint64_t before = failures;
        run(programs.first(programs.size() / 2));
        run(programs.subspan(programs.size() / 2));
        if (failures > before)
            return;
        ++failures;
        std::printf("seeds %zu to %zu, but neither half of them: %s\n", programs.front().seed,
                    programs.back().seed, report.text.data());
    }

    void summarise(uint64_t done) const {
        std::printf("%zu run, %zu failed", done, failures);
        for (size_t i = 0; i < comparison.labels.size(); ++i)
            std::printf("%s %zu %s", i == 0 ? ";" : ",", counts[i], comparison.labels[i]);
        std::puts("");
    }

    Counts counts{};
    uint64_t failures = 0;

private:
    void keepFailure(const Program& program, const Report& report) {
        // One fault fails many programs, and reducing takes long.
        constexpr uint64_t kMostReduced = 3;
        std::printf("seed %zu: %s\n", program.seed, report.text.data());
        const std::string name = comparison.name + "-" + std::to_string(program.seed);
        if (++failures > kMostReduced || report.verdict == Verdict::Unfit)
            return keep(name + ".ash", program.script);
        keepReduced(name, program.script, [&](const Script& shorter) {
            const Program again{program.seed, shorter};
            return compareInChild(comparison, {&again, 1}).verdict == Verdict::Differed;
        });
    }

    const Comparison& comparison;
};

} // namespace

Compare eachInTurn(std::string (*compare)(const Program&, Counts&)) {
    return [compare](std::span<const Program> programs, Counts& counts) {
        for (const Program& program : programs) {
            const itimerval limit{.it_interval = {}, .it_value = {kMostSecondsOfOne, 0}};
            setitimer(ITIMER_PROF, &limit, nullptr);
            if (std::string difference = compare(program, counts); !difference.empty())
                return difference;
        }
        return std::string();
    };
}

bool runInBatches(const Comparison& comparison, uint64_t firstSeed, uint64_t count) {
    Campaign campaign(comparison);
    for (uint64_t done = 0, reported = 0; done < count;) {
        std::vector<Program> batch;
        for (; done < count && batch.size() < comparison.batchSize; ++done)
            batch.push_back({firstSeed + done, comparison.generate(firstSeed + done)});
        campaign.run(batch);
        if (done == count || done - reported >= kProgramsBetweenReports)
            campaign.summarise(reported = done);
    }
    if (campaign.failures == 0 && 2 * campaign.counts[0] < count) {
        std::printf("too few %s, so the comparison shows little\n", comparison.labels[0]);
        return false;
    }
    return campaign.failures == 0;
}

} // namespace fuzz
