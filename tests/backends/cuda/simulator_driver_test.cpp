// The simulated driver's own checks: a simulator that lets everything pass proves nothing.
#include "tests/backends/cuda/simulator_card.h"

#include <catch2/catch.hpp>

#include <thread>

using Catch::Contains;
using test::SimulatedCard;

TEST_CASE("work waits for a synchronisation, and only what is waited for runs") {
    SimulatedCard card;
    CUstream other = nullptr;
    CUevent event = nullptr;
    cuStreamCreate(&other, 0);
    cuEventCreate(&event, 0);
    card.host[0] = 1;
    cuMemcpyHtoDAsync(card.device, card.host, 8, card.stream);
    cuEventRecord(event, card.stream);
    card.host[0] = 2; // too soon

    cuMemcpyDtoHAsync(&card.host[1], card.device, 8, other);
    cuStreamWaitEvent(other, event, 0);
    cuMemcpyDtoHAsync(&card.host[2], card.device, 8, other);
    card.host[1] = card.host[2] = 0;
    CHECK(cuEventQuery(event) == CUDA_ERROR_NOT_READY);
    CHECK(cuStreamSynchronize(other) == CUDA_SUCCESS);
    CHECK(card.host[1] == UINT64_MAX); // poison: it did not wait for the upload
    CHECK(card.host[2] == 2);
    CHECK(cuEventQuery(event) == CUDA_SUCCESS);
}

TEST_CASE("with order=newest, a later write overtakes an earlier read in another stream") {
    const bool newest = GENERATE(false, true);
    SimulatedCard card(newest ? "order=newest" : "order=lazy");
    CUstream other = nullptr;
    cuStreamCreate(&other, 0);
    cuMemcpyDtoHAsync(card.host, card.device, 8, card.stream);
    cuMemsetD8Async(card.device, 0, 8, other);
    cuStreamSynchronize(card.stream);
    CHECK(card.host[0] == (newest ? 0 : UINT64_MAX));
}

TEST_CASE("copies are checked at both ends") {
    SimulatedCard card;
    uint64_t pageable = 0;
    CHECK(cuMemcpyHtoDAsync(card.device, &pageable, 8, card.stream) == CUDA_ERROR_INVALID_VALUE);
    CHECK_THAT(card.violation(), Contains("not pinned"));
    CHECK(cuMemcpyDtoHAsync(card.host + 1, card.device, card.kBytes, card.stream) ==
          CUDA_ERROR_INVALID_VALUE);
    CHECK(cuMemcpyHtoDAsync(card.device + 1, card.host, card.kBytes, card.stream) != CUDA_SUCCESS);
    CHECK_THAT(card.violation(), Contains("512 bytes is at offset 1 of an allocation of 512"));
    CHECK(cuMemsetD8Async(card.device, 0, card.kBytes + 1, card.stream) != CUDA_SUCCESS);
    CHECK(card.report().violations == 4);
}

TEST_CASE("freeing what queued work needs is a fault, and the context stays broken") {
    SimulatedCard card;
    cuMemcpyHtoDAsync(card.device, card.host, 8, card.stream);
    if (GENERATE(false, true))
        cuMemFree(card.device);
    else
        cuMemFreeHost(card.host);
    const CUresult fault = cuStreamSynchronize(card.stream);
    CHECK(fault != CUDA_SUCCESS);
    CHECK(cuMemAlloc(&card.device, 8) == fault);
    cuDevicePrimaryCtxRelease(0);
    cuDevicePrimaryCtxRetain(&card.context, 0);
    CHECK(cuMemAlloc(&card.device, 8) == fault);
}

TEST_CASE("a reset ends every handle but the context's own") {
    SimulatedCard card;
    unsigned long long before = 0, after = 0;
    cuCtxGetId(card.context, &before);
    cuDevicePrimaryCtxReset(0);
    CHECK(cuStreamSynchronize(card.stream) == CUDA_ERROR_CONTEXT_IS_DESTROYED);
    CUcontext again = nullptr;
    cuDevicePrimaryCtxRetain(&again, 0);
    CHECK(cuCtxGetId(card.context, &after) == CUDA_SUCCESS);
    CHECK((again == card.context && after != before));
    CHECK(cuStreamSynchronize(card.stream) == CUDA_ERROR_INVALID_HANDLE);
}

