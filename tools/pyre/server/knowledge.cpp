#include "tools/pyre/server/knowledge.h"

#include "runtime/placement/pay_off.h"
#include "runtime/support/json.h"

#include <cmath>

namespace pyre {

namespace {

constexpr double kPointsForEachDoubling = 2;
constexpr double kMostUnits = 0x1p62;

Placer placerOf(const std::vector<KnownDevice>& devices) {
    Placer placer;
    placer.search = Search::Done;
    for (const KnownDevice& device : devices) {
        Target& target = placer.targets.emplace_back();
        target.id = device.id;
        for (const Kind kind : kGpuKinds)
            target.kind = kindOfId(device.id) == nameOf(kind) ? kind : target.kind;
        target.readiness = device.usable ? Readiness::Ready : Readiness::Out;
        target.memory = device.memory;
    }
    return placer;
}

JsonObject sizeFields(const Work& work) {
    return JsonObject().string("shape", work.shape()).number("units", work.units());
}

// A target's line ends where its own measurements do.
JsonObject pointAt(const Placer& placer, const Work& work) {
    JsonObject seconds;
    for (const Target& target : placer.targets) {
        const std::vector<Cell>& cells = target.memory.rates.cells(work.op);
        if (!cells.empty() && work.units() >= cells.front().shape.units() / 2 &&
            work.units() <= cells.back().shape.units() * 2)
            seconds.seconds(target.id.c_str(), target.memory.rates.estimate(work).seconds);
    }
    const std::optional<size_t> winner = placer.pick(work);
    return sizeFields(work)
        .object("seconds", seconds)
        .string("winner", winner ? placer.targets[*winner].id : "");
}

JsonObject payOffFields(const Placer& placer, size_t target, Op op) {
    const PayOff found = payOff(placer, target, op);
    JsonObject fields;
    fields.string("id", placer.targets[target].id)
        .string("against", found.baseline)
        .boolean("compared", found.compared);
    return found.from ? fields.object("from", sizeFields(*found.from)) : fields;
}

std::string describe(const Placer& placer, Op op) {
    std::vector<JsonObject> rates, curve, payOffs;
    double least = kMostUnits, most = 0;
    for (size_t index = 0; index < placer.targets.size(); ++index) {
        const Target& target = placer.targets[index];
        const std::vector<Cell>& cells = target.memory.rates.cells(op);
        for (const Cell& cell : cells) {
            rates.push_back(sizeFields(cell.shape)
                                .string("id", target.id)
                                .number("seconds", cell.seconds)
                                .integer("samples", cell.samples));
            least = std::min(least, cell.shape.units());
            most = std::max(most, std::min(cell.shape.units(), kMostUnits));
        }
        if (index != kCpuOne && !cells.empty())
            payOffs.push_back(payOffFields(placer, index, op));
    }
    std::optional<Work> previous;
    for (double step = std::floor(std::log2(least) * kPointsForEachDoubling);
         most > 0 && step <= std::ceil(std::log2(most) * kPointsForEachDoubling); ++step) {
        const Work work = Work::typical(op, std::exp2(step / kPointsForEachDoubling));
        if (work != previous)
            curve.push_back(pointAt(placer, work));
        previous = work;
    }
    return JsonObject()
        .string("op", nameOf(op))
        .array("rates", rates)
        .array("curve", curve)
        .array("payoffs", payOffs)
        .dump();
}

} // namespace

std::vector<std::string> describeKernels(const std::vector<KnownDevice>& devices) {
    const Placer placer = placerOf(devices);
    std::vector<std::string> kernels;
    kernels.reserve(kOps.size());
    for (const Op op : kOps)
        kernels.push_back(describe(placer, op));
    return kernels;
}

} // namespace pyre
