#include "backends/vulkan/device.h"

#include "backends/gpu/device.h"
#include "backends/vulkan/engine.h"

namespace pyre::vulkan {
namespace {

// Vulkan does not tell how fast a device is. These rates of fuel are only where the tuning begins.
constexpr gpu::Strength kSoftware{16, 5e8};
constexpr double kFuelRateOfAMultiprocessor = 5e8;
constexpr double kSlowdownOfEmulation = 4;

class VulkanDevice final : public gpu::Device {
public:
    explicit VulkanDevice(Adapter found) : Device("Vulkan"), adapter(std::move(found)) {}

    const DeviceInfo& info() const override { return adapter.info; }
    std::string notes() const override { return arithmetic ? arithmetic->description() : ""; }

    CodeTarget codeTarget() const override {
        return arithmetic && arithmetic->kernels ? codeTargetFor(*arithmetic->kernels) : CodeTarget{};
    }

private:
    std::unique_ptr<gpu::Engine> makeEngine() override {
        auto made = std::make_unique<Engine>(adapter);
        if (!arithmetic)
            arithmetic = chooseArithmetic(*made);
        made->arithmetic = *arithmetic;
        return made;
    }

    std::shared_ptr<gpu::Program> makeProgram(const ir::Kernel& kernel,
                                              std::string_view bytes) const override {
        if (!arithmetic || !arithmetic->kernels)
            throw std::runtime_error("it runs no generated code");
        spirvWordsOf(bytes); // the pipeline may be built later, when nothing can be refused
        gpu::Strength strength = adapter.info.software
                                     ? kSoftware
                                     : gpu::Strength{uint64_t{adapter.multiprocessors} * gpu::kGroupThreads,
                                                     adapter.multiprocessors * kFuelRateOfAMultiprocessor};
        if (*arithmetic->kernels != Ways{})
            strength.fuelPerSecond /= kSlowdownOfEmulation;
        return std::make_shared<gpu::Program>(kernel, bytes, strength);
    }

    const Adapter adapter;
    std::optional<Arithmetic> arithmetic; // from the first start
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
