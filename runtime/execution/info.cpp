#include "runtime/execution/info.h"

#include "runtime/cluster/cluster.h"
#include "runtime/cluster/membership.h"
#include "runtime/execution/runtime.h"
#include "runtime/exercise/exercise.h"
#include "runtime/placement/pay_off.h"
#include "runtime/support/text.h"

#include <cmath>

namespace pyre {

namespace {

using Row = std::vector<std::string>;

std::string devicesText(const std::vector<DeviceReport>& devices) {
    std::vector<Row> rows;
    for (const DeviceReport& device : devices) {
        const std::string memory =
            device.memoryBytes == 0 || device.isCpu() ? "" : text(", {} MiB", device.memoryBytes >> 20);
        const std::string state = text("{}{}{}", device.usable ? "usable" : "not usable",
                                       device.reason.empty() ? "" : ": ", device.reason);
        rows.push_back({device.id, device.name + memory, state});
    }
    return tableText(rows);
}

std::string payOffText(const Placer& placer, size_t target, Op op) {
    const auto [baseline, compared, from] = payOff(placer, target, op);
    const std::string& id = placer.targets[target].id;
    if (!compared)
        return text("  {} cannot be compared yet with {}.\n", id, baseline);
    if (!from)
        return text("  {} does not pay off against {} at the largest size measured.\n", id, baseline);
    return text("  {} pays off against {} from about {}.\n", id, baseline, from->shape());
}

const char* selfCheckOf(const DeviceReport& device) {
    if (device.reason.find(kFailedSelfCheck) != std::string::npos)
        return "failed";
    return device.usable && !device.isCpu() && device.id != nameOf(Kind::Mpi) ? "passed" : "not run";
}

std::string ratesText(const Placer& placer, Op op) {
    std::vector<size_t> columns;
    std::map<uint32_t, Work> sizes;
    for (size_t index = 0; index < placer.targets.size(); ++index) {
        const std::vector<Cell>& cells = placer.targets[index].learned.rates.cells(op);
        if (!cells.empty())
            columns.push_back(index);
        for (const Cell& cell : cells)
            sizes.emplace(cell.sizeClass, cell.shape);
    }
    if (columns.empty())
        return text("\n{}: nothing learned yet\n", nameOf(op));

    std::vector<Row> rows{{"size"}};
    for (const size_t index : columns)
        rows[0].push_back(placer.targets[index].id);
    rows[0].emplace_back("winner");
    for (const auto& [sizeClass, work] : sizes) {
        Row& row = rows.emplace_back(Row{work.shape()});
        for (const size_t index : columns) {
            const Cell* cell = placer.targets[index].learned.rates.find(work);
            row.push_back(cell ? text("{} ({})", rateText(op, cell->work(), cell->seconds), cell->samples)
                               : "-");
        }
        const std::optional<size_t> winner = placer.pick(work);
        row.push_back(winner ? placer.targets[*winner].id : "-");
    }
    std::string table = text("\n{}: rate (samples)\n{}", nameOf(op), tableText(rows));
    for (const size_t index : columns)
        table += index == kOneThread ? "" : payOffText(placer, index, op);
    return table;
}

std::string labelText(const Label& label) {
    const std::string place = label.line > 0 ? text(" at {}:{}", label.file, label.line) : "";
    return profileKey({label.function + place + (label.builtin.empty() ? "" : ", in " + label.builtin)});
}

// The largest size of each: smaller ones show mostly latency.
std::string kernelsText(const std::vector<KernelRates>& kernels) {
    std::vector<Row> rows{{"kernel", "target", "size", "rate (samples)", "compiled in", "function"}};
    for (const auto& [hash, id, learned, label] : kernels) {
        Row& row =
            rows.emplace_back(Row{kernelName(hash), id, "-", "-", "-", label ? labelText(*label) : "-"});
        if (const std::vector<Cell>& cells = learned.rates.cells(Op::Kernel); !cells.empty()) {
            const Cell& cell = cells.back();
            row[2] = cell.shape.shape();
            row[3] = text("{} ({})",
                          rateText(cell.shape.depth > 1 ? Op::Chaos : Op::Kernel, cell.work(), cell.seconds),
                          cell.samples);
        }
        if (learned.startSeconds > 0)
            row[4] = durationText(learned.startSeconds);
    }
    return kernels.empty() ? "" : "\nkernels\n" + tableText(rows);
}

JsonObject rateJson(const std::string& op, const std::string& id, const Cell& cell) {
    return JsonObject()
        .string("op", op)
        .string("id", id)
        .string("shape", cell.shape.shape())
        .number("work", std::round(cell.work()))
        .number("seconds", cell.seconds)
        .integer("samples", cell.samples);
}

JsonObject deviceJson(const DeviceReport& device) {
    return JsonObject()
        .string("id", device.id)
        .string("name", device.name)
        .boolean("usable", device.usable)
        .string("reason", device.usable ? "" : device.reason)
        .string("notes", device.usable ? device.reason : "")
        .integer("memory_bytes", device.memoryBytes)
        .boolean("software", device.software)
        .string("self_check", selfCheckOf(device));
}

JsonObject rankJson(size_t number, const RankReport& rank) {
    std::vector<JsonObject> devices;
    std::ranges::transform(rank.devices, std::back_inserter(devices), deviceJson);
    return JsonObject()
        .integer("rank", number)
        .string("host", rank.host)
        .array("devices", devices)
        .string("failure", rank.failure);
}

RankReport readRank(const std::string& host, const std::string& answer) {
    RankReport rank{host};
    Reader reader(answer);
    if (reader.subject() != Subject::Done) {
        reader.get<uint64_t>();
        rank.failure = reader.getText();
        return rank;
    }
    rank.devices.resize(reader.get<uint64_t>());
    for (DeviceReport& device : rank.devices) {
        device = {std::string(reader.getText()), std::string(reader.getText()), reader.get<bool>(),
                  std::string(reader.getText()), reader.get<uint64_t>(),        reader.get<bool>(),
                  reader.get<size_t>()};
    }
    return rank;
}

} // namespace

void writeDevice(Writer& writer, const DeviceReport& device) {
    writer.putList(device.id).putList(device.name).put(device.usable).putList(device.reason);
    writer.put(device.memoryBytes).put(device.software).put(device.target);
}

Info gatherInfo() {
    Runtime& runtime = Runtime::instance();
    runtime.requireSoundSettings();
    Lock held = Runtime::lock();
    runtime.fleet.startAll(held);
    Info info{runtime.fleet.report(), runtime.fleet.placer, &runtime.store, runtime.kernels.rates()};
    if (Cluster* cluster = runtime.fleet.cluster()) {
        held.unlock();
        const std::vector<std::string>& hosts = membership->link.hosts;
        info.ranks.push_back({hosts[0], info.devices});
        for (const std::string& answer : cluster->describe())
            info.ranks.push_back(readRank(hosts[info.ranks.size()], answer));
    }
    return info;
}

JsonObject infoJson(const Info& info) {
    std::vector<JsonObject> devices, rates;
    devices.reserve(info.devices.size());
    for (const DeviceReport& device : info.devices) {
        const auto target = std::ranges::find(info.placer.targets, device.id, &Target::id);
        devices.push_back(
            deviceJson(device).string("key", target == info.placer.targets.end() ? "" : target->key));
    }
    for (const Op op : kOps) {
        for (const Target& target : info.placer.targets) {
            for (const Cell& cell : target.learned.rates.cells(op))
                rates.push_back(rateJson(nameOf(op), target.id, cell));
        }
    }
    for (const KernelRates& kernel : info.kernels) {
        for (const Cell& cell : kernel.learned.rates.cells(Op::Kernel)) {
            rates.push_back(rateJson(kernelName(kernel.hash), kernel.id, cell));
            if (kernel.label)
                rates.back().object("label", kernel.label->fields());
        }
    }
    std::vector<JsonObject> ranks;
    ranks.reserve(info.ranks.size());
    for (const RankReport& rank : info.ranks)
        ranks.push_back(rankJson(ranks.size(), rank));
    JsonObject all;
    all.array("devices", devices)
        .string("profile", info.store->enabled() ? info.store->path() : "off")
        .array("rates", rates);
    return ranks.empty() ? all : all.array("ranks", ranks);
}

std::string infoText(const Info& info) {
    std::string shown = info.ranks.empty() ? "Devices\n" + devicesText(info.devices) : "";
    for (size_t number = 0; number < info.ranks.size(); ++number) {
        const RankReport& rank = info.ranks[number];
        shown += text("{}Devices of rank {} on {}\n{}", number > 0 ? "\n" : "", number, rank.host,
                      rank.failure.empty() ? devicesText(rank.devices) : text("  none: {}\n", rank.failure));
    }
    shown += text("\nProfile: {}{}\n", info.store->enabled() ? info.store->path() : "off",
                  info.store->newer() ? " (written by a later release; left untouched, and not used)" : "");
    const std::vector<Target>& targets = info.placer.targets;
    if (info.kernels.empty() && std::all_of(targets.begin(), targets.end(), [](const Target& target) {
            return target.learned.rates.empty();
        }))
        return shown + "\nNothing is learned yet. Pyre learns from every call that a program makes; "
                       "to teach it now, run: pyre train";
    for (const Op op : kOps)
        shown += ratesText(info.placer, op);
    shown += kernelsText(info.kernels);
    shown.pop_back();
    return shown;
}

} // namespace pyre
