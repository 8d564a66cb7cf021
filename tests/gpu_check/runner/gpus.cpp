// Which GPUs there are, and which of them are checked.
#include "check.h"
#include "events.h"

namespace gpu_check {

namespace {

struct Device {
    std::string id, name, remark;
    bool usable, software, wrong;

    std::string kind() const { return split(id, ':')[0]; }
};

std::vector<Device> devicesIn(const Event& info) {
    std::vector<Device> devices;
    for (size_t index = 0;; ++index) {
        const auto field = [&](const char* name) { return info[text("devices/%zu/%s", index, name)]; };
        if (field("id").empty())
            return devices;
        devices.push_back({field("id"), field("name"), field("reason") + field("notes"),
                           field("usable") == "true", field("software") == "true",
                           field("self_check") == "failed"});
    }
}

// An API that found nothing lists one device, named "none". Only these reasons mean that no card is there;
// any other may hide one.
bool isCard(const Device& device) {
    if (device.software || device.remark.starts_with("hidden by"))
        return false;
    // The last is the Vulkan loader's answer when none of its drivers has hardware.
    for (const char* absence : {"no NVIDIA driver", "sees no device", "STUB_LIBRARY", "no Vulkan driver",
                                "vkEnumeratePhysicalDevices failed: the driver could not start"}) {
        if (device.name == "none" && contains(device.remark, absence))
            return false;
    }
    return true;
}

void noteMachine(Check& check) {
    check.steps.run({"uname", {"uname", "-srvm"}});
    check.steps.run({.name = "nvidia-smi", .command = {"nvidia-smi"}, .limit = check.options.seconds / 48});
}

} // namespace

bool findGpus(Check& check) {
    const Words wanted = check.options.targets.empty() ? Words{"cuda", "vulkan"} : check.options.targets;
    Words kinds;
    for (const std::string& target : check.options.targets)
        kinds.push_back(split(target, ':')[0]);
    const std::string candidates = kinds.empty() ? "" : "cpu," + join(kinds, ",");
    noteMachine(check);
    const Outcome outcome =
        check.steps.run({"info", {check.pyre(), "info", "--json"}, {"PYRE_TARGETS=" + candidates}});
    const std::vector<Event> info = eventsIn(outcome.output, "info");
    if (!outcome.failure.empty() || info.empty()) {
        const std::vector<Event> errors = eventsIn(outcome.output, "error");
        check.summary.fail("pyre info", errors.empty() ? outcome.failure : errors[0]["message"]);
        return true;
    }

    check.summary.heading("Devices; * marks those that are checked");
    bool anyCard = false;
    Words served;
    for (const Device& device : devicesIn(info[0])) {
        const std::string kind = device.kind();
        if (kind != "cpu" && !kinds.empty() && !has(kinds, kind))
            continue;
        const bool picked =
            device.usable && (has(wanted, device.id) || (has(wanted, kind) && !has(served, kind)));
        if (picked) {
            check.gpus.push_back({device.id, !device.software && !device.name.starts_with("Simulated")});
            served.insert(served.end(), {kind, device.id});
        }
        if (device.wrong)
            check.summary.fail(device.id, device.remark);
        anyCard = anyCard || picked || device.wrong || (kind != "cpu" && isCard(device));
        check.summary.line(text("%s %-9s %s: %s%s", picked ? "*" : " ", device.id, device.name,
                                device.usable ? "" : "not usable: ", device.remark));
    }
    for (const std::string& target : check.options.targets) {
        if (anyCard && !has(served, target))
            check.summary.fail(target, "--targets names it, but it is not there or not usable");
    }
    if (anyCard && check.gpus.empty() && !check.summary.failed())
        check.summary.fail("finding a GPU", "none is usable, for the reasons above");
    return anyCard;
}

} // namespace gpu_check
