#include "runtime/placement/target.h"

#include "runtime/support/text.h"

namespace pyre {

const char* nameOf(Kind kind) {
    constexpr const char* kNames[] = {"cpu", "cuda", "vulkan", "mpi", "host"};
    return kNames[static_cast<size_t>(kind)];
}

std::string_view kindOfId(std::string_view id) {
    return id.substr(0, id.find(':'));
}

std::optional<TargetFilter> TargetFilter::parse(std::string_view list) {
    TargetFilter filter;
    for (std::string_view entry : split(list, ',')) {
        entry.remove_prefix(std::min(entry.find_first_not_of(' '), entry.size()));
        entry = entry.substr(0, entry.find_last_not_of(' ') + 1);
        const std::string_view kind = kindOfId(entry);
        const bool gpu = kind == nameOf(Kind::Cuda) || kind == nameOf(Kind::Vulkan);
        if (entry == "cpu" || entry == "cpu:1" || entry == "cpu:all" || entry == nameOf(Kind::Mpi) ||
            (gpu && entry == kind)) {
            filter.entries.emplace_back(entry);
            continue;
        }
        const auto index = gpu ? parseNumber<unsigned>(entry.substr(kind.size() + 1)) : std::nullopt;
        if (!index)
            return std::nullopt;
        filter.entries.push_back(text("{}:{}", kind, *index));
    }
    return filter;
}

bool TargetFilter::allowsSome(Kind kind) const {
    return entries.empty() || std::any_of(entries.begin(), entries.end(), [&](const std::string& entry) {
               return kindOfId(entry) == nameOf(kind);
           });
}

bool TargetFilter::names(std::string_view id) const {
    return std::any_of(entries.begin(), entries.end(),
                       [&](const std::string& entry) { return entry == id || entry == kindOfId(id); });
}

} // namespace pyre
