#include "tests/simulated_cuda/machine.h"

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <sstream>
#include <unistd.h>

namespace sim {
namespace {

// Neither is ever destroyed: a thread may call in while the process exits.
std::mutex lock;
Machine* machine = nullptr;

std::atomic<pid_t> process{0};

Machine* makeMachine(const char* settings) {
    try {
        return new Machine(parseSettings(settings ? settings : ""));
    } catch (const std::invalid_argument& error) {
        std::fprintf(stderr, "simulated cuda: %s\n", error.what());
        std::_Exit(2);
    }
}

Machine& theMachine() {
    if (!machine)
        machine = makeMachine(std::getenv("PYRE_SIMULATED_CUDA"));
    return *machine;
}

Report reportOf(const Machine& state) {
    Report report = state.report;
    for (const auto& card : state.cards) {
        report.alive += card->retains + card->objects();
        report.modules += card->modules.size();
    }
    if (!state.cards.empty())
        report.timing = state.cards[0]->timeline.replay(state.settings.multiprocessors);
    return report;
}

// "cuMemAlloc_v2" is called cuMemAlloc.
std::string plainName(const std::string& symbol) {
    return symbol.substr(0, symbol.find('_'));
}

bool isChosenToFail(Machine& state, const std::string& name) {
    const Settings& settings = state.settings;
    if (settings.fail == 0 || (!settings.failIn.empty() && settings.failIn != name))
        return false;
    const uint64_t number = ++state.countedCalls;
    if (number != settings.fail && !(settings.lasting && number > settings.fail))
        return false;
    if (state.report.injected++ == 0)
        std::snprintf(state.report.firstInjected, sizeof state.report.firstInjected, "%s", name.c_str());
    state.lost = settings.lasting && settings.failIn.empty();
    return true;
}

// Whatever allocates, frees or waits. NVIDIA gives no full list.
bool spoilsCapture(Machine& state, const std::string& name) {
    constexpr std::string_view kUnsafe[] = {"cuMemAlloc",          "cuMemFree",        "cuMemHostAlloc",
                                            "cuMemFreeHost",       "cuModuleLoadData", "cuModuleUnload",
                                            "cuStreamSynchronize", "cuEventQuery"};
    return state.settings.capturing && state.captureModes[gettid()] == CU_STREAM_CAPTURE_MODE_GLOBAL &&
           std::ranges::count(kUnsafe, name) != 0;
}

[[gnu::destructor]] void writeReport() {
    if (process != getpid())
        return;
    const std::lock_guard held(lock);
    const Machine& state = theMachine();
    FILE* file = state.settings.report.empty() ? nullptr : std::fopen(state.settings.report.c_str(), "w");
    if (!file)
        return;
    const Report report = reportOf(state);
    std::fprintf(file,
                 "calls %" PRIu64 "\ninjected %" PRIu64 "\nviolations %" PRIu64 "\nalive %" PRIu64
                 "\nabandoned %" PRIu64 "\nlaunches %" PRIu64 "\nfewest_processors %" PRIu64 "\n",
                 report.calls, report.injected, report.violations, report.alive, report.abandoned,
                 report.launches, report.fewestProcessors);
    std::fclose(file);
}

} // namespace

Card::Card(const Settings& settings, uint64_t number)
    : number(number), memory((0x100 + number) << 44, settings.memory), streams(settings.newestFirst),
      timeline(settings.timed) {}

uint64_t Card::objects() const {
    return memory.count() + streams.count() + events.size() + modules.size() + pinned.size();
}

void Card::destroyContext() {
    streams.clear();
    events.clear();
    functions.clear();
    modules.clear();
    pinned.clear();
    memory.clear();
    contextId = 0;
}

// Of CUDA_VISIBLE_DEVICES it knows numbers only. The list ends at the first entry that names no card.
Machine::Machine(Settings chosen) : settings(std::move(chosen)) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    std::istringstream list(visible ? visible : "");
    for (uint64_t number = 0; (!visible || list >> number) && number < settings.devices; ++number) {
        cards.push_back(std::make_unique<Card>(settings, settings.firstCard + number));
        list.ignore();
    }
}

