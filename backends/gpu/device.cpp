#include "backends/gpu/device.h"

#include "backends/gpu/operations.h"

#include <cstdio>
#include <tuple>

namespace pyre::gpu {

// A forked child has neither the driver's threads nor ours, and must leave both alone.
Device::~Device() {
    if (inForkedChild()) {
        std::ignore = session.release();
        std::ignore = engine.release();
    }
}

const char* Device::obstacle() const {
    return inForkedChild() ? forkRefusal.c_str() : started ? nullptr : "the device was not started";
}

void Device::stopEngine() {
    const std::lock_guard lock(engineMutex);
    session.reset();
    engine.reset();
}

void Device::startEngine() {
    if (session && !engine->wasReset())
        return;
    stopEngine();
    const std::lock_guard lock(engineMutex);
    engine = makeEngine();
    session = std::make_unique<Session>(*engine);
}

std::string Device::start() {
    if (!info().unusable.empty())
        return info().unusable;
    if (inForkedChild())
        return forkRefusal;
    try {
        startEngine();
    } catch (const std::runtime_error& error) {
        return error.what();
    }
    started = true;
    return {};
}

// Allocates nothing, since the caller must still learn how much of an in-place piece is finished.
PieceStatus Device::fail(PieceStatus status, const char* why) {
    std::snprintf(latestFailure, sizeof latestFailure, "%s", why);
    return status;
}

template <typename Work>
PieceStatus Device::attempt(const RunContext& context, const Work& work) {
    if (const char* why = obstacle())
        return fail(PieceStatus::DeviceLost, why);
    PieceStatus status = PieceStatus::Done;
    try {
        startEngine();
        const std::shared_ptr<void> entered = engine->enter();
        session->run(context, std::cref(work));
    } catch (const Cancelled&) {
        status = PieceStatus::Cancelled;
    } catch (const DriverError& error) {
        status = fail(error.outOfMemory ? PieceStatus::OutOfMemory : PieceStatus::DeviceLost, error.what());
    } catch (const std::bad_alloc&) {
        status = fail(PieceStatus::OutOfMemory, "out of host memory");
    }
    // That frees the device's memory, and ends whatever it may still be doing. The next piece starts afresh.
    if (status == PieceStatus::DeviceLost || !session || !session->usable())
        stopEngine();
    return status;
}

PieceResult Device::run(const Piece& piece, const RunContext& context) {
    PieceResult result;
    result.status = attempt(context, [&] {
        if (const auto* matmul = std::get_if<MatmulPiece>(&piece))
            runMatmul(*session, *matmul);
        else if (const auto* chaos = std::get_if<ChaosPiece>(&piece))
            runChaos(*session, *chaos, result);
        else if (const auto* monteCarlo = std::get_if<MonteCarloPiece>(&piece))
            runMonteCarlo(*session, *monteCarlo, result);
        else
            throw DriverError("a GPU does not run this operation", false);
    });
    return result;
}

KernelLoad Device::load(const ir::Kernel& kernel, std::string_view bytes, CodeGenerator& /*generator*/) {
    if (const char* why = obstacle())
        return {nullptr, why};
    try {
        const std::shared_ptr<Program> program = makeProgram(kernel, bytes);
        const std::lock_guard lock(engineMutex);
        if (session && !engine->wasReset()) { // or else its first piece compiles it
            const std::shared_ptr<void> entered = engine->enter();
            engine->compile(*program);
        }
        return {program, {}};
    } catch (const std::runtime_error& error) {
        return {nullptr, error.what()};
    }
}

KernelResult Device::runKernel(const KernelPiece& piece, const RunContext& context) {
    KernelResult result;
    const PieceStatus status = attempt(context, [&] { result = gpu::runKernel(*session, piece); });
    return status == PieceStatus::Done ? std::move(result) : KernelResult{status, {}, {}};
}

} // namespace pyre::gpu
