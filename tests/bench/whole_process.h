// Times whole processes against each other.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace bench {

using Arguments = std::vector<std::string>;

bool isInstalled(const std::string& tool);
bool hasModule(const std::string& python, const std::string& module);

// The median seconds of each command. They take turns, so that a drifting machine weighs on all alike.
// Throws if one fails, or prints something else than the first does.
std::vector<double> timeInTurns(const std::vector<Arguments>& commands, int rounds);

// Standard output. Throws if the command fails.
std::string outputOf(const Arguments& command);

double median(std::vector<double> samples);
double geometricMean(const std::vector<double>& samples);

// Prints a line on how many times as fast we are. Without gains, or with one of 0, the peer shows as skipped.
void summariseGains(const char* peer, const std::vector<double>& gains, const char* target);

// Each program has a twin in Lua, and its one argument scales the work. The sets are reported apart, so that
// a gain that fits only one of them shows.
struct ProgramSet {
    std::string folder;
    std::vector<std::filesystem::path> programs;
};

// Only the programs or sets that `names` has, unless it is empty. Throws for a name that is neither.
std::vector<ProgramSet> programSets(const Arguments& names);

// What a benchmark's arguments choose from several lists. A list of which they name nothing is taken whole.
class Picks {
public:
    // Throws for an argument that is in no list.
    Picks(const Arguments& arguments, const std::vector<Arguments>& lists);

    bool has(const std::string& name) const { return picked.contains(name); }

private:
    std::set<std::string> picked;
};

class Ratios {
public:
    double add(double ours, double peer);

    // "geometric mean 0.52, worst 0.90", or "skipped" without any.
    std::string summary() const;

private:
    std::vector<double> ratios;
};

// Gives main's status, after printing what `body` threw.
int runChecked(void (*body)(const Arguments& arguments), int argc, char** argv);

} // namespace bench