TEST_CASE("during a capture only a relaxed thread may allocate") {
    SimulatedCard card("capturing=1");
    CHECK(cuMemAlloc(&card.device, 8) == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    cuThreadExchangeStreamCaptureMode(&mode);
    CHECK(cuMemAlloc(&card.device, 8) == CUDA_SUCCESS);
}

TEST_CASE("calls need initialisation, a context on their thread, and live handles") {
    int count = 0;
    simulated_cuda_reset("");
    CHECK(cuDeviceGetCount(&count) == CUDA_ERROR_NOT_INITIALIZED);

    SimulatedCard card;
    CUresult elsewhere = CUDA_SUCCESS;
    std::thread([&] { elsewhere = cuStreamSynchronize(card.stream); }).join();
    CHECK(elsewhere == CUDA_ERROR_INVALID_CONTEXT);
    CHECK(cuMemFree(card.device) == CUDA_SUCCESS);
    CHECK(cuMemFree(card.device) == CUDA_ERROR_INVALID_VALUE);
    CHECK(cuStreamDestroy(card.stream) == CUDA_SUCCESS);
    CHECK(cuStreamSynchronize(card.stream) == CUDA_ERROR_INVALID_HANDLE);
}

TEST_CASE("memory is small, and leaks are counted") {
    SimulatedCard card("memory=1000");
    CUdeviceptr more = 0;
    CHECK(cuMemAlloc(&more, 489) == CUDA_ERROR_OUT_OF_MEMORY);
    CHECK(cuMemAlloc(&more, 488) == CUDA_SUCCESS);
    CHECK(card.report().alive == 5);
    cuMemFree(more);
    cuDevicePrimaryCtxRelease(0);
    CHECK(card.report().alive == 0);
    CHECK(card.report().abandoned == 3);
    CHECK(card.report().violations == 0);
}

TEST_CASE("the chosen call fails, once or for good") {
    const auto [settings, expected] = GENERATE(table<const char*, std::string>({
        {"fail=8", "-x--"},
        {"fail=8,lasting=1", "-xxx"},
        {"fail=2,fail_in=cuMemGetInfo", "--x-"},
        {"fail=1,fail_in=cuMemGetInfo,lasting=1", "x-x-"},
    }));
    SimulatedCard card(settings); // six calls
    std::string seen;
    for (int round = 0; round < 2; ++round) {
        size_t bytes = 0;
        seen += cuMemGetInfo(&bytes, &bytes) == CUDA_SUCCESS ? '-' : 'x';
        seen += cuStreamSynchronize(card.stream) == CUDA_SUCCESS ? '-' : 'x';
    }
    CHECK(seen == expected);
}

TEST_CASE("a launch must keep to the limits of the kernel and the card") {
    SimulatedCard card("capability=75");
    CHECK(card.load("") == CUDA_ERROR_INVALID_PTX);
    CHECK_THAT(card.violation(), Contains("sm_90 is newer than the card"));
    CHECK(card.load("cp.async.wait_all;", "", "sm_75") == CUDA_ERROR_INVALID_PTX);
    REQUIRE(card.load("", "", "sm_75") == CUDA_SUCCESS);
    CHECK(card.launch(64, 48 << 10) == CUDA_SUCCESS);
    CHECK(card.launch(65) == CUDA_ERROR_INVALID_VALUE);
    CHECK(card.launch(0) == CUDA_ERROR_INVALID_VALUE);
    CHECK(card.launch(1, 64 << 10) == CUDA_ERROR_INVALID_VALUE);
    const auto allow = [&](int bytes) {
        return cuFuncSetAttribute(card.kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
    };
    CHECK(allow((64 << 10) + 1) == CUDA_ERROR_INVALID_VALUE);
    CHECK(allow(64 << 10) == CUDA_SUCCESS);
    CHECK(card.launch(1, 64 << 10) == CUDA_SUCCESS);
}
