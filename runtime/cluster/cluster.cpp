#include "runtime/cluster/cluster.h"

#include "runtime/ir/blob.h"
#include "runtime/support/text.h"

#include <algorithm>

namespace pyre {

namespace {

// Between two looks at the watcher.
constexpr double kLongestWait = 0.01;

uint32_t rankOf(size_t worker) {
    return static_cast<uint32_t>(worker + 1);
}

} // namespace

Cluster::Cluster(Link& link, DeviceInfo info)
    : link(link), about(std::move(info)), workers(link.hosts.size() - 1), speeds(workers.size()) {}

std::string Cluster::failure() const {
    const std::lock_guard held(mutex);
    return refusal;
}

void Cluster::workFor(const Origin* origin, uint64_t tracedCall) {
    Writer writer(Subject::Caller);
    writer.put(tracedCall).put(origin != nullptr);
    if (origin)
        putOrigin(writer, *origin);
    const std::lock_guard held(mutex);
    caller = writer.seal();
}

void Cluster::ask(size_t worker, const SharedBytes& question) {
    link.send(rankOf(worker), question);
    bytesSent += question->size();
    ++workers[worker].owed;
    workers[worker].asked = true;
}

void Cluster::askAll(const SharedBytes& question) {
    for (size_t worker = 0; worker < workers.size(); ++worker)
        ask(worker, question);
}

// Nothing for an answer that leaves its rank with more to do.
std::optional<Cluster::Answer> Cluster::await(double seconds) {
    std::optional<Message> message = link.receive(seconds);
    if (!message)
        return std::nullopt;
    bytesReceived += message->bytes.size();
    const size_t index = message->sender - 1;
    if (--workers[index].owed > 0)
        return std::nullopt;
    return Answer{index, std::exchange(workers[index].asked, false), std::move(message->bytes)};
}

void Cluster::cancel(size_t worker) {
    if (std::exchange(workers[worker].asked, false))
        link.send(rankOf(worker), Writer(Subject::Cancel).seal());
}

void Cluster::noteRefusal(size_t worker, Reader& answer) {
    refusedForMemory = answer.get<uint64_t>() != 0;
    refusal = text("{}: {}", link.nameOf(rankOf(worker)), answer.getText());
}

PieceStatus Cluster::deal(Job& job, Watcher* watcher) {
    const DealTerms terms = job.terms();
    const Job::SharedKey key = job.sharedKey();
    Dealer dealer(speeds, terms);
    for (size_t worker = 0; worker < workers.size(); ++worker) {
        if (workers[worker].refused)
            dealer.dismiss(worker);
        else if (workers[worker].owed == 0)
            dealer.arrive(worker);
    }
    SharedBytes shared;
    uint64_t itemsDone = 0;
    while (!dealer.done()) {
        if (dealer.stranded())
            return refusedForMemory ? PieceStatus::OutOfMemory : PieceStatus::DeviceLost;
        if (link.closed())
            return PieceStatus::DeviceLost;
        if (watcher && !watcher->keepGoing(static_cast<double>(itemsDone) / static_cast<double>(terms.count)))
            return PieceStatus::Cancelled;
        while (const std::optional<Deal> next = dealer.next(clockSeconds())) {
            if (caller && !std::exchange(workers[next->worker].knowsCaller, true))
                link.send(rankOf(next->worker), caller);
            if (Worker& worker = workers[next->worker]; worker.holds != key) {
                shared = shared ? shared : job.shared();
                link.send(rankOf(next->worker), shared);
                bytesSent += shared->size();
                worker.holds = key;
            }
            ask(next->worker, job.request(*next));
        }

        std::optional<Answer> answer = await(std::min(kLongestWait, dealer.nextLook() - clockSeconds()));
        if (!answer)
            continue;
        if (Reader reader(answer->bytes); !answer->awaited) {
            dealer.arrive(answer->worker);
        } else if (reader.subject() != Subject::Done) {
            noteRefusal(answer->worker, reader);
            workers[answer->worker].refused = true;
            dealer.dismiss(answer->worker);
        } else if (const std::optional<Deal> done = dealer.finished(answer->worker, clockSeconds())) {
            itemsDone += done->count;
            if (!job.accept(*done, std::move(answer->bytes)))
                dealer.stopAfter(done->first);
        }
        for (const size_t worker : dealer.takeSurplus())
            cancel(worker);
    }
    return PieceStatus::Done;
}

PieceStatus Cluster::carryOut(Job& job, const RunContext& context) {
    const std::lock_guard held(mutex);
    const bool sameCall = context.callId != 0 && context.callId == callId;
    callId = context.callId;
    for (size_t worker = 0; !sameCall && worker < workers.size(); ++worker) {
        workers[worker] = {.owed = workers[worker].owed};
        speeds[worker] = {};
    }
    bytesSent = bytesReceived = 0;
    PieceStatus status = PieceStatus::OutOfMemory;
    try {
        status = deal(job, context.watcher);
    } catch (const std::bad_alloc&) {
        refusal.clear();
    } catch (const std::runtime_error& error) {
        link.fail(error.what());
    }
    for (size_t worker = 0; worker < workers.size(); ++worker)
        cancel(worker);
    // As sums, since a line for each message would swamp the trace of a large job.
    if (context.watcher) {
        context.watcher->noteTransfer(Direction::In, bytesSent, clockSeconds());
        context.watcher->noteTransfer(Direction::Out, bytesReceived, clockSeconds());
    }
    return status;
}

PieceResult Cluster::run(const Piece& piece, const RunContext& context) {
    OperationJob job(piece, workers.size());
    job.result.status = carryOut(job, context);
    return job.result;
}

KernelResult Cluster::runKernel(const KernelPiece& piece, const RunContext& context) {
    KernelJob job(piece);
    const PieceStatus status = carryOut(job, context);
    return status == PieceStatus::Done ? job.result() : KernelResult{status, {}, {}};
}

KernelLoad Cluster::prepare(const ir::Kernel& kernel) {
    const auto code = std::make_shared<RemoteKernel>();
    code->blob = ir::toBlob(kernel);
    code->isRisk = kernel.mode == ir::Mode::Risk;
    const std::lock_guard held(mutex);
    askAll(Writer(Subject::Prepare).putList(code->blob).seal());
    for (size_t refusals = 0; refusals < workers.size() && !link.closed() && !ending;) {
        const std::optional<Answer> answer = await(kLongestWait);
        if (!answer)
            continue;
        Reader reader(answer->bytes);
        if (reader.subject() == Subject::Done) {
            for (Worker& worker : workers)
                worker.asked = false;
            return {code, ""};
        }
        noteRefusal(answer->worker, reader);
        ++refusals;
    }
    return {nullptr, link.closed() || ending ? "the job is ending" : refusal};
}

std::vector<std::string> Cluster::describe() {
    const std::lock_guard held(mutex);
    askAll(Writer(Subject::Describe).seal());
    std::vector<std::string> answers(workers.size());
    for (size_t count = 0; count < answers.size() && !link.closed();) {
        if (std::optional<Answer> answer = await(kLongestWait)) {
            answers[answer->worker] = std::move(answer->bytes);
            ++count;
        }
    }
    return answers;
}

} // namespace pyre
