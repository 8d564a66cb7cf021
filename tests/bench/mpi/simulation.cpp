#include "tests/bench/mpi/simulation.h"

#include <stdexcept>

namespace simulated {

using namespace pyre;

namespace {

constexpr double kUnitsPerSecond = 1e8;
constexpr double kHostSlowdown = 40;
constexpr double kCompileSeconds = 0.1;
constexpr size_t kRemote = kAllThreads + 1;

// An idle rank sleeps between looks, as in runtime/cluster/link.cpp. This is the longest that it oversleeps.
double napAfter(double quiet) {
    return quiet < 1 ? std::clamp(quiet / 32, 70e-6, 1e-3) : 4e-3;
}

} // namespace

Cluster::Cluster(const Network& network, uint64_t seed)
    : network(network), random(seed), freeAt(network.ranks - 1) {
    placer.search = Search::Done;
    placer.seed = seed;
    placer.targets = {{.id = "host", .key = "", .kind = Kind::Host, .readiness = Readiness::Ready},
                      {.id = "cpu:1", .key = "", .readiness = Readiness::Ready},
                      {.id = "cpu:all", .key = "", .readiness = Readiness::Out},
                      {.id = "mpi", .key = "", .kind = Kind::Mpi, .card = 1, .readiness = Readiness::Ready}};
    kernel.on.assign(placer.targets.size(), {.key = "", .codeSeconds = kCompileSeconds});
}

double Cluster::speedOf(size_t rank) const {
    return rank % network.slowEvery == network.slowEvery - 1 ? kUnitsPerSecond / 2 : kUnitsPerSecond;
}

double Cluster::idealSeconds(const Work& work) const {
    double speed = 0;
    for (size_t rank = 0; rank < network.ranks; ++rank)
        speed += speedOf(rank);
    return work.units() / speed;
}

uint64_t Cluster::unitsFor(double seconds) const {
    return static_cast<uint64_t>(seconds / idealSeconds(Work::monteCarlo(1)));
}

double Cluster::computeSeconds(size_t rank, const Work& work) {
    if (rank > 0 && rank == network.stalledRank)
        return kForever / 2;
    const double jitter = static_cast<double>(random() >> 11) * 0x1p-52 - 1;
    return 2e-6 + work.units() / speedOf(rank) * (1 + network.noise * jitter);
}

// Gives the seconds from now. `clock` is rank 0's, which handles one message at a time.
double Cluster::deal(const Work& piece) {
    struct Answer {
        size_t worker;
        bool awaited;
        double numbers;
    };
    std::multimap<double, Answer> answers;
    Dealer dealer(speeds, {0, piece.rows, 64});
    for (size_t worker = 0; worker < freeAt.size(); ++worker) {
        if (freeAt[worker] <= now)
            dealer.arrive(worker);
        else
            answers.insert({freeAt[worker], {worker, false, 0}});
    }
    double clock = now;
    const auto handle = [&](double numbers) {
        clock += network.messageSeconds + 8 * numbers / network.bytesPerSecond;
    };
    const bool isProduct = piece.op == Op::Matmul;
    std::vector<bool> holdsB(freeAt.size(), !isProduct);
    while (!dealer.done()) {
        while (const std::optional<Deal> next = dealer.next(clock)) {
            const Work part{piece.op, next->count, piece.depth, piece.columns};
            const double results = part.traffic() > 0 ? part.items() : 0;
            const double b = isProduct ? static_cast<double>(part.depth * part.columns) : 0;
            handle(part.traffic() - results - (holdsB[next->worker] ? b : 0));
            holdsB[next->worker] = true;
            double& end = freeAt[next->worker];
            end =
                clock + 2 * network.latency + napAfter(clock - end) + computeSeconds(next->worker + 1, part);
            answers.insert({end, {next->worker, true, results}});
            ++piecesDealt;
        }
        const double due = std::min(answers.begin()->first, std::max(dealer.nextLook(), clock));
        if (due > clock)
            clock = due + napAfter(due - clock);
        if (answers.begin()->first > clock)
            continue;
        const Answer answer = answers.extract(answers.begin()).mapped();
        handle(answer.numbers);
        if (answer.awaited)
            dealer.finished(answer.worker, clock);
        else
            dealer.arrive(answer.worker);
        // A rank whose piece is no longer wanted finishes it here. A real one stops sooner.
        dealer.takeSurplus();
    }
    return clock - now;
}

double Cluster::pieceSeconds(size_t target, const Work& piece) {
    if (target == kRemote) // it cuts the longer side
        return deal({piece.op, std::max(piece.rows, piece.columns), piece.depth,
                     std::min(piece.rows, piece.columns)});
    return computeSeconds(0, piece) * (target == kHost ? kHostSlowdown : 1);
}

double Cluster::call(const Work& work) {
    struct Event {
        enum class Kind { Finished, Cancelled, Compiled } kind;
        size_t target;
        double seconds = 0;
    };
    speeds.assign(freeAt.size(), {});
    itemsAway = itemsAtHome = 0;
    piecesDealt = 0;
    const double began = now;
    Schedule schedule(placer, work);
    if (work.op == Op::Kernel)
        schedule.useKernel(kernel);
    std::multimap<double, Event> events;
    while (!schedule.idle() || !schedule.allAssigned()) {
        while (const std::optional<Assignment> next = schedule.next(now)) {
            const double needed = pieceSeconds(next->target, work.part(next->region));
            const bool overdue = needed > next->deadline;
            const double seconds = overdue ? next->deadline : needed;
            events.insert(
                {now + seconds,
                 {overdue ? Event::Kind::Cancelled : Event::Kind::Finished, next->target, seconds}});
            (next->target == kRemote ? itemsAway : itemsAtHome) +=
                overdue || next->rehearsal ? 0 : next->region.items();
        }
        for (size_t target = 0; target < kernel.on.size(); ++target) {
            if (kernel.on[target].code == Readiness::Wanted) {
                kernel.on[target].code = Readiness::Starting;
                events.insert({now + kCompileSeconds, {Event::Kind::Compiled, target}});
            }
        }
        if (events.empty())
            throw std::logic_error("the schedule is stuck");
        const auto next = events.extract(events.begin());
        const Event& event = next.mapped();
        now = next.key();
        if (event.kind == Event::Kind::Compiled)
            kernel.on[event.target].code = Readiness::Ready;
        else if (event.kind == Event::Kind::Cancelled)
            schedule.cancelled(event.target, event.seconds);
        else
            schedule.finished(event.target, event.seconds);
    }
    for (const auto& [time, event] : events)
        kernel.on[event.target].code = Readiness::Ready;
    schedule.close(now - began);
    return now - began;
}

} // namespace simulated
