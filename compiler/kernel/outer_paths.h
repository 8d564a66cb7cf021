// Names for outer values by the way to them, such as `loans[...].rate`. Unlike an OuterSet, a path reads no
// data until it is asked what it leads to, so following one into a large table costs nothing.
#pragma once

#include "compiler/kernel/outer_data.h"

namespace ash::kernel {

class OuterPaths {
public:
    using Path = uint32_t;

    // For ways that are too long or too many to tell apart. It may lead to anything.
    static constexpr Path kAnywhere = 0;

    struct Step {
        enum class Kind : uint8_t {
            Item, // any element of an array, or value of a map
            Key,
            Capture,
            Function, // stays at a function, and leads nowhere from anything else
        };

        Kind kind = Kind::Item;
        size_t index = 0;
        String* key = nullptr;

        auto operator<=>(const Step&) const = default;
    };

    // Each answer becomes an assumption of `outer`.
    explicit OuterPaths(OuterData& outer) : outer(outer) {}

    // A variable, or a constant in the code. It outlives the translation.
    Path from(const Value& home);

    // Nothing if that is known to lead to no array, map or function.
    std::optional<Path> follow(Path path, Step step);

    // Neither takes kAnywhere.
    bool leadsToContainer(Path path) { return leadsTo(path, kContainers); }
    const std::vector<const Prototype*>& functionsAt(Path path);

private:
    struct Way {
        const Value* home = nullptr;
        std::vector<Step> steps{};

        auto operator<=>(const Way&) const = default;
    };

    Path numberOf(const Way& way);
    bool leadsTo(Path path, TypeSet types);

    OuterData& outer;
    std::vector<Way> ways{{}};
    std::map<Way, Path> numbers;
    std::map<Path, std::vector<const Prototype*>> functions;
    std::set<std::pair<Path, TypeSet>> deadEnds;
};

} // namespace ash::kernel
