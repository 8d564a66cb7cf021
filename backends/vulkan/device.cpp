// Turns whatever goes wrong on a device into a status, and recovers where it can.
#include "backends/vulkan/device.h"

#include "backends/vulkan/operations.h"

#include <cstdio>
#include <unistd.h>

namespace pyre::vulkan {
namespace {

constexpr const char* kNotAfterFork = "Vulkan does not survive fork";

class VulkanDevice final : public Device {
public:
    explicit VulkanDevice(Adapter found) : adapter(std::move(found)) {}

    ~VulkanDevice() override {
        if (inForkedChild())
            std::ignore = engine.release(); // its objects are the parent's
    }

    const DeviceInfo& info() const override { return adapter.info; }
    std::string failure() const override { return complaint; }
    std::string notes() const override { return started ? arithmetic.description() : ""; }

    std::string start() override {
        if (!adapter.info.unusable.empty())
            return adapter.info.unusable;
        if (inForkedChild())
            return kNotAfterFork;
        try {
            if (!started)
                withRoom([&] { arithmetic = chooseArithmetic(*engine); });
        } catch (const std::runtime_error& error) {
            engine.reset();
            return error.what();
        }
        started = true;
        return {};
    }

    PieceResult run(const Piece& piece, const RunContext& context) override {
        PieceResult result;
        if (!started || inForkedChild()) {
            fail(result, PieceStatus::DeviceLost, started ? kNotAfterFork : "the device was not started");
            return result;
        }
        try {
            compute(piece, context, result);
            return result;
        } catch (const VulkanError& error) {
            fail(result, error.outOfMemory() ? PieceStatus::OutOfMemory : PieceStatus::DeviceLost,
                 error.what());
        } catch (const std::bad_alloc&) {
            fail(result, PieceStatus::OutOfMemory, "out of host memory");
        }
        // Half a submission may have gone out, so nothing is trusted. The next piece starts afresh.
        engine.reset();
        return result;
    }

private:
    bool inForkedChild() const { return getpid() != creator; }

    // Allocates nothing, since the caller must learn how much of an in-place piece is finished.
    void fail(PieceResult& result, PieceStatus status, const char* why) {
        result.status = status;
        std::snprintf(complaint, sizeof complaint, "%s", why);
    }

    // Other programs may hold much of the device's memory. Then the work goes through in smaller tiles.
    template <typename Work>
    void withRoom(const Work& work) {
        if (!engine)
            engine = std::make_unique<Engine>(adapter);
        while (true) {
            try {
                return work();
            } catch (const NoRoom&) {
                if (!engine->shrink())
                    throw;
            }
        }
    }

    void compute(const Piece& piece, const RunContext& context, PieceResult& result) {
        try {
            withRoom([&] {
                const Run run{*engine, arithmetic, context.callId, result};
                engine->stream.beginPiece(context.watcher);
                std::visit([&](const auto& operation) { submit(operation, run); }, piece);
                engine->stream.finish();
            });
        } catch (const Cancelled&) {
            engine->abandon();
            result.status = PieceStatus::Cancelled;
        }
    }

    const Adapter adapter;
    const pid_t creator = getpid();
    std::unique_ptr<Engine> engine;
    Arithmetic arithmetic;
    bool started = false;
    char complaint[160] = {};
};

} // namespace

Discovery discover() {
    Discovery found;
    try {
        for (Adapter& adapter : findAdapters())
            found.devices.push_back(std::make_unique<VulkanDevice>(std::move(adapter)));
        if (found.devices.empty())
            found.absence = "no Vulkan driver sees a device";
    } catch (const std::runtime_error& error) {
        found.absence = error.what();
    }
    return found;
}

} // namespace pyre::vulkan
