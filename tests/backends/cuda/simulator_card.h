// Drives the simulated driver directly, to test the simulator itself.
#pragma once

#include "tests/simulated_cuda/control.h"

#include <cuda.h>

#include <string>

namespace test {

// A current context with a stream, and kWords words each of device and pinned memory.
struct SimulatedCard {
    static constexpr size_t kWords = 64;
    static constexpr size_t kBytes = kWords * sizeof(uint64_t);

    explicit SimulatedCard(const char* settings = "") {
        simulated_cuda_reset(settings);
        cuInit(0);
        cuDevicePrimaryCtxRetain(&context, 0);
        cuCtxPushCurrent(context);
        cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
        cuMemAlloc(&device, kBytes);
        cuMemHostAlloc(reinterpret_cast<void**>(&host), kBytes, 0);
    }

    // `body` finds the device words at %data, its thread's number in %thread, and its own word at %mine.
    CUresult load(const std::string& body, const std::string& declarations = "",
                  const char* target = "sm_90") {
        const std::string text =
            ".version 7.8\n.target " + std::string(target) + "\n.address_size 64\n" + declarations +
            ".visible .entry test(.param .u64 data) .maxntid 64, 1, 1 {"
            ".reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<4>, %thread; .reg .f32 %f<4>;"
            ".reg .b64 %d<4>, %data, %mine; .reg .f64 %x<8>;"
            "ld.param.u64 %data, [data]; mov.u32 %thread, %tid.x;"
            "mad.wide.u32 %mine, %thread, 8, %data;\n" +
            body + "\nret; }";
        CUmodule module = nullptr;
        const CUresult loaded = cuModuleLoadData(&module, text.c_str());
        return loaded == CUDA_SUCCESS ? cuModuleGetFunction(&kernel, module, "test") : loaded;
    }

    CUresult launch(unsigned threads, unsigned sharedBytes = 0) {
        void* parameters[] = {&device};
        return cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, sharedBytes, stream, parameters, nullptr);
    }

    // Sends the host's words, runs the kernel, and fetches them.
    CUresult run(const std::string& body, unsigned threads = 1, const std::string& declarations = "") {
        if (const CUresult loaded = load(body, declarations); loaded != CUDA_SUCCESS)
            return loaded;
        cuMemcpyHtoDAsync(device, host, kBytes, stream);
        launch(threads);
        cuMemcpyDtoHAsync(host, device, kBytes, stream);
        return cuStreamSynchronize(stream);
    }

    static sim::Report report() {
        sim::Report found;
        simulated_cuda_report(&found);
        return found;
    }

    static std::string violation() { return report().latestViolation; }

    CUcontext context = nullptr;
    CUstream stream = nullptr;
    CUdeviceptr device = 0;
    uint64_t* host = nullptr;
    CUfunction kernel = nullptr;
};

} // namespace test
