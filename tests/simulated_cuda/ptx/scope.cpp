#include "tests/simulated_cuda/ptx/scope.h"

#include "tests/simulated_cuda/ptx/tokens.h"

namespace sim::ptx {
namespace {

constexpr uint64_t kDynamicSharedAlignment = 16;

uint64_t place(uint64_t& used, uint64_t bytes, uint64_t alignment) {
    const uint64_t offset = (used + alignment - 1) / alignment * alignment;
    used = offset + bytes;
    return offset;
}

} // namespace

std::optional<Type> Type::named(std::string_view name) {
    if (name == "pred")
        return Type{Predicate, 1};
    const size_t kind = name.empty() ? std::string_view::npos : std::string_view("busf").find(name[0]);
    if (kind == std::string_view::npos)
        return {};
    const std::string_view width = name.substr(1);
    if (width == "32" || width == "64" || (kind != Float && (width == "8" || width == "16")))
        return Type{static_cast<Kind>(kind), static_cast<unsigned>(numberOf(width))};
    return {};
}

void Scope::declareRegisters(std::string_view name, Type type, std::optional<uint64_t> count) {
    blocks.back().declared[name] = {type, count};
}

void Scope::declare(std::string_view name, Variable variable) {
    if (variable.space == Space::Parameter) {
        variable.address = place(kernel.parameterBytes, variable.bytes, variable.alignment);
        kernel.parameters.push_back({*variable.address, variable.bytes});
    }
    variables[name] = variable;
}

std::optional<Register> Scope::findRegister(std::string_view name) {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
        if (const auto used = block->used.find(name); used != block->used.end())
            return used->second;
        auto found = block->declared.find(name);
        if (found == block->declared.end() || found->second.count) {
            found = stem == name ? block->declared.end() : block->declared.find(stem);
            if (found == block->declared.end() ||
                numberOf(name.substr(stem.size())) >= found->second.count.value_or(0))
                continue;
        }
        return block->used[name] = {scratch(), found->second.type};
    }
    return {};
}

Slot Scope::valueOf(std::string_view name) {
    if (const auto found = findRegister(name))
        return found->slot;
    if (const auto found = variables.find(name); found != variables.end())
        return addressOf(found->second);
    if (const auto found = special(name))
        return *found;
    refuse("unknown name '" + std::string(name) + "'");
}

Slot Scope::constant(uint64_t value) {
    const auto [entry, isNew] = constants.try_emplace(value, kernel.slots);
    if (isNew)
        kernel.constants.push_back({scratch(), value});
    return entry->second;
}

std::optional<Slot> Scope::special(std::string_view name) {
    if (name == "WARP_SZ")
        return constant(kWarpSize);
    if (name == "%laneid")
        return kernel.specials.emplace_back(SpecialSlot{scratch(), Special::Lane, 0}).slot;
    static constexpr std::pair<std::string_view, Special> kVectors[] = {{"%tid.", Special::Thread},
                                                                        {"%ntid.", Special::BlockSize},
                                                                        {"%ctaid.", Special::Block},
                                                                        {"%nctaid.", Special::GridSize}};
    const auto axis = static_cast<unsigned>(name.back() - 'x');
    for (const auto& [stem, which] : kVectors) {
        if (axis < 3 && name.substr(0, name.size() - 1) == stem)
            return kernel.specials.emplace_back(SpecialSlot{scratch(), which, axis}).slot;
    }
    return {};
}

Slot Scope::addressOf(Variable& variable) {
    if (variable.dynamic) {
        if (!dynamicShared)
            dynamicShared = scratch();
        return *dynamicShared;
    }
    if (!variable.address) {
        variable.address = variable.space == Space::Shared
                               ? kSharedBase + place(kernel.sharedBytes, variable.bytes, variable.alignment)
                               : place(kernel.localBytes, variable.bytes, variable.alignment);
    }
    return constant(*variable.address);
}

void Scope::finish() {
    if (dynamicShared)
        kernel.constants.push_back(
            {*dynamicShared, kSharedBase + place(kernel.sharedBytes, 0, kDynamicSharedAlignment)});
}

} // namespace sim::ptx
