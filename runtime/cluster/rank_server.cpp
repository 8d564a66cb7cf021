// A rank other than 0. Each piece becomes a compute call of its own, so it is placed, learned from and traced
// as any other.
#include "runtime/cluster/jobs.h"
#include "runtime/cluster/membership.h"
#include "runtime/devices/device_trace.h"
#include "runtime/devices/failure.h"
#include "runtime/execution/info.h"
#include "runtime/execution/runtime.h"

#include <cstdlib>

namespace pyre {

namespace {

SharedBytes refusal(bool forMemory, std::string_view why) {
    return Writer(Subject::Refused).put<uint64_t>(forMemory ? 1 : 0).putList(why).seal();
}

class RankServer {
public:
    explicit RankServer(Link& link) : link(link), runtime(Runtime::instance()) {}

    // Gives the exit status.
    int run() {
        while (true) {
            while (waiting.empty())
                takeMessages(kForever);
            std::string message = std::move(waiting.front());
            waiting.pop_front();
            Reader reader(message);
            if (reader.subject() == Subject::End)
                return static_cast<int>(reader.get<int64_t>());
            if (reader.subject() == Subject::Shared)
                shared = std::move(message);
            else if (reader.subject() == Subject::Caller)
                noteCaller(reader);
            else if (reader.subject() != Subject::Cancel)
                link.send(0, answer(reader));
        }
    }

private:
    void takeMessages(double seconds) {
        for (std::optional<Message> message = link.receive(seconds); message; message = link.receive(0))
            waiting.push_back(std::move(message->bytes));
    }

    void noteCaller(Reader& reader) {
        caller.partOf = reader.get<uint64_t>();
        caller.origin = reader.get<bool>() ? runtime.originOf(getOrigin(reader)) : nullptr;
    }

    // No other piece is sent before this one is answered, so a cancellation can only mean this one.
    bool calledOff() {
        takeMessages(0);
        return std::ranges::any_of(waiting, [](const std::string& message) {
            const Subject subject = Reader(message).subject();
            return subject == Subject::Cancel || subject == Subject::End;
        });
    }

    SharedBytes answer(Reader& question) try {
        Writer done(Subject::Done);
        nextCaller = caller;
        switch (question.subject()) {
        case Subject::Describe: describe(done); break;
        case Subject::Prepare: runtime.prepare(question.getText(), options); break;
        case Subject::Kernel: runKernel(question, done); break;
        default: done.put(runtime.execute({receivePiece(question, shared, done), &options})); break;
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

    void runKernel(Reader& question, Writer& done) {
        Reader common(shared);
        const auto header = common.get<KernelHeader>();
        const std::string_view blob = common.getText();
        const std::span<const uint64_t> data = common.getList<uint64_t>();
        const ir::Reduction reduction = getReduction(common);
        const auto first = question.get<uint64_t>();
        const auto count = question.get<uint64_t>();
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
        call.output_width = header.outputWidth;
        call.seed = header.seed;
        call.repeats = header.repeats;
        const KernelResult result = runtime.executeWithoutHost(
            {call, header.isRisk ? std::optional(reduction) : std::nullopt}, &options);
        putNodes(done, result.nodes);
        done.putList(result.leftovers);
    }

    Link& link;
    Runtime& runtime;
    std::deque<std::string> waiting;
    std::string shared;
    Caller caller;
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
