#include "runtime/cluster/membership.h"

#include "base/cgroup.h"
#include "runtime/cluster/binding.h"
#include "runtime/cluster/deadline.h"
#include "runtime/devices/failure.h"
#include "runtime/devices/gpu_search.h"
#include "runtime/devices/host.h"
#include "runtime/devices/plugin.h"
#include "runtime/execution/runtime.h"
#include "runtime/ir/blob.h"
#include "runtime/support/text.h"
#include "runtime/trace/trace.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

namespace pyre {

namespace {

constexpr double kUsualSilenceSeconds = 120;
constexpr double kLeastSilenceSeconds = 0.5;
constexpr int kRefusedStatus = 1;

constinit Transport* transport = nullptr;
constinit pid_t joiner = 0;

// MPI's threads, and the link's, must take none of the program's signals. Some MPI libraries also make SIGHUP
// a switch for their own debugging.
class SignalsSetAside {
public:
    SignalsSetAside() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &mask);
        // A start that hangs can still be ended.
        sigemptyset(&all);
        sigaddset(&all, SIGTERM);
        pthread_sigmask(SIG_UNBLOCK, &all, nullptr);
        sigaction(SIGHUP, nullptr, &onHangUp);
    }
    ~SignalsSetAside() {
        sigaction(SIGHUP, &onHangUp, nullptr);
        pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    }
    SignalsSetAside(const SignalsSetAside&) = delete;
    SignalsSetAside& operator=(const SignalsSetAside&) = delete;

private:
    sigset_t mask{};
    struct sigaction onHangUp{};
};

// Equal in every process, and short whatever the text.
std::string digest(std::string_view whole) {
    uint64_t hash = 0;
    for (const char letter : whole)
        hash = (hash + static_cast<unsigned char>(letter) + 1) * 0x9E3779B97F4A7C15 ^ hash >> 29;
    return text("{:016x}", hash);
}

double allowedSilence() {
    const std::string_view value = variable("PYRE_MPI_TIMEOUT");
    const double seconds = value.empty() ? kUsualSilenceSeconds : parseNumber<double>(value).value_or(-1);
    if (seconds != 0 && !(seconds >= kLeastSilenceSeconds))
        throw Failure(PYRE_BAD_ENVIRONMENT,
                      text("PYRE_MPI_TIMEOUT is '{}', but it takes seconds from {} on, or 0 for no limit",
                           value.substr(0, 200), kLeastSilenceSeconds));
    return seconds;
}

RankFacts ownFacts() {
    return {.host = hostName(),
            .processors = usableProcessors(),
            .unbound = processorsWithoutDefaultBinding(),
            .quota = base::cpuQuota(),
            .group = digest(base::ownCgroups()),
            .machine = digest(text(
                "{}|{}|{}|{}|{}|{}", makeCpuDevice(InstructionSet::Avx512)->info().name, availableCores(),
                variable("PYRE_THREADS"), variable("OMP_NUM_THREADS"), variable("PYRE_ISA"),
                variable("PYRE_TARGETS") == nameOf(Kind::Mpi) ? "" : variable("PYRE_TARGETS")))};
}

// All ranks call it together. Only one that shares its host looks for cards, since that takes time.
HostShare claimShare(size_t rank, std::span<const RankFacts> ranks) {
    HostShare share = hostShareOf(rank, ranks);
    if (share.processors != ranks[rank].processors)
        rebindProcess(share.processors);

    std::vector<std::string> own;
    if (ranksOnHostOf(rank, ranks).size() > 1) {
        TargetFilter targets = Settings::fromEnvironment().targets;
        if (rank != 0)
            targets.dropCluster();
        own = usableCards(targets);
    }
    std::vector<std::vector<std::string>> cards;
    for (const std::string& line : transport->gather(join(own, " "))) {
        const std::vector<std::string_view> names = split(line, ' ');
        std::erase(cards.emplace_back(names.begin(), names.end()), "");
    }
    share.cardsOfOthers = cardsOfOthers(rank, ranks, cards);
    return share;
}

