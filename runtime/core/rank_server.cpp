// A rank other than 0. Each piece becomes a compute call of its own, so it is placed, learned from and traced
// as any other.
#include "runtime/core/call_trace.h"
#include "runtime/core/failure.h"
#include "runtime/core/info.h"
#include "runtime/core/membership.h"
#include "runtime/core/runtime.h"

#include <cstdlib>

namespace pyre {

namespace {

Parcel refusal(bool forMemory, std::string_view why) {
    return Writer(Subject::Refused).put<uint64_t>(forMemory ? 1 : 0).putList(why).seal();
}

class RankServer {
public:
    explicit RankServer(Link& link) : link(link), runtime(Runtime::instance()) {}

    // Gives the exit status.
    int run() {
        while (true) {
            while (waiting.empty())
                takeLetters(kForever);
            std::string letter = std::move(waiting.front());
            waiting.pop_front();
            Reader reader(letter);
            if (reader.subject() == Subject::End)
                return static_cast<int>(reader.get<int64_t>());
            if (reader.subject() == Subject::Shared)
                shared = std::move(letter);
            else if (reader.subject() != Subject::Cancel)
                link.send(0, answer(reader));
        }
    }

private:
    void takeLetters(double seconds) {
        for (std::optional<Letter> letter = link.receive(seconds); letter; letter = link.receive(0))
            waiting.push_back(std::move(letter->bytes));
    }

    // No other piece is sent before this one is answered, so a cancellation can only mean this one.
    bool calledOff() {
        takeLetters(0);
        return std::ranges::any_of(waiting, [](const std::string& letter) {
            const Subject subject = Reader(letter).subject();
            return subject == Subject::Cancel || subject == Subject::End;
        });
    }

    Parcel answer(Reader& question) try {
        Writer done(Subject::Done);
        switch (question.subject()) {
        case Subject::Describe: describe(done); break;
        case Subject::Prepare: runtime.prepare(question.getText()); break;
        case Subject::Chaos: iterate(question, done); break;
        case Subject::MonteCarlo: sample(question, done); break;
        case Subject::Kernel: runKernel(question, done); break;
        default: multiply(question, done); break;
        }
        return done.seal();
    } catch (const Failure& failure) {
        if (failure.status == PYRE_CANCELLED)
            return Writer(Subject::Cancelled).seal();
        return refusal(failure.status == PYRE_OUT_OF_MEMORY, failure.what());
    } catch (const std::bad_alloc&) {
        return refusal(true, "out of memory");
    }

    static void describe(Writer& done) {
        const std::vector<DeviceReport> devices = gatherInfo().devices;
        done.put<uint64_t>(devices.size());
        for (const DeviceReport& device : devices)
            writeDevice(done, device);
    }

    void multiply(Reader& question, Writer& done) {
        const auto m = question.get<uint64_t>();
        const auto k = question.get<uint64_t>();
        const auto n = question.get<uint64_t>();
        Reader common(shared);
        const bool byRows = question.subject() == Subject::MatmulRows;
        const MatmulPiece product{m,
                                  k,
                                  n,
                                  {.base = (byRows ? question : common).getAll<double>(m * k), .stride = k},
                                  {.base = (byRows ? common : question).getAll<double>(k * n), .stride = n},
                                  {.base = done.room<double>(m * n), .stride = n}};
        runtime.execute({product, Work::matmul(m, k, n), &options});
    }

    void iterate(Reader& question, Writer& done) {
        const auto count = question.get<uint64_t>();
        const auto iterations = question.get<uint64_t>();
        const ChaosPiece chaos{question.getAll<double>(count), done.room<double>(count), count, iterations};
        runtime.execute({chaos, Work::chaos(count, iterations), &options});
    }

    void sample(Reader& question, Writer& done) {
        const auto samples = question.get<MonteCarloPiece>();
        done.put(runtime.execute({samples, Work::monteCarlo(samples.count), &options}));
    }

    void runKernel(Reader& question, Writer& done) {
        Reader common(shared);
        const auto header = common.get<KernelHeader>();
        const std::string_view blob = common.getText();
        const std::span<const uint64_t> data = common.getList<uint64_t>();
        const auto first = question.get<uint64_t>();
        const auto count = question.get<uint64_t>();
        pyre_tally unused{};
        pyre_kernel_call call{};
        call.ir = blob.data();
        call.ir_bytes = blob.size();
        call.count = first + count;
        call.done = first;
        call.data = data.data();
        call.data_words = data.size();
        call.input =
            ir::rowsFromZero(question.getAll<double>(count * header.inputWidth), first, header.inputWidth);
        call.input_width = header.inputWidth;
        call.output =
            ir::rowsFromZero(done.room<double>(count * header.outputWidth), first, header.outputWidth);
        call.output_width = header.isRisk ? 1 : header.outputWidth;
        call.seed = header.seed;
        call.repeats = header.repeats;
        call.tally = header.isRisk ? &unused : nullptr;
        call.threshold = header.threshold;
        const KernelResult result = runtime.executeWithoutHost(call, &options);
        done.putList(result.nodes).putList(result.leftovers);
    }

    Link& link;
    Runtime& runtime;
    std::deque<std::string> waiting;
    std::string shared;
    const pyre_options options{
        sizeof options,
        [](void* self, double) { return static_cast<RankServer*>(self)->calledOff() ? 1 : 0; }, this};
};

} // namespace

void serveRankZero(Link& link) {
    int status = 0;
    try {
        // Even a rank that gets no work leaves a trace.
        if (const std::string& path = Runtime::instance().settings.tracePath; !path.empty())
            requireTrace(path);
        status = RankServer(link).run();
    } catch (const std::exception& error) {
        link.fail(link.nameOf(link.rank) + " failed: " + error.what());
    }
    std::exit(status);
}

} // namespace pyre
