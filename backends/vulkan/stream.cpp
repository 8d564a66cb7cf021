#include "backends/vulkan/stream.h"

namespace pyre::vulkan {
namespace {

constexpr uint64_t kPollNanoseconds = 10'000'000;
constexpr uint32_t kCompleted = 0x600DF00D;

} // namespace

Stream::Stream(const Context& context, const Pipelines& pipelines, gpu::Progress& progress)
    : context(context), progress(progress), layout(pipelines.layout()),
      uploadPool(makePool(context.adapter.uploadFamily)),
      computePool(makePool(context.adapter.computeFamily)) {
    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kInFlight * kBindings};
    const VkDescriptorPoolCreateInfo poolRequest{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                 .maxSets = kInFlight,
                                                 .poolSizeCount = 1,
                                                 .pPoolSizes = &size};
    descriptorPool = PYRE_VULKAN_MAKE(context, DescriptorPool, poolRequest);

    VkDescriptorSetLayout setLayout = pipelines.setLayout();
    const VkDescriptorSetAllocateInfo setRequest{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                 .descriptorPool = *descriptorPool,
                                                 .descriptorSetCount = 1,
                                                 .pSetLayouts = &setLayout};
    markers = Buffer(context, Residence::Readback, kInFlight * sizeof kCompleted);
    for (Slot& slot : slots) {
        slot.markerOffset = (&slot - slots.data()) * sizeof kCompleted;
        slot.marker = reinterpret_cast<uint32_t*>(markers.mapped() + slot.markerOffset);
        PYRE_VULKAN_CALL(context, vkAllocateDescriptorSets, context.device, &setRequest, &slot.descriptors);
        slot.uploadCommands = allocateCommands(*uploadPool);
        slot.computeCommands = allocateCommands(*computePool);
        slot.uploaded = PYRE_VULKAN_MAKE(context, Semaphore,
                                         VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
        slot.done = PYRE_VULKAN_MAKE(context, Fence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
    }
}

// A lost device counts as idle. A wait that merely lacked memory is worth another try.
Stream::~Stream() {
    for (int attempt = 0; attempt < 3; ++attempt) {
        const VkResult result = context.api.vkDeviceWaitIdle(context.device);
        if (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST)
            break;
    }
}

Owned<VkCommandPool> Stream::makePool(uint32_t family) const {
    const VkCommandPoolCreateInfo request{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = family};
    return PYRE_VULKAN_MAKE(context, CommandPool, request);
}

VkCommandBuffer Stream::allocateCommands(VkCommandPool pool) const {
    const VkCommandBufferAllocateInfo request{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = pool,
                                              .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                              .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    PYRE_VULKAN_CALL(context, vkAllocateCommandBuffers, context.device, &request, &commands);
    return commands;
}

void Stream::beginCommands(VkCommandBuffer commands) const {
    const VkCommandBufferBeginInfo once{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    PYRE_VULKAN_CALL(context, vkBeginCommandBuffer, commands, &once);
}

void Stream::copy(Buffer& from, Buffer& to, uint64_t bytes) {
    copies.push_back({&from, &to, bytes});
}

void Stream::sendCopies(const Slot& slot) {
    beginCommands(slot.uploadCommands);
    for (const Copy& pending : copies) {
        const VkBufferCopy region{0, 0, pending.bytes};
        context.api.vkCmdCopyBuffer(slot.uploadCommands, pending.from->handle(), pending.to->handle(), 1,
                                    &region);
        pending.from->lastUse = pending.to->lastUse = submitted + 1;
    }
    copies.clear();
    PYRE_VULKAN_CALL(context, vkEndCommandBuffer, slot.uploadCommands);
    const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .commandBufferCount = 1,
                             .pCommandBuffers = &slot.uploadCommands,
                             .signalSemaphoreCount = 1,
                             .pSignalSemaphores = &*slot.uploaded};
    PYRE_VULKAN_CALL(context, vkQueueSubmit, context.uploadQueue, 1, &batch, VK_NULL_HANDLE);
}

void Stream::recordDispatch(const Slot& slot, const Job& job, uint64_t firstGroup, uint64_t groups) const {
    const VolkDeviceTable& api = context.api;
    VkDescriptorBufferInfo ranges[kBindings];
    VkWriteDescriptorSet writes[kBindings];
    for (uint32_t bound = 0; bound < kBindings; ++bound) {
        // A binding that the shader ignores is set too. Left alone, it could name a buffer that has since
        // been destroyed. Vulkan allows that, but lavapipe follows the pointer.
        Buffer& buffer = *(job.buffers[bound] ? job.buffers[bound] : job.buffers[0]);
        buffer.lastUse = submitted + 1;
        ranges[bound] = {buffer.handle(), 0, VK_WHOLE_SIZE};
        writes[bound] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                         .dstSet = slot.descriptors,
                         .dstBinding = bound,
                         .descriptorCount = 1,
                         .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                         .pBufferInfo = &ranges[bound]};
    }
    api.vkUpdateDescriptorSets(context.device, kBindings, writes, 0, nullptr);

    VkCommandBuffer commands = slot.computeCommands;
    const PushConstants constants{static_cast<uint32_t>(firstGroup), job.arguments};
    beginCommands(commands);
    api.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, *job.pipeline.handle);
    api.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &slot.descriptors, 0,
                                nullptr);
    api.vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants, &constants);
    api.vkCmdDispatch(commands, static_cast<uint32_t>(groups), 1, 1);
    recordEnding(slot);
    PYRE_VULKAN_CALL(context, vkEndCommandBuffer, commands);
}

