// `model_guest SETTINGS` calls a kernel through libpyre as an interpreter would, and checks every answer. It
// prints a line on each call, and ends with status 1 at the first thing that is wrong.
//
// The settings are NAME=NUMBER, parted by commas:
//   count    samples (1000)          rounds   of a sample's loop (4)     map      it is a map, not a risk
//   model calls    how many (1)            kernels  so many take turns (1)     threads  that make the calls
//   (1) done     leading samples         no_ir    the call has none          foreign  it has another
//   version's host_us  an ordinary call sleeps so long                                   nested   it calls
//   Pyre period   one sample in so many, a power of two, fails over to the host raise    this sample fails,
//   and raises, as each later failing one does      endless  this one never ends cancel   at this report of
//   progress                until    repeats the call until it runs compiled code busy     1 exits, and 2
//   forks, as soon as the fake generator is at work
//   host_forks  so many chunks of ordinary calls each fork, and the child finishes the call too
#include "runtime/exercise/kernel_writer.h"
#include "runtime/ir/blob.h"
#include "runtime/math/tree_sum.h"
#include "tests/runtime/guest/fake_settings.h"

#include "pyre.h"

#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace pyre;

namespace {

const char* settings = "";

uint64_t setting(const char* name, long otherwise = 0) {
    return settingIn(settings, name, otherwise);
}

void require(bool holds, const char* what) {
    if (holds)
        return;
    std::fprintf(stderr, "guest: %s\n", what);
    std::exit(1);
}

bool compiling() {
    const char* folder = std::getenv("LD_LIBRARY_PATH");
    void* plugin =
        dlopen((std::string(folder ? folder : "") + "/pyre/libpyre-llvm.so").c_str(), RTLD_NOW | RTLD_NOLOAD);
    return plugin && reinterpret_cast<int (*)()>(dlsym(plugin, "fake_compiling"))() > 0;
}

class Model {
public:
    explicit Model(uint64_t variant) : salt(0.25 + static_cast<double>(variant)) {
        using ir::Op;
        KernelWriter k(map ? ir::Mode::Map : ir::Mode::Risk);
        const auto word = [&](int64_t index) { return k.data(ir::Type::Whole, k.whole(index)); };
        const ir::Ref sample = k.sample();
        k.emit(Op::Require, k.emit(Op::NotEqual, k.emit(Op::And, sample, word(1)), word(1)));
        k.emit(Op::Require, k.emit(Op::NotEqual, sample, word(2)));
        const ir::Ref x = k.variable(k.toReal(k.masked(sample, 1023)));
        k.repeat(
            k.emit(Op::Select, k.emit(Op::Equal, sample, word(3)), k.whole(INT64_MAX), word(0)),
            [&](ir::Ref, ir::Ref) { k.set(x, k.plus(k.times(k.get(x), k.real(0.9999)), k.real(salt))); });
        k.output(k.get(x));
        blob = ir::toBlob(k.kernel);
        blob[4] = static_cast<char>(blob[4] + setting("foreign"));
    }

    // Returns whether compiled code ran.
    bool call() {
        std::vector<double> output(map ? count : done), own(map ? count : 0, -1);
        for (uint64_t sample = 0; sample < done; ++sample)
            output[sample] = outcome(sample);
        hostResults = &own;
        hostSamples = reports = 0;
        nextInOrder = done;
        const uint64_t data[] = {rounds, periodMask, raise, endless};
        pyre_tally tally{};
        tally.size = sizeof tally;
        pyre_kernel_call request{};
        request.size = sizeof request;
        request.ir = setting("no_ir") ? nullptr : blob.data();
        request.ir_bytes = blob.size();
        request.reason = "as the guest says";
        request.count = count;
        request.done = done;
        request.data = data;
        request.data_words = std::size(data);
        request.output = output.data();
        request.output_width = map ? 1 : 0;
        request.repeats = 1;
        request.tally = map ? nullptr : &tally;
        request.threshold = 500;
        request.run_on_host = [](void* model, uint64_t first, uint64_t samples, double* outcomes) {
            return static_cast<Model*>(model)->onHost(first, samples, outcomes);
        };
        request.user = this;
        const pyre_options options{
            sizeof options,
            [](void* model, double share) { return static_cast<Model*>(model)->progress(share); }, this};
        const pyre_status status = pyre_run_kernel(&request, &options);
        if (status != PYRE_OK) {
            std::printf("status %d: %s\n", status, pyre_error_message());
            return true;
        }
        map ? checkRows(output, own) : checkTally(tally);
        pyre_call last{};
        last.size = sizeof last;
        require(pyre_last(&last), "pyre_last knows of no call");
        if (last.kernel || !setting("until"))
            std::printf("%s on %s, kernel %d, %lu on the host: %s | %s\n", last.op, last.target, last.kernel,
                        hostSamples, last.reason, last.kernel_reason);
        return last.kernel != 0;
    }

private:
    double outcome(uint64_t sample) {
        known.resize(1024, -1);
        double& x = known[sample & 1023];
        if (x < 0) {
            x = static_cast<double>(sample & 1023);
            for (uint64_t round = 0; round < rounds; ++round)
                x = x * 0.9999 + salt;
        }
        return x;
    }

