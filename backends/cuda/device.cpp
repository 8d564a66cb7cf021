// The plugin's face: finds the cards, and turns whatever goes wrong on one into a status.
#include "backends/cuda/chaos.h"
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
        if (forked() || !session) {
            if (forked() || latestFailure.empty())
                latestFailure = forked() ? kForked : "the device was not started";
            result.status = PieceStatus::DeviceLost;
            return result;
        }
        // Giving up a card frees its memory, and ends whatever it may still have been doing.
        if (!attempt(piece, context, result))
            session.reset();
        return result;
    }

private:
    static constexpr const char* kForked = "CUDA does not survive fork";

    bool forked() const { return getpid() != process; }

    // False if the card is in a state that nothing more can be built on.
    bool attempt(const Piece& piece, const RunContext& context, PieceResult& result) {
        std::optional<Context::Current> current;
        try {
            current.emplace(session->context);
            compute(piece, context, result);
            return true;
        } catch (const Cancellation&) {
            result.status = PieceStatus::Cancelled;
        } catch (const DriverError& error) {
            const bool memory = error.code == CUDA_ERROR_OUT_OF_MEMORY;
            result.status = memory ? PieceStatus::OutOfMemory : PieceStatus::DeviceLost;
            remember(error.what());
        } catch (const std::bad_alloc&) {
            result.status = PieceStatus::OutOfMemory;
            remember("out of host memory");
        }
        return !current || session->engine->pipeline.abandon();
    }

    void compute(const Piece& piece, const RunContext& context, PieceResult& result) {
        Engine& engine = *session->engine;
        if (std::exchange(latestCall, context.callId) != context.callId)
            engine.workspace.reviewBudget();
        engine.pipeline.begin(context);
        std::visit([&](const auto& operation) { session->operations->run(operation, context, result); },
                   piece);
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