Card& Machine::card(CUdevice ordinal) {
    require(static_cast<size_t>(ordinal) < cards.size(), CUDA_ERROR_INVALID_DEVICE, "no such device");
    return *cards[ordinal];
}

Card& Machine::current() {
    require(!contextStack().empty(), CUDA_ERROR_INVALID_CONTEXT, "no context is current on this thread");
    Card& found = card(contextStack().back());
    require(found.contextId != 0, CUDA_ERROR_CONTEXT_IS_DESTROYED,
            "the current context was released or reset");
    return found;
}

// From the table of compute capabilities in the CUDA C++ Programming Guide.
uint64_t Machine::sharedBytesLimit() const {
    switch (settings.capability) {
    case 75: return 64 << 10;
    case 80: return 163 << 10;
    case 90:
    case 100: return 227 << 10;
    default: return 99 << 10;
    }
}

void Machine::enqueue(CUstream stream, std::function<void(Card&)> work) {
    Card& owner = current();
    owner.streams.enqueue(idOf(stream), [this, &owner, work = std::move(work)] {
        if (lost || owner.stuck != CUDA_SUCCESS)
            return;
        try {
            work(owner);
        } catch (const Fault& fault) {
            recordViolation(fault.what());
            owner.stuck = fault.code;
        }
    });
    report.busyStreams = std::max(report.busyStreams, owner.streams.busy());
}

void Machine::recordViolation(const std::string& message) {
    ++report.violations;
    std::snprintf(report.latestViolation, sizeof report.latestViolation, "%s", message.c_str());
    std::fprintf(stderr, "simulated cuda: %s\n", message.c_str());
}

std::vector<CUdevice>& contextStack() {
    // Static destructors call the driver after the main thread's own variables are gone, so the stacks live
    // here, under the lock.
    static auto& stacks = *new std::map<pid_t, std::vector<CUdevice>>;
    return stacks[gettid()];
}

CUresult serve(const char* symbol, Call kind, const std::function<CUresult(Machine&)>& body) {
    const std::string name = plainName(symbol);
    // Before the lock, which a thread that the child lacks may hold.
    if (pid_t first = 0; !process.compare_exchange_strong(first, getpid()) && first != getpid()) {
        std::fprintf(stderr, "simulated cuda: %s: called in a forked child\n", name.c_str());
        return CUDA_ERROR_NOT_INITIALIZED;
    }
    const std::lock_guard held(lock);
    Machine& state = theMachine();
    ++state.report.calls;
    const bool fails = isChosenToFail(state, name);
    try {
        require(state.initialised || kind == Call::Anytime, CUDA_ERROR_NOT_INITIALIZED,
                "cuInit was not called");
        require(!spoilsCapture(state, name), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                "it spoils the graph that another thread captures");
        if (fails) {
            if (kind == Call::Release)
                body(state);
            return kind == Call::Allocate && !state.lost ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN;
        }
        if (kind != Call::Allocate && kind != Call::Use)
            return body(state);
        const Card& card = state.current();
        const CUresult result = card.stuck == CUDA_SUCCESS ? body(state) : card.stuck;
        return card.stuck == CUDA_SUCCESS ? result : card.stuck;
    } catch (const Fault& fault) {
        state.recordViolation(name + ": " + fault.what());
        return fault.code;
    }
}

} // namespace sim

void simulated_cuda_reset(const char* settings) {
    const std::lock_guard held(sim::lock);
    delete sim::machine;
    sim::machine = sim::makeMachine(settings);
    sim::contextStack().clear();
}

void simulated_cuda_report(sim::Report* report) {
    const std::lock_guard held(sim::lock);
    *report = sim::reportOf(sim::theMachine());
}
