#include "backends/cpu/thread_allowance.h"

#include "base/address_space.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <omp.h>
#include <pthread.h>
#include <thread>
#include <unistd.h>

namespace pyre::cpu {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Kernels keep tiles and spilled vectors on the stack.
constexpr size_t kSmallestStackBytes = size_t{256} << 10;

constexpr unsigned kMostProbes = 1024;
constexpr auto kRestAfterRefusal = 1s;

// Of the teams that one thread leads, counting that thread.
struct Pool {
    unsigned kept = 1;   // by OpenMP: those of the latest team
    unsigned proven = 1; // the most that the system has granted
    Clock::time_point nextProbe{};
};

constinit thread_local Pool pool;

std::optional<size_t> stackSizeInEnvironment() {
    for (const char* name : {"OMP_STACKSIZE", "GOMP_STACKSIZE"}) {
        const char* value = std::getenv(name);
        if (const std::optional<size_t> bytes = parseStackSize(value ? value : ""))
            return bytes;
    }
    return std::nullopt;
}

// Read at load time, as OpenMP does.
const std::optional<size_t> chosenStackBytes = stackSizeInEnvironment();

size_t stackBytes() {
    size_t bytes = size_t{8} << 20;
    if (pthread_attr_t attributes; pthread_getattr_default_np(&attributes) == 0) {
        pthread_attr_getstacksize(&attributes, &bytes);
        pthread_attr_destroy(&attributes);
    }
    return chosenStackBytes.value_or(bytes);
}

// Limits on processes, a control group's among them, and on committed memory show only when they refuse. So
// this starts the threads, ends them again, and gives their number.
unsigned probeThreads(unsigned wanted, size_t bytesEach) {
    struct Probe {
        pthread_t thread;
        pid_t id;
        std::mutex* gate;
    };
    const auto waitAtGate = [](void* opaque) -> void* {
        auto* probe = static_cast<Probe*>(opaque);
        probe->id = gettid();
        const std::lock_guard passing(*probe->gate);
        return nullptr;
    };
    std::array<Probe, kMostProbes> probes{};
    std::mutex gate;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytesEach);
    unsigned started = 0;
    for (const std::lock_guard closed(gate); started < std::min(wanted, kMostProbes); ++started) {
        probes[started].gate = &gate;
        if (pthread_create(&probes[started].thread, &attributes, waitAtGate, &probes[started]) != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
    for (unsigned index = 0; index < started; ++index)
        pthread_join(probes[index].thread, nullptr);
    // A joined thread counts against the limits until Linux has removed it, which a debugger can put off.
    const Clock::time_point latest = Clock::now() + 20ms;
    for (unsigned index = 0; index < started; ++index)
        while (tgkill(getpid(), probes[index].id, 0) == 0 && Clock::now() < latest)
            std::this_thread::yield();
    return started;
}

} // namespace

std::optional<size_t> parseStackSize(std::string_view value) {
    const auto skipSpace = [&] {
        value.remove_prefix(std::min(value.find_first_not_of(" \t\n\v\f\r"), value.size()));
    };
    skipSpace();
    value.remove_prefix(value.starts_with('+') ? 1 : 0);
    size_t count = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), count);
    value.remove_prefix(end - value.data());
    skipSpace();
    const int letter = value.empty() ? 'k' : std::tolower(static_cast<unsigned char>(value.front()));
    const size_t unit = std::string_view("bkmg").find(static_cast<char>(letter));
    value.remove_prefix(value.empty() ? 0 : 1);
    skipSpace();
    if (error != std::errc{} || unit == std::string_view::npos || !value.empty() ||
        count > SIZE_MAX >> 10 * unit)
        return std::nullopt;
    return count << 10 * unit;
}

unsigned affordableThreads(unsigned wanted) {
    if (wanted <= 1 || omp_get_active_level() >= omp_get_max_active_levels())
        return 1;
    wanted = std::min<unsigned>(wanted, omp_get_thread_limit());
    // A team inside another region is started anew each time.
    const unsigned kept = omp_get_level() == 0 ? pool.kept : 1;
    if (wanted <= kept)
        return wanted;
    const size_t bytesEach = stackBytes();
    if (bytesEach < kSmallestStackBytes || bytesEach > SIZE_MAX / wanted)
        return 1;
    while (wanted > kept && !base::hasAddressSpace((wanted - kept + 1) * bytesEach))
        wanted = (wanted + kept) / 2;
    if (wanted > pool.proven && Clock::now() >= pool.nextProbe) {
        pool.proven = kept + probeThreads(wanted - kept, bytesEach);
        if (pool.proven < wanted)
            pool.nextProbe = Clock::now() + kRestAfterRefusal;
    }
    return std::min(wanted, pool.proven);
}

void noteTeamSize(unsigned threads) {
    if (omp_get_level() == 0 && threads > 1)
        pool.kept = threads;
}

} // namespace pyre::cpu
