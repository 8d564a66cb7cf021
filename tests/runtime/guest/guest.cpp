// `guest SCENARIO [NUMBER]` uses libpyre as a program would, and checks every answer against the reference.
// It prints where each call ran, and ends with status 1 at the first thing that is wrong.
#include "runtime/api/workbench.h"
#include "runtime/exercise/exercise.h"

#include "ash_gpu.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <functional>
#include <sched.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace pyre;

namespace {

void require(bool holds, const std::string& what) {
    if (holds)
        return;
    std::fprintf(stderr, "guest: %s\n", what.c_str());
    std::exit(1);
}

pyre_status call(const Piece& piece, PieceResult& result, const pyre_options* options = nullptr) {
    if (const auto* p = std::get_if<MatmulPiece>(&piece))
        return pyre_matmul_strided(p->m, p->k, p->n, p->a.base, p->k, p->b.base, p->n, p->c.base, p->n,
                                   options);
    if (const auto* chaos = std::get_if<ChaosPiece>(&piece))
        return pyre_chaos(chaos->input, chaos->output, chaos->count, chaos->iterations, options);
    const auto& samples = std::get<MonteCarloPiece>(piece);
    return pyre_monte_carlo(samples.count, 0.75, samples.seed, &result.risky, options);
}

pyre_call lastCall() {
    pyre_call last{};
    last.size = sizeof last;
    require(pyre_last(&last), "pyre_last knows of no call");
    return last;
}

pyre_call checkedCall(Exercise& exercise) {
    PieceResult result;
    const pyre_status status = call(exercise.prepare(), result);
    require(status == PYRE_OK, "status " + std::to_string(status) + ": " + pyre_error_message());
    const std::string wrong = exercise.mismatch(result);
    require(wrong.empty(), exercise.name() + ": " + wrong);
    return lastCall();
}

void show(const pyre_call& last) {
    std::printf("%s on %s: %s\n", last.op, last.target, last.reason);
}

// One of each operation. Chaos runs in place, and for few steps, so that a piece done twice would show.
std::vector<Exercise> exercises(uint64_t scale) {
    return {Exercise::chaos(4099 * scale * scale, 3, Values::Plain, true),
            Exercise::matmul(37 * scale, 29 * scale, 41 * scale),
            Exercise::monteCarlo(0, 10007 * scale * scale, 0.75, scale)};
}

void callEach(uint64_t scale) {
    for (Exercise& exercise : exercises(scale))
        show(checkedCall(exercise));
}

// One of the fake plugin's controls, or null while the plugin is not open.
template <typename Function>
Function* fakeControl(const char* name) {
    const char* folder = std::getenv("LD_LIBRARY_PATH");
    void* plugin =
        dlopen((std::string(folder ? folder : "") + "/pyre/libpyre-cuda.so").c_str(), RTLD_NOW | RTLD_NOLOAD);
    return plugin ? reinterpret_cast<Function*>(dlsym(plugin, name)) : nullptr;
}

long fakePieces() {
    auto* count = fakeControl<long()>("fake_pieces");
    return count ? count() : 0;
}

// A call that would take days, cancelled once `done` says so.
void callUntil(std::function<bool()> done) {
    const pyre_options options{
        sizeof options, [](void* user, double) -> int { return (*static_cast<decltype(done)*>(user))(); },
        &done};
    uint64_t risky = 0;
    require(pyre_monte_carlo(uint64_t{1} << 50, 0.75, 1, &risky, &options) == PYRE_CANCELLED,
            pyre_error_message());
}

// The GPU cannot finish starting until the call has reported progress, so the call cannot have waited for it.
void join(long) {
    callUntil([] {
        if (auto* openGate = fakeControl<void()>("fake_open_gate"))
            openGate();
        return fakePieces() > 0;
    });
}

void leaveWhileStarting(long) {
    callUntil([] {
        auto* starting = fakeControl<bool()>("fake_starting");
        return starting && starting();
    });
    std::fputs("guest: leaving\n", stderr);
    fakeControl<void()>("fake_open_gate")();
}

// Repeats one operation until the fake GPU has had a piece of it, and a few times more.
void share(long operation) {
    Exercise exercise = exercises(16)[operation];
    while (fakePieces() < 1)
        show(checkedCall(exercise));
    for (int more = 0; more < 6; ++more)
        show(checkedCall(exercise));
}

void smallCalls(long) {
    for (Exercise& exercise : std::vector{Exercise::matmul(4, 4, 4), Exercise::chaos(20, 100),
                                          Exercise::monteCarlo(0, 1000, 0.75, 1)}) {
        for (int repeat = 0; repeat < 30000; ++repeat)
            checkedCall(exercise);
    }
}

void forkAndCall(long) {
    callEach(8);
    ash_gpu_available();
    std::fflush(stdout);
    // Another thread is in and out of the runtime all the while.
    std::atomic<bool> stop = false;
    std::thread other([&] {
        for (Exercise exercise = Exercise::monteCarlo(0, 100000, 0.75, 1); !stop;)
            checkedCall(exercise);
    });
    for (int child = 0; child < 4; ++child) {
        const pid_t id = fork();
        if (id == 0) {
            callEach(8);
            require(std::string(lastCall().target) == "cpu", "the child used a GPU");
            require(base::readFile("/proc/self/status", 16384).value_or("").find("Threads:\t1\n") !=
                        std::string::npos,
                    "the child made threads");
            std::exit(0);
        }
        int status = 1;
        require(waitpid(id, &status, 0) == id && status == 0, "the child failed");
    }
    stop = true;
    other.join();
    callEach(8);
}

void manyThreads(long rounds) {
    std::vector<std::thread> threads;
    threads.reserve(16);
    for (uint64_t index = 0; index < 16; ++index) {
        threads.emplace_back([=] {
            for (long round = 0; round < rounds; ++round) {
                for (Exercise& exercise : exercises(1 + (index + round) % 6)) {
                    for (int repeat = 0; repeat < 4; ++repeat)
                        require(std::string(checkedCall(exercise).op) == nameOf(exercise.work().op),
                                "pyre_last is another thread's");
                }
                pyre_plan plan{};
                plan.size = sizeof plan;
                require(pyre_plan_matmul(100, 100, 100, &plan) == PYRE_OK, pyre_error_message());
                if (index == 0 && round == 1)
                    ash_gpu_available();
            }
        });
    }
    for (std::thread& thread : threads)
        thread.join();
}

void leavesSignalsAlone(long) {
    const auto handlers = [] {
        std::vector<void (*)(int)> found;
        for (int number = 1; number < 32; ++number) {
            struct sigaction action{};
            sigaction(number, nullptr, &action);
            found.push_back(action.sa_handler);
        }
        return found;
    };
    const auto before = handlers();
    ash_gpu_available();
    callEach(4);
    require(handlers() == before, "a signal handler was installed");
}

void firstInterface(long) {
    const AshGpuInfo info = ash_gpu_detect();
    std::printf("backend %d: %s\n", info.backend, info.device_name);
    for (Exercise& exercise :
         std::vector{Exercise::matmul(33, 33, 33), Exercise::chaos(1025, 3, Values::Plain, true),
                     Exercise::monteCarlo(0, 5001, 0.75, 7)}) {
        const Piece piece = exercise.prepare();
        long long risky = 0;
        if (const auto* product = std::get_if<MatmulPiece>(&piece))
            ash_gpu_matrix_multiply(product->a.base, product->b.base, product->c.base, 33);
        else if (const auto* chaos = std::get_if<ChaosPiece>(&piece))
            ash_gpu_chaos_iterate(chaos->output, 1025, 3);
        else
            ash_gpu_monte_carlo_risk(5001, 0.75, 7, &risky, nullptr);
        require(exercise.mismatch({.risky = static_cast<uint64_t>(risky)}).empty(),
                exercise.name() + " is wrong");
    }
}

void saveForever(long) {
    Workbench* workbench = pyre_private_workbench(PYRE_VERSION, 1);
    callEach(1);
    const Placer placer = workbench->knowledge();
    require(workbench->adopt(placer, false), "cannot save");
    std::fputs("saving\n", stderr);
    while (true)
        workbench->adopt(workbench->knowledge(), false);
}

void onOneCore(long) {
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(sched_getcpu(), &mask);
    require(sched_setaffinity(0, sizeof mask, &mask) == 0, "cannot set the affinity");
    char* info = nullptr;
    require(pyre_info(PYRE_FORMAT_TEXT, &info) == PYRE_OK, pyre_error_message());
    std::puts(info);
    pyre_free(info);
}

} // namespace

int main(int argc, char** argv) {
    const std::map<std::string, std::function<void(long)>> scenarios{
        {"calls", callEach},
        {"join", join},
        {"share", share},
        {"small", smallCalls},
        {"fork", forkAndCall},
        {"threads", manyThreads},
        {"signals", leavesSignalsAlone},
        {"first", firstInterface},
        {"save", saveForever},
        {"core", onOneCore},
        {"leave", leaveWhileStarting},
        {"samples",
         [](long count) {
             uint64_t risky = 0;
             require(pyre_monte_carlo(count, 0.75, 1, &risky, nullptr) == PYRE_OK, pyre_error_message());
         }},
    };
    require(argc > 1 && scenarios.contains(argv[1]), "no such scenario");
    scenarios.at(argv[1])(argc > 2 ? std::strtol(argv[2], nullptr, 10) : 1);
}
