#include "compiler/kernel/outer_paths.h"

#include "vm/scan.h"

#include <algorithm>

namespace ash::kernel {

namespace {

constexpr size_t kMostSteps = 6;
constexpr size_t kMostPaths = 4096;

using Step = OuterPaths::Step;

// Whether the test holds for every array, map and function that the steps lead to.
template <typename Test>
bool holdsForAll(Value value, std::span<const Step> steps, const Test& test) {
    if (!value.isObject() || value.isString())
        return true;
    if (steps.empty())
        return test(value);
    const Step& step = steps[0];
    const auto goOn = [&](Value next) { return holdsForAll(next, steps.subspan(1), test); };
    if (value.isFunction()) {
        Function& function = *value.function();
        if (step.kind == Step::Kind::Function)
            return goOn(value);
        return step.kind != Step::Kind::Capture || step.index >= function.prototype->captures ||
               goOn(function.captured()[step.index]);
    }
    if (value.isArray())
        return step.kind != Step::Kind::Item || !holdsTypeFrom(Type::Array, value.array()->elements()) ||
               std::ranges::all_of(value.array()->elements(), goOn);
    if (step.kind == Step::Kind::Key) {
        const Value* found = value.map()->find(step.key);
        return !found || goOn(*found);
    }
    bool holds = true;
    if (step.kind == Step::Kind::Item)
        value.map()->forEach([&](String*, Value item) { holds = holds && goOn(item); });
    return holds;
}

} // namespace

OuterPaths::Path OuterPaths::numberOf(const Way& way) {
    if (const auto known = numbers.find(way); known != numbers.end())
        return known->second;
    if (ways.size() == kMostPaths)
        return kAnywhere;
    ways.push_back(way);
    return numbers[way] = static_cast<Path>(ways.size() - 1);
}

OuterPaths::Path OuterPaths::from(const Value& home) {
    return numberOf({&home});
}

std::optional<OuterPaths::Path> OuterPaths::follow(Path path, Step step) {
    if (path == kAnywhere)
        return path;
    Way way = ways[path];
    // A key that comes again is a loop that follows links.
    if (way.steps.size() == kMostSteps ||
        (step.kind == Step::Kind::Key && std::ranges::count(way.steps, step) != 0))
        return leadsTo(path, kContainers | kFunctions) ? std::optional(kAnywhere) : std::nullopt;
    way.steps.push_back(step);
    return numberOf(way);
}

bool OuterPaths::leadsTo(Path path, TypeSet types) {
    if (deadEnds.contains({path, types}))
        return false;
    const auto isDeadEnd = [way = ways[path], types] {
        return holdsForAll(*way.home, way.steps,
                           [&](Value object) { return (setOf(object.type()) & types) == 0; });
    };
    if (!isDeadEnd())
        return true;
    deadEnds.emplace(path, types);
    outer.assume(isDeadEnd);
    return false;
}

const std::vector<const Prototype*>& OuterPaths::functionsAt(Path path) {
    const auto [entry, added] = functions.try_emplace(path);
    std::vector<const Prototype*>& found = entry->second;
    if (!added)
        return found;
    const Way& way = ways[path];
    const auto isAmong = [](const std::vector<const Prototype*>& known, Value object) {
        return !object.isFunction() || std::ranges::count(known, object.function()->prototype) != 0;
    };
    holdsForAll(*way.home, way.steps, [&](Value object) {
        if (!isAmong(found, object))
            found.push_back(object.function()->prototype);
        return true;
    });
    outer.assume([way, found, isAmong] {
        return holdsForAll(*way.home, way.steps, [&](Value object) { return isAmong(found, object); });
    });
    return found;
}

} // namespace ash::kernel
