#include "runtime/cluster/link.h"

#include "runtime/cluster/deadline.h"
#include "runtime/support/text.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>
#include <unistd.h>

namespace pyre {

namespace {

// A nap adds this share to the wait that it is part of, at most.
constexpr double kNapShare = 1.0 / 32;
constexpr double kShortestNap = 20e-6;
constexpr double kLongestNap = 1e-3;

// While the script does something else.
constexpr double kDeepNap = 4e-3;
constexpr double kDeepNapAfter = 1;

constexpr double kWatchSeconds = 0.1;
constexpr double kBeatsInASilence = 8;

constexpr int kFailedStatus = 1;

void sleepFor(double seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

} // namespace

Link::Link(Transport& transport, std::vector<std::string> hostNames, double silenceSeconds)
    : rank(transport.rank()), hosts(std::move(hostNames)), transport(transport),
      silenceSeconds(silenceSeconds), lastActive(clockSeconds()) {
    for (uint32_t other = 0; other < (rank == 0 ? hosts.size() : 1); ++other) {
        if (other != rank)
            peers.push_back({other});
    }
    if (silenceSeconds > 0 && !peers.empty())
        std::thread([this] { keepWatch(); }).detach();
}

std::string Link::nameOf(uint32_t other) const {
    return text("rank {} on {}", other, hosts[other]);
}

void Link::abortJob(const std::string& why) {
    dprintf(STDERR_FILENO, "pyre: the job ends, since %s\n", why.c_str());
    sleepFor(kWatchSeconds); // a launcher drops what it has not passed on yet
    if (!finished)
        transport.abort(kFailedStatus);
    _exit(kFailedStatus);
}

void Link::fail(const std::string& why) {
    mutex.lock();
    abortJob(why);
}

// A message that is half sent or half received cannot be taken back, so even a lack of memory ends the job.
template <typename Action>
void Link::locked(Action action) {
    const std::lock_guard held(mutex);
    try {
        if (!finished)
            action();
    } catch (const std::bad_alloc&) {
        abortJob(text("{} has no memory for a message", nameOf(rank)));
    } catch (const std::runtime_error& error) {
        abortJob(text("{} lost its connection: {}", nameOf(rank), error.what()));
    }
}

void Link::collect() {
    while (std::optional<Message> message = transport.poll()) {
        const Subject subject = Reader(message->bytes).subject();
        Peer& peer = peers[rank == 0 ? message->sender - 1 : 0];
        if (subject == Subject::Bye && !closing)
            abortJob(nameOf(peer.rank) + " has left it");
        peer.silence = 0;
        peer.heard = true;
        peer.gone |= subject == Subject::End || subject == Subject::Bye;
        if (subject == Subject::Beat || closing)
            continue;
        inbox.push_back(std::move(*message));
        lastActive = clockSeconds();
    }
}

void Link::send(uint32_t to, const SharedBytes& parcel) {
    locked([&] {
        if (!closing)
            transport.send(to, parcel);
        lastActive = clockSeconds();
    });
}

void Link::nap(double mostSeconds) {
    double quiet = kDeepNapAfter;
    locked([&] { quiet = transport.moving() ? 0 : clockSeconds() - lastActive; });
    const double seconds = quiet < kDeepNapAfter ? std::min(kNapShare * quiet, kLongestNap) : kDeepNap;
    sleepFor(std::max(std::min(seconds, mostSeconds), kShortestNap));
}

std::optional<Message> Link::receive(double seconds) {
    for (const double until = clockSeconds() + seconds;;) {
        std::optional<Message> message;
        locked([&] {
            if (inbox.empty())
                collect();
            if (!inbox.empty()) {
                message = std::move(inbox.front());
                inbox.pop_front();
            }
        });
        const double left = until - clockSeconds();
        if (message || left <= 0)
            return message;
        nap(left);
    }
}

// Silence is counted in this thread's own rounds, so a job that is suspended as a whole goes on afterwards.
void Link::keepWatch() {
    const double round = std::min(kWatchSeconds, silenceSeconds / kBeatsInASilence);
    const SharedBytes beat = Writer(Subject::Beat).seal();
    double sinceBeat = 0;
    while (true) {
        sleepFor(round);
        sinceBeat = sinceBeat < silenceSeconds / kBeatsInASilence - round ? sinceBeat + round : 0;
        locked([&] {
            collect();
            for (Peer& peer : peers) {
                if (sinceBeat == 0 && !closing)
                    transport.send(peer.rank, beat);
                peer.silence += round;
                if (!peer.gone && peer.silence > silenceSeconds)
                    abortJob(text("{} has been silent for {} s (PYRE_MPI_TIMEOUT)", nameOf(peer.rank),
                                  silenceSeconds));
            }
        });
    }
}

template <typename Condition>
void Link::collectUntil(Condition reached) {
    for (bool waiting = true; waiting;) {
        waiting = false;
        locked([&] {
            collect();
            waiting = !reached();
        });
        if (waiting)
            nap(kLongestNap);
    }
}

void Link::meet() {
    if (rank == 0)
        collectUntil([&] { return std::ranges::all_of(peers, &Peer::heard); });
    else
        send(0, Writer(Subject::Beat).seal());
}

void Link::close(int status) {
    locked([&] {
        closing = true;
        const SharedBytes last = Writer(rank == 0 ? Subject::End : Subject::Bye).put<int64_t>(status).seal();
        for (const Peer& peer : peers)
            transport.send(peer.rank, last);
        lastActive = clockSeconds();
    });
    collectUntil([&] { return std::ranges::all_of(peers, &Peer::gone); });
    // From here on no silence is noticed.
    const Deadline deadline(silenceSeconds, "end");
    collectUntil([&] { return !transport.moving(); });
    locked([&] {
        finished = true;
        transport.finish();
    });
}

} // namespace pyre
