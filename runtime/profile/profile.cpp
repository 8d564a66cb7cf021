#include "runtime/profile/profile.h"

#include "runtime/support/text.h"

#include <utility>

namespace pyre {

namespace {

constexpr std::string_view kHeader = "pyre-profile ";
constexpr size_t kLongestKeyPart = 160;
constexpr size_t kLongestLine = 1024;

// Reads one line's fields in order, and remembers whether any was wrong.
class Fields {
public:
    explicit Fields(std::string_view line) : rest(line), sound(line.size() <= kLongestLine) {}

    std::string_view word() {
        const std::string_view found = rest.substr(0, rest.find(' '));
        rest.remove_prefix(std::min(found.size() + 1, rest.size()));
        return found;
    }

    template <typename Number>
    Number number(Number least, Number most) {
        const std::optional<Number> value = parseNumber<Number>(word());
        sound = sound && value && *value >= least && *value <= most;
        return value.value_or(least);
    }

    uint64_t whole(uint64_t least = 0, uint64_t most = UINT64_MAX) { return number(least, most); }
    double seconds(double least = 0) { return number(least, 1e7); }

    std::string key() {
        sound = sound && !rest.empty();
        return std::string(std::exchange(rest, {}));
    }

    bool complete() const { return sound && rest.empty(); }

private:
    std::string_view rest;
    bool sound;
};

bool readRate(Fields& fields, DeviceEntry* device) {
    const std::string_view name = fields.word();
    const std::optional<Op> op = opNamed(name, kAllOps);
    Cell cell;
    cell.shape.op = op.value_or(Op::Matmul);
    cell.shape.rows = fields.whole(1);
    cell.shape.depth = fields.whole(1, cell.shape.operation().mostDepth);
    cell.shape.columns = fields.whole(1, cell.shape.operation().twoDimensional ? UINT64_MAX : 1);
    cell.seconds = fields.seconds(1e-12);
    cell.executed = fields.number(0.0, 1e18);
    cell.samples = fields.whole(1, UINT64_MAX / 2);
    if (!op || !fields.complete() || !device)
        return false;
    device->learned.rates.put(cell);
    return true;
}

bool readSeen(Fields& fields, SearchEntry* search) {
    SeenDevice seen{std::string(fields.word()), std::string(fields.word()), fields.whole(0, 1) == 1,
                    fields.key()};
    if (!fields.complete() || !search || search->seen.size() >= kMostDevicesOfAKind)
        return false;
    search->seen.push_back(std::move(seen));
    return true;
}

void readLabel(Fields& fields, Profile& profile, size_t mostEntries) {
    const auto hash = splitKernelKey(std::string(fields.word()) + '|');
    const auto line = static_cast<uint32_t>(fields.whole(0, UINT32_MAX));
    const std::string key = fields.key();
    const std::vector<std::string_view> parts = split(key, '|');
    if (hash && fields.complete() && parts.size() >= 3 && profile.labels.size() < mostEntries)
        profile.labels[hash->first] = {std::string(parts[0]), std::string(parts[1]),
                                       key.substr(parts[0].size() + parts[1].size() + 2), line};
}

Cell merged(const Cell* saved, Cell ours) {
    const uint64_t known = ours.samples - ours.unsaved;
    if (saved && saved->samples > known) {
        // Another process has saved samples that ours do not include.
        const auto theirWeight = static_cast<double>(std::min<uint64_t>(saved->samples - known, 8));
        const auto ourWeight = static_cast<double>(std::clamp<uint64_t>(ours.unsaved, 1, 8));
        const double theirSeconds = saved->seconds * ours.shape.units() / saved->shape.units();
        ours.seconds = (theirWeight + ourWeight) / (theirWeight / theirSeconds + ourWeight / ours.seconds);
    }
    ours.samples = std::max<uint64_t>(1, (saved ? saved->samples : 0) + ours.unsaved);
    return ours;
}

template <typename Entries>
void dropOldest(Entries& entries, size_t most) {
    while (entries.size() > most) {
        entries.erase(std::min_element(entries.begin(), entries.end(), [](const auto& a, const auto& b) {
            return a.second.used < b.second.used;
        }));
    }
}

} // namespace

void Profile::absorb(const Profile& news, uint64_t now, size_t mostEntries) {
    // Newer than every other entry, even one that came from a machine whose clock is ahead.
    for (const auto& [key, device] : devices)
        now = std::max(now, device.used + 1);
    for (const auto& [key, search] : news.searches)
        (searches[key] = search).used = now;
    for (const auto& [key, ours] : news.devices) {
        DeviceEntry& entry = devices[key];
        entry.used = now;
        if (ours.learned.startSeconds > 0) {
            entry.learned.startSeconds = ours.learned.startSeconds;
            entry.learned.idleStarts = ours.learned.idleStarts;
        }
        for (const Op op : kAllOps) {
            for (const Cell& cell : ours.learned.rates.cells(op)) {
                if (cell.changed)
                    entry.learned.rates.put(merged(entry.learned.rates.find(cell.shape), cell));
            }
        }
    }
    for (const auto& [hash, label] : news.labels)
        labels[hash] = label;
    trim(mostEntries);
}

std::optional<Label> Profile::labelOf(uint64_t hash) const {
    const auto found = labels.find(hash);
    return found == labels.end() ? std::nullopt : std::optional(found->second);
}

void Profile::trim(size_t mostEntries) {
    dropOldest(searches, mostEntries);
    dropOldest(devices, mostEntries);
    std::erase_if(labels, [&](const auto& label) {
        const std::string prefix = kernelKey(label.first, "");
        const auto entry = devices.lower_bound(prefix);
        return entry == devices.end() || !entry->first.starts_with(prefix);
    });
}

std::optional<uint64_t> profileVersion(std::string_view contents) {
    if (!contents.starts_with(kHeader))
        return std::nullopt;
    contents.remove_prefix(kHeader.size());
    return parseNumber<uint64_t>(contents.substr(0, contents.find_first_not_of("0123456789")));
}

Profile parseProfile(std::string_view contents, size_t mostEntries) {
    Profile profile;
    if (profileVersion(contents) != kProfileVersion)
        return profile;
    std::vector<std::string_view> lines = split(contents, '\n');
    lines.pop_back(); // empty, unless the file was cut short
    SearchEntry* search = nullptr;
    DeviceEntry* device = nullptr;
    for (const std::string_view line : lines) {
        Fields fields(line);
        const std::string_view type = fields.word();
        if ((type == "rate" && readRate(fields, device)) || (type == "seen" && readSeen(fields, search)))
            continue;
        // After a damaged line, it is not known whom the following ones belong to.
        search = nullptr;
        device = nullptr;
        if (type == "label") {
            readLabel(fields, profile, mostEntries);
            continue;
        }
        const uint64_t used = fields.whole(0, UINT64_MAX / 2);
        const double seconds = fields.seconds();
        const auto idleStarts = static_cast<unsigned>(type == "device" ? fields.whole(0, UINT32_MAX / 2) : 0);
        const std::string key = fields.key();
        if (!fields.complete())
            continue;
        if (type == "search" && profile.searches.size() < mostEntries)
            search = &(profile.searches[key] = {used, seconds, {}});
        else if (type == "device" && profile.devices.size() < mostEntries)
            device = &(profile.devices[key] = {used, {{}, seconds, idleStarts}});
    }
    return profile;
}

std::string profileText(const Profile& profile) {
    std::string contents = text("{}{}\n", kHeader, kProfileVersion);
    for (const auto& [key, search] : profile.searches) {
        contents += text("search {} {:.4g} {}\n", search.used, search.seconds, key);
        for (const SeenDevice& seen : search.seen)
            contents += text("seen {} {} {:d} {}\n", seen.id, seen.uuid, seen.software, seen.key);
    }
    for (const auto& [key, device] : profile.devices) {
        const Learned& learned = device.learned;
        contents +=
            text("device {} {:.4g} {} {}\n", device.used, learned.startSeconds, learned.idleStarts, key);
        for (const Op op : kAllOps) {
            for (const Cell& cell : learned.rates.cells(op)) {
                contents +=
                    text("rate {} {} {} {} {:.5g} {:.5g} {}\n", nameOf(op), cell.shape.rows, cell.shape.depth,
                         cell.shape.columns, cell.seconds, cell.executed, cell.samples);
            }
        }
    }
    for (const auto& [hash, label] : profile.labels)
        contents += text("label {:016x} {} {}\n", hash, label.line,
                         profileKey({label.function, label.builtin, label.file}));
    return contents;
}

std::string kernelKey(uint64_t hash, const std::string& device) {
    return text("{:016x}|{}", hash, device);
}

std::optional<std::pair<uint64_t, std::string>> splitKernelKey(const std::string& key) {
    constexpr ptrdiff_t kHashDigits = 16;
    uint64_t hash = 0;
    const char* end = std::from_chars(key.data(), key.data() + key.size(), hash, 16).ptr;
    if (end - key.data() != kHashDigits || *end != '|')
        return std::nullopt;
    return std::pair(hash, key.substr(kHashDigits + 1));
}

std::string hostKey(const std::string& processor) {
    return profileKey({"host", processor});
}

std::string profileKey(const std::vector<std::string>& parts) {
    std::vector<std::string> shortened;
    shortened.reserve(parts.size());
    for (const std::string& part : parts)
        shortened.push_back(part.substr(0, kLongestKeyPart));
    std::string key = join(shortened, "|");
    std::replace_if(key.begin(), key.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
    return key;
}

} // namespace pyre