// The key names no host, so that rates carry over to the next job on other nodes of the same kind.
DeviceInfo describeOthers(std::span<const RankFacts> ranks, const std::string& library) {
    std::vector<std::string> hosts, machines;
    for (const RankFacts& rank : ranks) {
        hosts.push_back(rank.host);
        machines.push_back(rank.machine + (rank.unbound.any() ? std::to_string(rank.unbound.count()) : ""));
    }
    std::ranges::sort(hosts);
    const size_t hostCount = std::unique(hosts.begin(), hosts.end()) - hosts.begin();
    std::ranges::sort(machines);
    DeviceInfo info;
    info.name = text("{} other rank{}, of a job on {} host{}", ranks.size() - 1, ranks.size() == 2 ? "" : "s",
                     hostCount, hostCount == 1 ? "" : "s");
    info.speedKey = text("{}/{}", library, digest(join(machines, "")));
    return info;
}

// Under another MPI's launcher, each process believes that it is alone, and would run the whole script.
void requireOwnLauncher() {
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
        if (parseNumber<unsigned>(variable(name)).value_or(1) > 1)
            throw Failure(PYRE_BAD_ENVIRONMENT,
                          text("{} is {}, but {} sees only this process; use the launcher of that library, "
                               "or give srun its --mpi option",
                               name, variable(name), transport->library()));
    }
}

void requireOneRelease(const char* release) {
    const std::vector<std::string> all = transport->gather(
        text("{}, kernel IR {}, {}-bit {}-endian", release, ir::kBlobVersion, 8 * sizeof(size_t),
             std::endian::native == std::endian::little ? "little" : "big"));
    const auto other = std::ranges::find_if(all, [&](const std::string& one) { return one != all[0]; });
    if (other == all.end())
        return;
    // These wait in leave() until rank 0 has said why.
    if (transport->rank() != 0)
        std::exit(kRefusedStatus);
    throw Failure(PYRE_BAD_ENVIRONMENT,
                  text("ranks of different versions cannot work together: rank 0 has {}; but rank {} has {}",
                       all[0], other - all.begin(), *other));
}

// Registered before the runtime's and the trace's exit handlers, so it runs after them: a launcher may kill
// every rank as soon as one has exited.
void leave(int status, void*) noexcept try {
    if (getpid() != joiner)
        return;
    std::fflush(nullptr);
    if (membership)
        return membership->link.close(status);
    const Deadline deadline(allowedSilence(), "end");
    transport->finish();
} catch (const std::exception&) {
    transport->abort(status);
}

void enter(const char* release) {
    const double silence = allowedSilence();
    const SignalsSetAside signals;
    std::optional<Deadline> deadline(std::in_place, silence, "start");
    std::string absence;
    transport = openTransport(absence);
    if (!transport)
        throw Failure(PYRE_NO_TARGET,
                      text("PYRE_MPI is on, but the MPI plugin cannot be used ({})", absence));
    joiner = getpid();
    on_exit(leave, nullptr);
    if (transport->rankCount() == 1) {
        requireOwnLauncher();
        claimShare(0, std::array{ownFacts()});
        return;
    }
    requireOneRelease(release);

    const double agreedSilence =
        parseNumber<double>(transport->gather(text("{}", silence))[0]).value_or(silence);
    std::vector<RankFacts> ranks;
    std::vector<std::string> hosts;
    for (const std::string& line : transport->gather(ownFacts().toText()))
        hosts.push_back(ranks.emplace_back(RankFacts::fromText(line)).host);
    const HostShare share = claimShare(transport->rank(), ranks);
    deadline.reset();
    const DeviceInfo others = describeOthers(ranks, transport->library());
    ownRank = Rank{transport->rank(), transport->rankCount()};
    // Ctrl-C reaches every rank, and rank 0 decides what it means.
    if (transport->rank() != 0)
        std::signal(SIGINT, SIG_IGN);
    membership = new Membership{{*transport, hosts, agreedSilence}, share, others};
    membership->link.meet();
}

} // namespace

void joinRanks(const char* release) {
    const std::string_view setting = variable("PYRE_MPI");
    if (setting.empty() || setting == "off" || membership)
        return;
    if (setting != "on")
        throw Failure(PYRE_BAD_ENVIRONMENT,
                      text("PYRE_MPI is '{}', but it takes one of off, on", setting.substr(0, 200)));
    if (transport || Runtime::exists())
        throw Failure(PYRE_INVALID_ARGUMENT, "pyre_join_ranks must be the first call of Pyre");
    enter(release);
    if (membership && membership->link.rank != 0)
        serveRankZero(membership->link);
}

} // namespace pyre
