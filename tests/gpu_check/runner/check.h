// The state of one run, and its parts.
#pragma once

#include "cases.h"
#include "options.h"
#include "steps.h"
#include "summary.h"

#include <optional>

namespace gpu_check {

struct Gpu {
    std::string id;
    bool real = false; // neither software nor simulated

    bool isCuda() const { return id.starts_with("cuda"); }
    std::string number() const { return id.substr(id.find(':') + 1); }
    std::string inFileName() const { return join(split(id, ':'), "-"); }
};

// An example that the peers have too.
struct Model {
    std::string name, size;
    double answer = 0;
    double tolerance = 0; // each side draws its own random numbers
    double seconds = 0;   // on the fastest GPU
};

struct Pythons {
    std::map<std::string, std::string> withPeer; // by the peer's name
    Words cublas;                                // the libraries among their packages
};

struct Check {
    const Options& options;
    std::string root;    // of the archive
    std::string folder;  // for the results
    std::string scratch; // is removed at the end
    Steps steps;
    Summary summary;

    std::vector<Gpu> gpus{};
    std::vector<Model> models{};
    std::optional<Pythons> pythons{};

    // For the targets.
    double overCublas = 0; // our rate over theirs at n = 4096, or 0 if that is unmeasured
    Words modelsBesidePeers{}, slowerModels{}, timedPeers{};

    std::string pyre() const { return root + "/bin/pyre"; }
};

// Fills `gpus`. False if there is no card, not even a broken one.
bool findGpus(Check& check);

// Asks them at the first call.
const Pythons& pythonsOf(Check& check);

void verify(Check& check);
void compareScripts(Check& check, const std::string& part);
void timeProducts(Check& check);
void scorePlacement(Check& check);
void timePeers(Check& check);

} // namespace gpu_check
