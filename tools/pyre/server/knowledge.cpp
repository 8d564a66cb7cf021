#include "tools/pyre/server/knowledge.h"

#include "runtime/placement/pay_off.h"
#include "runtime/support/json.h"

#include <algorithm>
#include <cmath>

namespace pyre {

namespace {

constexpr double kPointsForEachDoubling = 2;
constexpr double kMostUnits = 0x1p62;

// Each answer is computed afresh, and the page draws a chart for each.
constexpr size_t kMostUserKernels = 48;

Placer placerOf(const std::vector<KnownDevice>& devices, const Profile& profile,
                std::optional<uint64_t> kernel) {
    Placer placer;
    placer.search = Search::Done;
    const auto add = [&](const KnownDevice& device) {
        Target& target = placer.targets.emplace_back();
        target.id = device.id;
        for (const Kind kind : {Kind::Cuda, Kind::Vulkan, Kind::Mpi, Kind::Host})
            target.kind = kindOfId(device.id) == nameOf(kind) ? kind : target.kind;
        target.readiness = device.usable ? Readiness::Ready : Readiness::Out;
        const auto entry = profile.devices.find(kernel ? kernelKey(*kernel, device.key) : device.key);
        if (entry != profile.devices.end())
            target.learned = entry->second.learned;
    };
    add({nameOf(Kind::Host), "", hostKey(devices.front().name), true});
    std::ranges::for_each(devices, add);
    return placer;
}

// Where a kernel runs also depends on which code is at hand, so its winner is simply the fastest.
std::string winnerOf(const Placer& placer, const Work& work) {
    if (work.op != Op::Kernel) {
        const std::optional<size_t> pick = placer.pick(work);
        return pick ? placer.targets[*pick].id : "";
    }
    std::pair<double, std::string> best{INFINITY, ""};
    for (const Target& target : placer.targets) {
        const Estimate estimate = target.learned.rates.estimate(work);
        if (target.readiness == Readiness::Ready && estimate.known())
            best = std::min(best, {estimate.seconds, target.id});
    }
    return best.second;
}

std::vector<uint64_t> latestKernels(const Profile& ofKernels) {
    std::map<uint64_t, uint64_t> used;
    for (const auto& [key, entry] : ofKernels.devices) {
        if (const auto parts = splitKernelKey(key); parts && !entry.learned.rates.empty())
            used[parts->first] = std::max(used[parts->first], entry.used);
    }
    std::vector<uint64_t> hashes;
    hashes.reserve(used.size());
    for (const auto& [hash, time] : used)
        hashes.push_back(hash);
    std::ranges::stable_sort(hashes, std::greater(), [&](uint64_t hash) { return used[hash]; });
    return hashes;
}

JsonObject sizeFields(const Work& work) {
    return JsonObject().string("shape", work.shape()).number("units", work.units());
}

// A target's line ends where its own measurements do.
JsonObject pointAt(const Placer& placer, const Work& work) {
    JsonObject seconds;
    for (const Target& target : placer.targets) {
        const std::vector<Cell>& cells = target.learned.rates.cells(work.op);
        if (cells.empty())
            continue;
        const auto [least, most] =
            std::ranges::minmax(cells, {}, [](const Cell& cell) { return cell.shape.units(); });
        if (work.units() >= least.shape.units() / 2 && work.units() <= most.shape.units() * 2)
            seconds.seconds(target.id.c_str(), target.learned.rates.estimate(work).seconds);
    }
    return sizeFields(work).object("seconds", seconds).string("winner", winnerOf(placer, work));
}

JsonObject payOffFields(const Placer& placer, size_t target, Op op) {
    // A user's kernel is there to beat ordinary calls, whatever the target.
    const Rates& rates = placer.targets[target].learned.rates;
    const PayOff found = op == Op::Kernel
                             ? payOff(rates, std::span(placer.targets).first(1), "ordinary calls", op)
                             : payOff(placer, target, op);
    JsonObject fields;
    fields.string("id", placer.targets[target].id)
        .string("against", found.baseline)
        .boolean("compared", found.compared);
    if (op == Op::Kernel && found.compared) {
        const Cell& largest = rates.cells(op).back();
        fields.number("gain",
                      placer.targets[kHost].learned.rates.estimate(largest.shape).seconds / largest.seconds);
    }
    return found.from ? fields.object("from", sizeFields(*found.from)) : fields;
}

// Empty for a user's kernel that none of these devices has run.
std::string describe(const Placer& placer, Op op, const std::string& name,
                     const std::optional<Label>& label = {}) {
    std::vector<JsonObject> rates, curve, payOffs;
    double least = kMostUnits, most = 0;
    for (size_t index = 0; index < placer.targets.size(); ++index) {
        const Target& target = placer.targets[index];
        const std::vector<Cell>& cells = target.learned.rates.cells(op);
        for (const Cell& cell : cells) {
            rates.push_back(sizeFields(cell.shape)
                                .string("id", target.id)
                                .number("seconds", cell.seconds)
                                .integer("samples", cell.samples));
            least = std::min(least, cell.shape.units());
            most = std::max(most, std::min(cell.shape.units(), kMostUnits));
        }
        const bool baseline = index == (op == Op::Kernel ? kHost : kOneThread);
        if (!baseline && !cells.empty())
            payOffs.push_back(payOffFields(placer, index, op));
    }
    if (op == Op::Kernel && rates.empty())
        return {};
    std::optional<Work> previous;
    for (double step = std::floor(std::log2(least) * kPointsForEachDoubling);
         most > 0 && step <= std::ceil(std::log2(most) * kPointsForEachDoubling); ++step) {
        const Work work = Work::typical(op, std::exp2(step / kPointsForEachDoubling));
        if (work != previous)
            curve.push_back(pointAt(placer, work));
        previous = work;
    }
    return (label ? JsonObject().object("label", label->fields()) : JsonObject())
        .string("op", name)
        .array("rates", rates)
        .array("curve", curve)
        .array("payoffs", payOffs)
        .dump();
}

} // namespace

std::vector<std::string> describeKernels(const std::vector<KnownDevice>& devices, const Profile& profile,
                                         const Profile& ofKernels) {
    const Placer placer = placerOf(devices, profile, std::nullopt);
    std::vector<std::string> kernels;
    kernels.reserve(kOps.size());
    for (const Op op : kOps)
        kernels.push_back(describe(placer, op, nameOf(op)));
    for (const uint64_t hash : latestKernels(ofKernels)) {
        std::string described = describe(placerOf(devices, ofKernels, hash), Op::Kernel, kernelName(hash),
                                         ofKernels.labelOf(hash));
        if (!described.empty() && kernels.size() < kOps.size() + kMostUserKernels)
            kernels.push_back(std::move(described));
    }
    return kernels;
}

} // namespace pyre
