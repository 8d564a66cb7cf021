// The commands that measure nothing.
#include "tools/pyre/lab.h"

#include "runtime/support/text.h"

#include "pyre_mpi.h"

#include <stdexcept>
#include <unistd.h>

namespace pyre {

namespace {

void require(pyre_status status) {
    if (status != PYRE_OK)
        throw std::runtime_error(pyre_error_message());
}

} // namespace

int showInfo(Console& console) {
    require(pyre_join_ranks(nullptr));
    char* shown = nullptr;
    require(pyre_info(PYRE_FORMAT_TEXT, &shown));
    const std::unique_ptr<char, decltype(&pyre_free)> owner(shown, pyre_free);
    console.result("info", openWorkbench().info(), shown);
    return 0;
}

int showPlan(Console& console, Op op, const std::vector<uint64_t>& sizes) {
    openWorkbench().devices();
    pyre_plan plan{};
    plan.size = sizeof plan;
    Work work;
    if (op == Op::Matmul) {
        work = Work::matmul(sizes.front(), sizes[sizes.size() / 2], sizes.back());
        require(pyre_plan_matmul(work.rows, work.depth, work.columns, &plan));
    } else if (op == Op::Chaos) {
        work = Work::chaos(sizes[0], sizes[1]);
        require(pyre_plan_chaos(sizes[0], sizes[1], &plan));
    } else {
        work = Work::monteCarlo(sizes[0]);
        require(pyre_plan_monte_carlo(sizes[0], &plan));
    }

    const Placer placer = openWorkbench().knowledge();
    const std::string& pick = placer.targets[placer.pick(work).value_or(kOneThread)].id;
    JsonObject seconds;
    std::vector<std::vector<std::string>> rows;
    bool unknown = false;
    for (const pyre_prediction& prediction : std::span(plan.predictions, plan.count)) {
        seconds.seconds(prediction.id, prediction.seconds);
        rows.push_back({prediction.id, durationText(prediction.seconds)});
        unknown |= prediction.seconds < 0;
    }
    const bool shared = std::string_view(plan.target).find('+') != std::string_view::npos;
    console.result("plan", caseFields(work, plan.target).string("pick", pick).object("seconds", seconds),
                   text("{} {}\n{}pick: {}{}{}", nameOf(op), work.shape(), tableText(rows), pick,
                        shared ? text(", sharing the call ({})", plan.target) : "",
                        unknown ? "\nTo fill in what is unknown, run: pyre train" : ""));
    return 0;
}

int forget(Console& console) {
    Workbench& workbench = openWorkbench();
    const ProfileStore& store = workbench.store();
    if (store.newer())
        throw std::runtime_error(
            text("{} was written by a later release, and is left untouched", store.path()));
    if (!workbench.forget())
        throw std::runtime_error(text("cannot remove {}", store.path()));
    // The scores before this line are those of a profile that is gone.
    if (store.enabled() && access(store.beside(kHistoryFile).c_str(), F_OK) == 0)
        store.addHistory(newRecord().string("command", "forget").number("seconds", 0));
    console.result("forget", JsonObject().string("profile", store.enabled() ? store.path() : "off"),
                   store.enabled() ? text("Forgot everything in {}", store.path())
                                   : "The profile is off: there is nothing to forget.");
    return 0;
}

} // namespace pyre