    uint64_t onHost(uint64_t first, uint64_t samples, double* outcomes) {
        require(first >= nextInOrder && first + samples <= count, "the host got samples out of order");
        require(std::this_thread::get_id() == caller, "the host ran on another thread");
        nextInOrder = first + samples;
        hostSamples += samples;
        if (uint64_t risky = 0; nested)
            require(pyre_monte_carlo(100, 0.5, 0, &risky, nullptr) == PYRE_OK, pyre_error_message());
        if (forksLeft > 0)
            forkAndWait();
        if (hostMicroseconds > 0)
            usleep(hostMicroseconds * samples);
        for (uint64_t index = 0; index < samples; ++index) {
            const uint64_t sample = first + index;
            require(sample != endless, "the host was given the endless sample");
            if (sample == raise || (sample > raise && (sample & periodMask) == periodMask))
                return index;
            (map ? (*hostResults)[sample] : outcomes[index]) = outcome(sample);
        }
        return samples;
    }

    void forkAndWait() {
        --forksLeft;
        const pid_t child = fork();
        if (child == 0) {
            forksLeft = 0;
            alarm(20);
            return;
        }
        int status = 1;
        require(waitpid(child, &status, 0) == child && status == 0, "the child failed");
    }

    int progress(double share) {
        require(share >= 0 && share <= 1, "progress is out of range");
        if (setting("busy") == 0 || !compiling())
            return ++reports == setting("cancel");
        return 1;
    }

    void checkRows(const std::vector<double>& output, const std::vector<double>& own) {
        for (uint64_t sample = 0; sample < count; ++sample)
            require((own[sample] >= 0 ? own : output)[sample] == outcome(sample), "a row is wrong");
    }

    void checkTally(const pyre_tally& found) {
        TreeSum<Tally> tree;
        for (uint64_t sample = 0; sample < count; ++sample)
            tree.add(Tally::of(outcome(sample), 500));
        const Tally root = tree.total();
        require(found.risky == root.risky && found.sum == root.sum && found.spread == root.spread &&
                    found.tail_sum == root.tailSum && found.min == root.least && found.max == root.most,
                "the tally is wrong");
    }

    const bool map = setting("map"), nested = setting("nested");
    const uint64_t count = setting("count", 1000), done = setting("done"), rounds = setting("rounds", 4),
                   periodMask = setting("period") - 1, raise = setting("raise", -1),
                   endless = setting("endless", -1), hostMicroseconds = setting("host_us");
    const std::thread::id caller = std::this_thread::get_id();
    double salt;
    std::string blob;
    std::vector<double> known;
    std::vector<double>* hostResults = nullptr;
    uint64_t hostSamples = 0, reports = 0, nextInOrder = 0, forksLeft = setting("host_forks");
};

void makeCalls() {
    for (uint64_t call = 0; call < setting("calls", 1); ++call) {
        Model model(call % setting("kernels", 1));
        while (!model.call() && setting("until")) {
        }
    }
}

void forkAndCall() {
    std::fflush(stdout);
    const pid_t child = fork();
    settings = "count=1000,host_us=20,until=1";
    makeCalls();
    if (child == 0)
        std::exit(0);
    int status = 1;
    require(waitpid(child, &status, 0) == child && status == 0, "the child failed");
}

} // namespace

int main(int argc, char** argv) {
    settings = argc > 1 ? argv[1] : "";
    std::vector<std::thread> others(setting("threads", 1) - 1);
    for (std::thread& thread : others)
        thread = std::thread(makeCalls);
    makeCalls();
    for (std::thread& thread : others)
        thread.join();
    if (setting("busy") == 2)
        forkAndCall();
}
