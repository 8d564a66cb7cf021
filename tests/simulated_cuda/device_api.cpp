// The driver API: start-up, devices and contexts.
#include "tests/simulated_cuda/machine.h"

#include <chrono>
#include <cstdio>
#include <thread>
#include <unistd.h>

using namespace sim;

namespace {

int attributeOf(const Machine& machine, CUdevice_attribute attribute) {
    const auto capability = static_cast<int>(machine.settings.capability);
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return capability / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return capability % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return static_cast<int>(machine.settings.multiprocessors);
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return static_cast<int>(machine.settings.kilohertz);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE: return CU_COMPUTEMODE_DEFAULT;
    case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO:
        return machine.settings.hasFastDoubles() ? 2 : 64;
    default:
        throw Fault(CUDA_ERROR_INVALID_VALUE, "attribute " + std::to_string(attribute) + " is not simulated");
    }
}

CUresult aboutDevice(const char* name, CUdevice device, const std::function<void(Machine&)>& answer) {
    return serve(name, Call::Query, [&](Machine& machine) {
        machine.card(device);
        answer(machine);
        return CUDA_SUCCESS;
    });
}

CUcontext contextOf(CUdevice device) {
    return reinterpret_cast<CUcontext>(static_cast<uintptr_t>(device) + 1);
}

CUdevice deviceOf(const Machine& machine, CUcontext context) {
    const uint64_t ordinal = idOf(context) - 1;
    require(ordinal < machine.cards.size() && machine.cards[ordinal]->contextId != 0,
            CUDA_ERROR_INVALID_CONTEXT, "no such context");
    return static_cast<CUdevice>(ordinal);
}

} // namespace

SIMULATED cuInit(unsigned flags) {
    return serve(__func__, Call::Anytime, [&](Machine& machine) {
        require(flags == 0, CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
        machine.initialised = !machine.cards.empty();
        return machine.initialised ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
    });
}

SIMULATED cuDriverGetVersion(int* version) {
    return serve(__func__, Call::Anytime, [&](Machine& machine) {
        *version = machine.driverVersion();
        return CUDA_SUCCESS;
    });
}

// A table in the real driver too, so it is neither counted nor failed.
SIMULATED cuGetErrorName(CUresult error, const char** name) {
#define NAMED(code)                                                                                          \
    case code: *name = #code; return CUDA_SUCCESS;
    switch (error) {
        NAMED(CUDA_ERROR_INVALID_VALUE)
        NAMED(CUDA_ERROR_OUT_OF_MEMORY)
        NAMED(CUDA_ERROR_NOT_INITIALIZED)
        NAMED(CUDA_ERROR_INVALID_CONTEXT)
        NAMED(CUDA_ERROR_INVALID_PTX)
        NAMED(CUDA_ERROR_ILLEGAL_ADDRESS)
        NAMED(CUDA_ERROR_MISALIGNED_ADDRESS)
        NAMED(CUDA_ERROR_LAUNCH_TIMEOUT)
        NAMED(CUDA_ERROR_LAUNCH_FAILED)
        NAMED(CUDA_ERROR_UNKNOWN)
    default: *name = nullptr; return CUDA_ERROR_INVALID_VALUE;
    }
}

SIMULATED cuDeviceGetCount(int* count) {
    return aboutDevice(__func__, 0,
                       [&](Machine& machine) { *count = static_cast<int>(machine.cards.size()); });
}

SIMULATED cuDeviceGet(CUdevice* device, int ordinal) {
    return aboutDevice(__func__, ordinal, [&](Machine&) { *device = ordinal; });
}

SIMULATED cuDeviceGetName(char* name, int length, CUdevice device) {
    return aboutDevice(__func__, device, [&](Machine& machine) {
        std::snprintf(name, length, "Simulated sm_%d", static_cast<int>(machine.settings.capability));
    });
}

SIMULATED cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
    return aboutDevice(__func__, device, [&](Machine& machine) {
        *uuid = {};
        std::snprintf(uuid->bytes, sizeof uuid->bytes, "simulated %d",
                      static_cast<int>(machine.card(device).number % 1000));
    });
}

SIMULATED cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    return aboutDevice(__func__, device, [&](Machine& machine) { *value = attributeOf(machine, attribute); });
}

SIMULATED cuDeviceTotalMem(size_t* bytes, CUdevice device) {
    return aboutDevice(__func__, device, [&](Machine& machine) { *bytes = machine.settings.memory; });
}

SIMULATED cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
    std::chrono::milliseconds delay{0};
    const CUresult result = aboutDevice(__func__, device, [&](Machine& machine) {
        Card& card = machine.card(device);
        ++card.retains;
        if (card.contextId == 0) {
            card.contextId = machine.newHandle();
            delay = std::chrono::milliseconds(machine.settings.startMs);
        }
        *context = contextOf(device);
    });
    std::this_thread::sleep_for(delay);
    return result;
}

SIMULATED cuDevicePrimaryCtxRelease(CUdevice device) {
    return serve(__func__, Call::Release, [&](Machine& machine) {
        Card& card = machine.card(device);
        require(card.retains > 0, CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
        if (--card.retains == 0) {
            machine.report.abandoned += card.objects();
            card.destroyContext();
        }
        return CUDA_SUCCESS;
    });
}

// It stays retained, and the next retain makes it anew under the same handle.
SIMULATED cuDevicePrimaryCtxReset(CUdevice device) {
    return aboutDevice(__func__, device, [&](Machine& machine) { machine.card(device).destroyContext(); });
}

SIMULATED cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
    return aboutDevice(__func__, device, [&](Machine& machine) {
        *flags = 0;
        *active = machine.card(device).contextId != 0;
    });
}

SIMULATED cuCtxGetId(CUcontext context, unsigned long long* id) {
    return serve(__func__, Call::Query, [&](Machine& machine) {
        *id = machine.card(deviceOf(machine, context)).contextId;
        return CUDA_SUCCESS;
    });
}

SIMULATED cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
    return serve(__func__, Call::Release, [&](Machine& machine) {
        std::swap(*mode, machine.captureModes[gettid()]);
        return CUDA_SUCCESS;
    });
}

SIMULATED cuCtxPushCurrent(CUcontext context) {
    return serve(__func__, Call::Query, [&](Machine& machine) {
        contextStack().push_back(deviceOf(machine, context));
        return CUDA_SUCCESS;
    });
}

SIMULATED cuCtxPopCurrent(CUcontext* context) {
    return serve(__func__, Call::Release, [&](Machine&) {
        require(!contextStack().empty(), CUDA_ERROR_INVALID_CONTEXT, "no context is current on this thread");
        if (context)
            *context = contextOf(contextStack().back());
        contextStack().pop_back();
        return CUDA_SUCCESS;
    });
}

SIMULATED cuCtxGetCurrent(CUcontext* context) {
    return serve(__func__, Call::Query, [&](Machine&) {
        *context = contextStack().empty() ? nullptr : contextOf(contextStack().back());
        return CUDA_SUCCESS;
    });
}
