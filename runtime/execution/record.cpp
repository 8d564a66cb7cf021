#include "runtime/execution/record.h"

#include "runtime/devices/host.h"
#include "runtime/profile/store.h"
#include "runtime/support/text.h"
#include "runtime/trace/trace.h"

#include <cerrno>
#include <cstdio>
#include <unistd.h>

namespace pyre {

std::string opText(const CallRecord& record) {
    if (record.work.op != Op::Kernel)
        return nameOf(record.work.op);
    return record.kernel ? kernelName(*record.kernel) : "function";
}

uint8_t kindsIn(const Placer& placer, TargetSet targets) {
    uint8_t kinds = 0;
    for (size_t index = 0; index < placer.targets.size(); ++index)
        kinds |= targets[index] && index != kHost ? kindBit(placer.targets[index].kind) : 0;
    return kinds;
}

std::string kindsText(uint8_t kinds) {
    std::vector<std::string> names;
    for (const Kind kind : {Kind::Cpu, Kind::Cuda, Kind::Vulkan, Kind::Mpi}) {
        if (kinds & kindBit(kind))
            names.emplace_back(nameOf(kind));
    }
    return join(names, "+");
}

std::string reasonText(const CallRecord& record, const std::string& detail) {
    return detail.empty() ? describe(record.reason) : text("{} ({})", describe(record.reason), detail);
}

JsonObject recentEntry(const CallRecord& record, const std::string& targets,
                       const std::string& kernelReason) {
    const bool named = record.origin && !record.origin->names.program.empty();
    JsonObject entry =
        newRecord(clockSeconds() - record.ended)
            .string("program", named ? record.origin->names.program : program_invocation_short_name)
            .integer("pid", getpid())
            .string("op", opText(record))
            .string("shape", record.work.shape())
            .string("target", targets)
            .seconds("seconds", record.seconds)
            .seconds("predicted", record.predicted)
            .string("reason", describe(record.reason));
    if (record.work.op == Op::Kernel)
        entry.string("kernel_reason", kernelReason);
    if (record.origin)
        entry.object("label", record.origin->names.label().fields());
    return entry;
}

std::string predictionsText(const Placer& placer, const Work& work, const KernelState* kernel) {
    std::vector<std::string> predictions;
    placer.predict(work, kernel, [&](const Target& target, double seconds, bool ready) {
        const char* remark = ready ? "" : kernel ? " (no code yet)" : " (not started)";
        predictions.push_back(text("{} {}{}", target.id, durationText(seconds), remark));
    });
    return predictions.empty() ? "nothing" : join(predictions, ", ");
}

std::string targetsText(const Placer& placer, TargetSet used) {
    std::vector<std::string> ids;
    for (size_t index = 0; index < placer.targets.size(); ++index) {
        if (used[index])
            ids.push_back(placer.targets[index].id);
    }
    return ids.empty() ? nameOf(Kind::Host) : join(ids, "+");
}

std::string traceLine(const CallRecord& record, const std::string& predictions, const Placer& placer,
                      const std::string& detail) {
    return text("{} {}: predicted {}; ran on {} in {}: {}", opText(record), record.work.shape(), predictions,
                targetsText(placer, record.used), durationText(record.seconds), reasonText(record, detail));
}

void printTraceLine(const std::string& line) {
    const std::string rank = ownRank && ownRank->number > 0 ? text("rank {}: ", ownRank->number) : "";
    std::fputs(text("pyre: {}{}\n", rank, line).c_str(), stderr);
}

} // namespace pyre