void Stream::recordEnding(const Slot& slot) const {
    const auto barrier = [&](VkPipelineStageFlags writer, VkAccessFlags written, VkPipelineStageFlags users,
                             VkAccessFlags uses) {
        const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, written, uses};
        context.api.vkCmdPipelineBarrier(slot.computeCommands, writer, users, 0, 1, &all, 0, nullptr, 0,
                                         nullptr);
    };
    barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
            VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT |
                VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT);
    context.api.vkCmdFillBuffer(slot.computeCommands, markers.handle(), slot.markerOffset, sizeof kCompleted,
                                kCompleted);
    barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
}

void Stream::send(const Job& job, uint64_t firstGroup, uint64_t groups) {
    Slot& slot = slots[submitted % kInFlight];
    sending = true;
    const bool uploads = !copies.empty();
    if (uploads)
        sendCopies(slot);
    recordDispatch(slot, job, firstGroup, groups);

    const VkPipelineStageFlags waitingStage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const VkSubmitInfo batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .waitSemaphoreCount = uploads ? 1U : 0U,
                             .pWaitSemaphores = &*slot.uploaded,
                             .pWaitDstStageMask = &waitingStage,
                             .commandBufferCount = 1,
                             .pCommandBuffers = &slot.computeCommands};
    slot.pace = &job.pipeline.pace;
    slot.groups = groups;
    slot.workPerGroup = job.workPerGroup;
    slot.shareOfPiece = job.shareOfPiece * gpu::shareOf(groups, job.groups);
    slot.sent = clockSeconds();
    *slot.marker = 0;
    PYRE_VULKAN_CALL(context, vkResetFences, context.device, 1, &*slot.done);
    PYRE_VULKAN_CALL(context, vkQueueSubmit, context.computeQueue, 1, &batch, *slot.done);
    ++submitted;
    sending = false;
}

void Stream::submit(const Job& job) {
    const uint64_t mostGroups = context.adapter.properties.limits.maxComputeWorkGroupCount[0];
    for (uint64_t first = 0; first < job.groups;) {
        if (submitted - retired == kInFlight)
            retireOldest();
        const uint64_t paced =
            job.workPerGroup > 0 ? job.pipeline.pace.groupsAtOnce(job.workPerGroup) : mostGroups;
        const uint64_t groups = std::min({job.groups - first, mostGroups, paced});
        send(job, first, groups);
        first += groups;
    }
}

void Stream::retireOldest() {
    const Slot& slot = slots[retired % kInFlight];
    const auto wait = [&](uint64_t nanoseconds) {
        progress.report();
        return context.api.vkWaitForFences(context.device, 1, &*slot.done, VK_TRUE, nanoseconds);
    };
    VkResult outcome = wait(0);
    const bool waited = outcome == VK_TIMEOUT;
    while (outcome == VK_TIMEOUT)
        outcome = wait(kPollNanoseconds);
    check(outcome == VK_SUCCESS && *slot.marker != kCompleted ? VK_ERROR_DEVICE_LOST : outcome,
          "vkWaitForFences");
    ++retired;
    const Duration took = stopwatch.retire(slot.sent, clockSeconds(), waited);
    if (slot.workPerGroup > 0)
        slot.pace->learn(slot.groups, slot.workPerGroup, took);
    progress.computed += slot.shareOfPiece;
}

void Stream::await(const Buffer& buffer) {
    while (!isDoneWith(buffer))
        retireOldest();
}

bool Stream::abandon() noexcept try {
    copies.clear();
    while (!sending && retired < submitted)
        retireOldest();
    return !sending;
} catch (...) {
    return false;
}

} // namespace pyre::vulkan
