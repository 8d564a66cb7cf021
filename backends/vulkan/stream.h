// The submissions in flight. They are numbered from 1 and end in order, so one number on a buffer says when
// the host may touch it again.
//
// A submission's copies go to the upload queue, where they overlap earlier dispatches, and its own dispatch
// waits for them on a semaphore. Each dispatch ends with a barrier towards later dispatches and the host.
//
// On a lost device a wait may succeed although the work was dropped. So the last thing that a submission does
// is to write a completion marker, and no result is read without one.
#pragma once

#include "backends/gpu/engine.h"
#include "backends/vulkan/buffer.h"
#include "backends/vulkan/pipelines.h"

namespace pyre::vulkan {

struct Job {
    Pipeline& pipeline;
    std::array<Buffer*, kBindings> buffers{}; // by binding, from the first
    ShaderArguments arguments{};
    uint64_t groups = 0;
    double workPerGroup = 0; // for the pace; zero if the job is known to be short
    double shareOfPiece = 0; // for the watcher
};

class Stream {
public:
    Stream(const Context& context, const Pipelines& pipelines, gpu::Progress& progress);
    ~Stream();
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;

    // The copy goes with the next job, and is made before that runs.
    void copy(Buffer& from, Buffer& to, uint64_t bytes);
    // In as many submissions as the pace and the device's limit on groups ask for.
    void submit(const Job& job);

    // Whether the submissions that touch a buffer are known to have ended.
    bool isDoneWith(const Buffer& buffer) const { return buffer.lastUse <= retired; }
    void await(const Buffer& buffer);
    // Waits for the device. False if that fails, or if a submission went out only in part.
    bool abandon() noexcept;

private:
    static constexpr uint32_t kInFlight = 4;

    struct Copy {
        Buffer* from;
        Buffer* to;
        uint64_t bytes;
    };

    struct Slot {
        VkCommandBuffer uploadCommands = VK_NULL_HANDLE;
        VkCommandBuffer computeCommands = VK_NULL_HANDLE;
        VkDescriptorSet descriptors = VK_NULL_HANDLE;
        Owned<VkSemaphore> uploaded;
        Owned<VkFence> done;
        VkDeviceSize markerOffset = 0;
        uint32_t* marker = nullptr;

        Pace* pace = nullptr;
        uint64_t groups = 0;
        double workPerGroup = 0;
        double shareOfPiece = 0;
        double sent = 0;
    };

    Owned<VkCommandPool> makePool(uint32_t family) const;
    VkCommandBuffer allocateCommands(VkCommandPool pool) const;
    void beginCommands(VkCommandBuffer commands) const;
    void sendCopies(const Slot& slot);
    void recordDispatch(const Slot& slot, const Job& job, uint64_t firstGroup, uint64_t groups) const;
    void recordEnding(const Slot& slot) const;
    void send(const Job& job, uint64_t firstGroup, uint64_t groups);
    void retireOldest();

    const Context& context;
    gpu::Progress& progress;
    VkPipelineLayout layout;
    Owned<VkCommandPool> uploadPool;
    Owned<VkCommandPool> computePool;
    Owned<VkDescriptorPool> descriptorPool;
    Buffer markers;
    std::array<Slot, kInFlight> slots;
    std::vector<Copy> copies;
    Stopwatch stopwatch;
    uint64_t submitted = 0;
    uint64_t retired = 0;
    bool sending = false;
};

} // namespace pyre::vulkan
