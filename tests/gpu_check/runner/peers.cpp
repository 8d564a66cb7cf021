// Times the example models in each peer that a Python has. A peer's failure is shown, and fails nothing.
#include "check.h"
#include "events.h"

#include <algorithm>
#include <cmath>

namespace gpu_check {

namespace {

struct Peer {
    std::string name, script;
    std::string output{};
    bool onCard = false;
};

void runPeer(Check& check, Peer& peer, double limit) {
    const std::string& python = pythonsOf(check).withPeer.at(peer.name);
    const Gpu& gpu = check.gpus[0]; // CUDA's come first
    Step step{peer.name,
              {python, text("%s/peers/%s", check.root, peer.script), gpu.isCuda() ? gpu.number() : "0"}};
    step.limit = limit;
    for (const Model& model : check.models)
        step.command.push_back(model.name + "=" + model.size);
    const Outcome outcome = check.steps.run(step);
    peer.output = outcome.output;
    std::string remark = "skipped";
    for (const Event& device : eventsIn(outcome.output, "device")) {
        peer.onCard = device["card"] == "true";
        remark = text("%s on %s", device["version"], device["name"]);
    }
    check.summary.line(
        text("%-10s %s%s%s", peer.name, remark, outcome.failure.empty() ? "" : ": ", outcome.failure));
}

// The peer's time counts only with the right answer. Lowers `best` to it, if it ran on a card.
std::string cellOf(Check& check, const Peer& peer, const Model& model, double& best) {
    for (const Event& report : eventsIn(peer.output, "model")) {
        if (report["name"] != model.name)
            continue;
        if (!report["failure"].empty())
            return "failed";
        if (!(std::abs(report.number("answer") - model.answer) <= model.tolerance))
            return "wrong answer";
        if (peer.onCard) {
            best = std::min(best, report.number("seconds"));
            if (!has(check.timedPeers, peer.name))
                check.timedPeers.push_back(peer.name);
        }
        return durationText(report.number("seconds"));
    }
    return "-";
}

void compareModel(Check& check, const std::vector<Peer>& peers, const Model& model) {
    std::string row = text("%-18s %9s", model.name, durationText(model.seconds));
    double best = INFINITY;
    for (const Peer& peer : peers)
        row += text(" %12s", cellOf(check, peer, model, best));
    if (best < INFINITY) {
        row += text("   %.2f times the best peer's speed", best / model.seconds);
        check.modelsBesidePeers.push_back(model.name);
        if (best < model.seconds)
            check.slowerModels.push_back(model.name);
    }
    check.summary.line(row);
}

} // namespace

void timePeers(Check& check) {
    check.summary.heading("The example models beside peers, once compiled");
    if (check.models.empty())
        return check.summary.line("skipped, as no example model ran");
    std::vector<Peer> peers;
    for (const Peer& peer : {Peer{"CuPy", "with_cupy.py"}, Peer{"numba-cuda", "with_numba_cuda.py"},
                             Peer{"JAX", "with_jax.py"}}) {
        if (pythonsOf(check).withPeer.contains(peer.name))
            peers.push_back(peer);
        else
            check.summary.line(text("%-10s skipped, as no Python has it", peer.name));
    }
    if (peers.empty())
        return;
    std::string header = text("%-18s %9s", "", "Pyre");
    for (size_t index = 0; index < peers.size(); ++index) {
        runPeer(check, peers[index], check.steps.secondsLeft() / static_cast<double>(peers.size() - index));
        header += text(" %12s", peers[index].name);
    }
    check.summary.line(header);
    for (const Model& model : check.models)
        compareModel(check, peers, model);
}

} // namespace gpu_check
