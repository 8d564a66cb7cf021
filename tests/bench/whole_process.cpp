#include "whole_process.h"

#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <set>
#include <stdexcept>

namespace bench {

bool isInstalled(const std::string& tool) {
    return test::run({{tool, "-v"}}).status != 127;
}

bool hasModule(const std::string& python, const std::string& module) {
    const std::string find = "import importlib.util as u, sys; sys.exit(not u.find_spec('" + module + "'))";
    return test::run({{python, "-c", find}}).status == 0;
}

std::string outputOf(const Arguments& command) {
    const test::Outcome outcome = test::run({command});
    if (outcome.status != 0)
        throw std::runtime_error(command[0] + " failed: " + outcome.err);
    return outcome.out;
}

double median(std::vector<double> samples) {
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
}

double geometricMean(const std::vector<double>& samples) {
    double logarithms = 0;
    for (const double sample : samples)
        logarithms += std::log(sample);
    return std::exp(logarithms / static_cast<double>(samples.size()));
}

void summariseGains(const char* peer, const std::vector<double>& gains, const char* target) {
    if (gains.empty() || std::ranges::min(gains) == 0)
        std::printf("against %s: skipped\n", peer);
    else
        std::printf("against %s: geometric mean %.2f, least %.2f (target: %s)\n", peer, geometricMean(gains),
                    std::ranges::min(gains), target);
}

std::vector<double> timeInTurns(const std::vector<Arguments>& commands, int rounds) {
    std::vector<std::vector<double>> seconds(commands.size());
    std::string answer;
    for (int round = 0; round < rounds; ++round) {
        for (size_t i = 0; i < commands.size(); ++i) {
            const auto start = std::chrono::steady_clock::now();
            const std::string output = outputOf(commands[i]);
            seconds[i].push_back(
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
            if (round == 0 && i == 0)
                answer = output;
            if (output != answer)
                throw std::runtime_error(std::string(commands[i][0])
                                             .append(" printed ")
                                             .append(output)
                                             .append("and not ")
                                             .append(answer));
        }
    }
    std::vector<double> medians(commands.size());
    std::ranges::transform(seconds, medians.begin(), median);
    return medians;
}

std::vector<ProgramSet> programSets(const Arguments& names) {
    std::vector<ProgramSet> sets;
    std::set<std::string> unknown(names.begin(), names.end());
    for (const std::string folder : {"programs", "more_programs"}) {
        ProgramSet set{folder, {}};
        const bool whole = unknown.erase(folder) > 0 || names.empty();
        for (const auto& entry :
             std::filesystem::directory_iterator(test::sourceDir() / "tests/bench" / folder))
            if (entry.path().extension() == ".ash" && (unknown.erase(entry.path().stem()) > 0 || whole))
                set.programs.push_back(entry.path());
        std::ranges::sort(set.programs);
        if (!set.programs.empty())
            sets.push_back(std::move(set));
    }
    if (!unknown.empty())
        throw std::runtime_error("'" + *unknown.begin() +
                                 "' is no part, option or program of this benchmark");
    return sets;
}

Picks::Picks(const Arguments& arguments, const std::vector<Arguments>& lists) {
    std::string known;
    for (const Arguments& list : lists) {
        const bool whole = std::ranges::find_first_of(list, arguments) == list.end();
        for (const std::string& name : list) {
            known += " " + name;
            if (whole || std::ranges::count(arguments, name) > 0)
                picked.insert(name);
        }
    }
    for (const std::string& argument : arguments)
        if (!has(argument))
            throw std::runtime_error(("this benchmark has no '" + argument + "'; it has:").append(known));
}

double Ratios::add(double ours, double peer) {
    return ratios.emplace_back(ours / peer);
}

std::string Ratios::summary() const {
    if (ratios.empty())
        return "skipped";
    char text[64];
    std::snprintf(text, sizeof text, "geometric mean %.2f, worst %.2f", geometricMean(ratios),
                  std::ranges::max(ratios));
    return text;
}

int runChecked(void (*body)(const Arguments& arguments), int argc, char** argv) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    try {
        body({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& error) {
        std::printf("FAILED: %s\n", error.what());
        return 1;
    }
}

} // namespace bench
