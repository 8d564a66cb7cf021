// The driver API: modules and launches.
#include "tests/simulated_cuda/image.h"
#include "tests/simulated_cuda/machine.h"

#include <algorithm>
#include <cstring>
#include <sched.h>

using namespace sim;

namespace {

constexpr uint64_t kSharedBytesWithoutAsking = 48 << 10;
constexpr uint64_t kThreadsPerMultiprocessor = 2048;
// Of a multiprocessor, for a mix that is rich in doubles.
constexpr double kCyclesPerInstruction = 0.5, kCyclesPerInstructionWithSlowDoubles = 8;

void checkShape(const Function& function, const ptx::Launch& launch) {
    const auto [blocksX, blocksY, blocksZ] = launch.grid;
    const auto [threadsX, threadsY, threadsZ] = launch.block;
    require(blocksX - 1 < 0x7FFFFFFF && blocksY - 1 < 0xFFFF && blocksZ - 1 < 0xFFFF,
            CUDA_ERROR_INVALID_VALUE, "the grid is empty or too large");
    require(threadsX - 1 < 1024 && threadsY - 1 < 1024 && threadsZ - 1 < 64 &&
                threadsX * threadsY * threadsZ <= function.kernel->maxThreads,
            CUDA_ERROR_INVALID_VALUE, "the block is empty, or larger than the kernel allows");
    require(launch.dynamicSharedBytes <= function.dynamicSharedLimit, CUDA_ERROR_INVALID_VALUE,
            "more dynamic shared memory than cuFuncSetAttribute has allowed");
}

// Parameters are copied at the call, as on a card.
std::vector<std::byte> packParameters(const ptx::Kernel& kernel, void* const* values) {
    require(values || kernel.parameters.empty(), CUDA_ERROR_INVALID_VALUE,
            "the kernel's parameters are missing");
    std::vector<std::byte> packed(kernel.parameterBytes, kPoison);
    for (const ptx::Parameter& parameter : kernel.parameters)
        std::memcpy(packed.data() + parameter.offset, *values++, parameter.bytes);
    return packed;
}

} // namespace

SIMULATED cuModuleLoadData(CUmodule* module, const void* image) {
    return serve(__func__, Call::Allocate, [&](Machine& machine) {
        Card& card = machine.current();
        const uint64_t capability = machine.settings.capability;
        ptx::Module loaded =
            ptx::load(ptxOf(image, capability, machine.driverVersion()), capability, card.memory);
        *module = reinterpret_cast<CUmodule>(machine.newHandle());
        card.modules.emplace(idOf(*module), std::move(loaded));
        return CUDA_SUCCESS;
    });
}

SIMULATED cuModuleUnload(CUmodule module) {
    return serve(__func__, Call::Release, [&](Machine& machine) {
        Card& card = machine.current();
        for (const uint64_t variable : lookUp(card.modules, module).variables)
            card.memory.free(variable);
        std::erase_if(card.functions, [&](const auto& entry) { return entry.second.module == idOf(module); });
        card.modules.erase(idOf(module));
        return CUDA_SUCCESS;
    });
}

SIMULATED cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    return serve(__func__, Call::Use, [&](Machine& machine) {
        Card& card = machine.current();
        for (const ptx::Kernel& kernel : lookUp(card.modules, module).kernels) {
            if (kernel.name == name) {
                require(kernel.sharedBytes <= kSharedBytesWithoutAsking, CUDA_ERROR_INVALID_PTX,
                        "more than 48 KiB of static shared memory");
                *function = reinterpret_cast<CUfunction>(machine.newHandle());
                card.functions[idOf(*function)] = {idOf(module), &kernel,
                                                   kSharedBytesWithoutAsking - kernel.sharedBytes};
                return CUDA_SUCCESS;
            }
        }
        return CUDA_ERROR_NOT_FOUND;
    });
}

SIMULATED cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
    return serve(__func__, Call::Use, [&](Machine& machine) {
        Function& function = lookUp(machine.current().functions, handle);
        require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CUDA_ERROR_INVALID_VALUE,
                "the attribute is not simulated");
        require(value >= 0 && value + function.kernel->sharedBytes <= machine.sharedBytesLimit(),
                CUDA_ERROR_INVALID_VALUE, "more shared memory than the card has");
        function.dynamicSharedLimit = value;
        return CUDA_SUCCESS;
    });
}

SIMULATED cuLaunchKernel(CUfunction handle, unsigned blocksX, unsigned blocksY, unsigned blocksZ,
                         unsigned threadsX, unsigned threadsY, unsigned threadsZ, unsigned sharedBytes,
                         CUstream stream, void** parameters, void** extra) {
    return serve(__func__, Call::Use, [&](Machine& machine) {
        const Function& function = lookUp(machine.current().functions, handle);
        require(!extra, CUDA_ERROR_INVALID_VALUE, "`extra` is not simulated");
        ptx::Launch launch{.grid = {blocksX, blocksY, blocksZ},
                           .block = {threadsX, threadsY, threadsZ},
                           .dynamicSharedBytes = sharedBytes,
                           .parameters = packParameters(*function.kernel, parameters)};
        checkShape(function, launch);
        if (cpu_set_t mask; sched_getaffinity(0, sizeof mask, &mask) == 0)
            machine.report.fewestProcessors =
                std::min<uint64_t>(machine.report.fewestProcessors, CPU_COUNT(&mask));
        // The driver sets local memory aside for every thread that the card can hold, however few are
        // launched.
        if (function.kernel->localBytes * kThreadsPerMultiprocessor * machine.settings.multiprocessors >
            machine.settings.memory - machine.current().memory.used())
            return CUDA_ERROR_OUT_OF_MEMORY;
        const size_t step = machine.current().timeline.add(idOf(stream), Timeline::Unit::Multiprocessors);
        machine.enqueue(stream, [&machine, handle, step, launch = std::move(launch)](Card& card) {
            const ptx::Kernel& kernel = *lookUp(card.functions, handle).kernel;
            const uint64_t instructions = ptx::execute(kernel, launch, card.memory, machine.settings);
            const uint64_t blocks = uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
            const double cycles = machine.settings.hasFastDoubles() ? kCyclesPerInstruction
                                                                    : kCyclesPerInstructionWithSlowDoubles;
            card.timeline.setBlocks(step, blocks,
                                    cycles * instructions / blocks / (1e3 * machine.settings.kilohertz));
            ++machine.report.launches;
            machine.report.longestLaunch = std::max(machine.report.longestLaunch, instructions);
        });
        return CUDA_SUCCESS;
    });
}
