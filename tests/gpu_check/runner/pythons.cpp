// Finds the peers, and cuBLAS, among the packages of this machine's Pythons.
#include "check.h"
#include "events.h"

namespace gpu_check {

const Pythons& pythonsOf(Check& check) {
    if (check.pythons)
        return *check.pythons;
    Pythons& found = check.pythons.emplace();
    const bool named = !check.options.pythons.empty();
    const Words programs = named ? check.options.pythons
                                 : Words{"python3", "python", "/opt/conda/bin/python3", "/usr/bin/python3"};
    for (size_t index = 0; index < programs.size(); ++index) {
        const Outcome outcome =
            check.steps.run({.name = text("python-%zu", index),
                             .command = {programs[index], check.root + "/scripts/survey.py"},
                             .limit = check.options.seconds / 48});
        if (named && !outcome.failure.empty())
            check.summary.fail("--python " + programs[index], outcome.failure);
        for (const Event& peer : eventsIn(outcome.output, "peer"))
            found.withPeer.emplace(peer["name"], programs[index]);
        for (const Event& library : eventsIn(outcome.output, "cublas")) {
            if (!has(found.cublas, library["path"]))
                found.cublas.push_back(library["path"]);
        }
    }
    return found;
}

} // namespace gpu_check
