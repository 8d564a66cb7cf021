// The plugin's face: finds the cards, and turns whatever goes wrong on one into a status.
#include "backends/cuda/chaos.h"
#include "backends/cuda/kernel.h"
#include "backends/cuda/matmul.h"
#include "backends/cuda/monte_carlo.h"

#include <optional>
#include <unistd.h>
#include <utility>

namespace pyre::cuda {
namespace {

struct Operations {
    Engine& engine;
    Chaos chaos{engine};
    MonteCarlo monteCarlo{engine};
    Matmul matmul{engine};
    Kernels kernels{engine};

    void run(const MatmulPiece& piece, const RunContext& context, PieceResult&) {
        matmul.run(piece, context.callId);
    }
    void run(const ChaosPiece& piece, const RunContext&, PieceResult& result) { chaos.run(piece, result); }
    void run(const MonteCarloPiece& piece, const RunContext&, PieceResult& result) {
        monteCarlo.run(piece, result);
    }
};

// A started card. It can be built only in steps, since all but the context need the context current.
struct Session {
    explicit Session(const Card& card) : context(card.handle) {
        const Context::Current current(context);
        engine.reset(new Engine{card, context});
        try {
            operations.reset(new Operations{*engine});
        } catch (...) {
            engine->pipeline.abandon();
            throw;
        }
    }

    Context context;
    std::unique_ptr<Engine> engine;
    std::unique_ptr<Operations> operations;
};

class CudaDevice final : public Device {
public:
    explicit CudaDevice(Card card) : card(std::move(card)) {}

    ~CudaDevice() override {
        // A forked child has neither the driver's threads nor ours, and must leave both alone.
        if (forked())
            static_cast<void>(session.release()); // NOLINT(bugprone-unused-return-value)
    }

    const DeviceInfo& info() const override { return card.info; }
    std::string failure() const override { return latestFailure; }
    std::string notes() const override { return note; }

    std::string start() override {
        if (!card.info.unusable.empty())
            return card.info.unusable;
        if (forked())
            return kForked;
        try {
            const std::lock_guard lock(sessionLife);
            if (!session)
                session = std::make_unique<Session>(card);
        } catch (const DriverError& error) {
            return error.what();
        }
        note = "compute capability " + std::to_string(card.capability / 10) + "." +
               std::to_string(card.capability % 10) + "; " + session->operations->matmul.note();
        return {};
    }

    PieceResult run(const Piece& piece, const RunContext& context) override {
        PieceResult result;
        result.status = attempt(context, [&](Operations& operations) {
            std::visit([&](const auto& operation) { operations.run(operation, context, result); }, piece);
        });
        return result;
    }

    CodeTarget codeTarget() const override { return kernelTarget(); }

    KernelLoad load(const ir::Kernel& kernel, std::string_view bytes, CodeGenerator& /*generator*/) override {
        if (forked())
            return {nullptr, kForked};
        const std::lock_guard lock(sessionLife);
        if (!session)
            return {nullptr, kNotStarted};
        try {
            const auto program = makeProgram(card, kernel, bytes);
            if (!session->context.wasReset()) { // or else its first piece compiles it
                const Context::Current current(session->context);
                session->operations->kernels.entryOf(*program);
            }
            return {program, {}};
        } catch (const DriverError& error) {
            return {nullptr, error.what()};
        }
    }

    KernelResult runKernel(const KernelPiece& piece, const RunContext& context) override {
        KernelResult result;
        const PieceStatus status = attempt(
            context, [&](Operations& operations) { result = operations.kernels.run(piece, context.callId); });
        return status == PieceStatus::Done ? std::move(result) : KernelResult{status, {}, {}};
    }

private:
    static constexpr const char* kForked = "CUDA does not survive fork";
    static constexpr const char* kNotStarted = "the device was not started";

    bool forked() const { return getpid() != process; }

    void restartAfterReset() {
        if (!session->context.wasReset())
            return;
        const std::lock_guard lock(sessionLife);
        session.reset();
        session = std::make_unique<Session>(card);
    }

    template <typename Work>
    PieceStatus attempt(const RunContext& context, const Work& work) {
        if (forked() || !session) {
            if (forked() || latestFailure.empty())
                latestFailure = forked() ? kForked : kNotStarted;
            return PieceStatus::DeviceLost;
        }
        PieceStatus status = PieceStatus::OutOfMemory;
        std::optional<Context::Current> current;
        try {
            restartAfterReset();
            current.emplace(session->context);
            Engine& engine = *session->engine;
            if (std::exchange(latestCall, context.callId) != context.callId)
                engine.workspace.reviewBudget();
            engine.pipeline.begin(context);
            work(*session->operations);
            return PieceStatus::Done;
        } catch (const Cancellation&) {
            status = PieceStatus::Cancelled;
        } catch (const DriverError& error) {
            status = error.code == CUDA_ERROR_OUT_OF_MEMORY ? status : PieceStatus::DeviceLost;
            remember(error.what());
        } catch (const std::bad_alloc&) {
            remember("out of host memory");
        }
        // Giving up a card frees its memory, and ends whatever it may still have been doing.
        if (current && !session->engine->pipeline.abandon()) {
            current.reset();
            const std::lock_guard lock(sessionLife);
            session.reset();
        }
        return status;
    }

    // Never throws, because the caller must still learn how much of an in-place piece is finished.
    void remember(const char* failure) noexcept {
        try {
            latestFailure = failure;
        } catch (const std::bad_alloc&) {
            latestFailure.clear();
        }
    }

    const Card card;
    const pid_t process = getpid();
    std::unique_ptr<Session> session;
    std::mutex sessionLife; // held to replace the session, and by load() to use it
    uint64_t latestCall = 0;
    std::string latestFailure, note;
};

std::string findCards(std::vector<std::unique_ptr<Device>>& devices) {
    if (!driver().absence.empty())
        return driver().absence;
    const CUresult started = driver().cuInit(0);
    int count = 0;
    if (started != CUDA_ERROR_NO_DEVICE) {
        check(started, "cuInit");
        PYRE_CUDA_CALL(cuDeviceGetCount, &count);
    }
    for (int ordinal = 0; ordinal < count; ++ordinal)
        devices.push_back(std::make_unique<CudaDevice>(examineCard(ordinal)));
    return count == 0 ? "the NVIDIA driver sees no device" : "";
}

} // namespace
} // namespace pyre::cuda

extern "C" [[gnu::visibility("default")]] bool pyre_backend_discover(uint32_t version,
                                                                     pyre::Discovery* found) {
    if (version != pyre::kBackendVersion)
        return false;
    try {
        found->absence = pyre::cuda::findCards(found->devices);
    } catch (const pyre::cuda::DriverError& error) {
        found->absence = error.what();
    }
    return true;
}
