#include "compiler/kernel/draft.h"

#include "runtime/ir/builder.h"
#include "runtime/ir/evaluate.h"

#include <algorithm>
#include <array>

namespace ash::kernel {

namespace {

constexpr size_t kMostNodes = 2'000'000; // those of discarded attempts included
constexpr size_t kDeepestRegion = 1000;
constexpr size_t kDeepestValue = 40;
constexpr size_t kSizeOfExpansion = 40;      // instructions in a typical math function or draw
constexpr size_t kSizeOfLongExpansion = 200; // far fewer than it has, since its copies share their code

bool encloses(const Region* outer, const Region* inner) {
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != nullptr;
}

} // namespace

Draft::Draft() {
    here = &regions.emplace_back();
}

Ref Draft::constant(ir::Type type, uint64_t bits) {
    const auto [entry, added] = constants.try_emplace({type, bits}, static_cast<Ref>(nodes.size()));
    if (added)
        nodes.push_back({{.op = Op::Constant, .type = type, .bits = bits}, &regions.front()});
    return entry->second;
}

std::optional<uint64_t> Draft::bitsOf(Ref ref) const {
    const ir::Instruction& instruction = nodes[ref].instruction;
    return instruction.op == Op::Constant ? std::optional(instruction.bits) : std::nullopt;
}

std::optional<double> Draft::realOf(Ref ref) const {
    const std::optional<uint64_t> bits = bitsOf(ref);
    return bits ? std::optional(std::bit_cast<double>(*bits)) : std::nullopt;
}

Ref Draft::emit(Op op, Ref a, Ref b, Ref c) {
    const auto typeOr = [&](Ref ref) { return ref == kNoRef ? ir::Type::None : typeOf(ref); };
    const auto bitsOr = [&](Ref ref) { return ref == kNoRef ? std::optional<uint64_t>(0) : bitsOf(ref); };
    const ir::Type type = ir::resultType(op, typeOr(a), typeOr(b));
    if (ir::isCalculable(op)) {
        const auto [x, y, z] = std::array{bitsOr(a), bitsOr(b), bitsOr(c)};
        if (op == Op::Select && x)
            return *x != 0 ? b : c;
        if (x && y && z)
            return constant(type, ir::calculate(op, typeOf(a), *x, *y, *z));
        if (op == Op::Not && nodes[a].instruction.op == Op::Not)
            return nodes[a].instruction.a;
    }
    return add({op, type, a, b, c});
}

Ref Draft::add(ir::Instruction instruction) {
    if (nodes.size() > kMostNodes)
        throw TooLarge{};
    const bool isLong =
        instruction.op == Op::Math && ir::isLong(static_cast<ir::MathFunction>(instruction.bits));
    expandedSize += isLong ? kSizeOfLongExpansion : ir::isExpanded(instruction.op) ? kSizeOfExpansion : 1;
    instruction.place = place;
    nodes.push_back({instruction, here});
    return here->statements.emplace_back(static_cast<Ref>(nodes.size() - 1));
}

Ref Draft::addAtTop(ir::Instruction instruction) {
    instruction.place = place;
    nodes.push_back({instruction, &regions.front()});
    return prologue.emplace_back(static_cast<Ref>(nodes.size() - 1));
}

Ref Draft::argument(ir::Type type, size_t word) {
    return addAtTop({Op::Data, type, whole(word)});
}

Ref Draft::array() {
    return addAtTop({Op::Array});
}

Ref Draft::growingArray() {
    const Ref added = array();
    arrayLengths[added] = UINT64_MAX;
    return added;
}

Ref Draft::counter(uint64_t first) {
    return addAtTop({Op::Variable, ir::Type::Whole, whole(first)});
}

void Draft::reserveIfRead(Ref array, Ref length) {
    add({Op::Reserve, ir::Type::None, length, array, kNoRef, kOnlyIfRead});
}

void Draft::reserve(Ref array, Ref length) {
    uint64_t& longest = arrayLengths[array];
    longest = std::max(longest, bitsOf(length).value_or(UINT64_MAX));
    add({Op::Reserve, ir::Type::None, length, array});
}

Region* Draft::newRegion(Ref owner) {
    if (here->depth == kDeepestRegion)
        throw TooLarge{};
    return &regions.emplace_back(Region{here, owner, here->depth + 1});
}

Region* Draft::enter(Op op) {
    const Ref owner = add({op});
    return here = nodes[owner].body = newRegion(owner);
}

Region* Draft::fork(Ref condition, bool isSeldom) {
    const Ref owner = add({.op = Op::If, .a = condition, .bits = isSeldom ? ir::kSeldom : 0});
    nodes[owner].otherwise = newRegion(owner);
    here = nodes[owner].body = newRegion(owner);
    return nodes[owner].otherwise;
}

Region* Draft::tail() {
    return enter(Op::Block);
}

Region* Draft::gather(std::span<Region* const> tails) {
    Region* meeting = tails[0];
    for (const Region* other : tails)
        while (!encloses(meeting, other))
            meeting = meeting->parent;
    for (Region* region = meeting; region; region = region->parent)
        if (region->finishedLoop)
            meeting = region->parent;
    here = meeting;

    if (meeting == tails[0]) {
        // Drop an empty tail, or code without branches would nest deeper at every jump.
        if (here->statements.empty() && nodes[here->owner].instruction.op == Op::Block &&
            here->parent->statements.back() == here->owner) {
            here = here->parent;
            here->statements.pop_back();
        }
        return nullptr;
    }

    auto first = meeting->statements.end();
    for (const Region* region : tails) {
        while (region->parent != meeting)
            region = region->parent;
        const auto latest =
            std::find(meeting->statements.rbegin(), meeting->statements.rend(), region->owner);
        first = std::min(first, latest.base() - 1);
    }
    std::vector<Ref> enclosed(first, meeting->statements.end());
    meeting->statements.erase(first, meeting->statements.end());
    Region* body = enter(Op::Block);
    here = meeting;
    nodes[body->owner].instruction.place = nodes[enclosed.front()].instruction.place;
    for (const Ref statement : enclosed) {
        nodes[statement].home = body;
        for (Region* inner : {nodes[statement].body, nodes[statement].otherwise})
            if (inner)
                inner->parent = body;
    }
    body->statements = std::move(enclosed);
    return body;
}

Ref Draft::declareBeforeLast(ir::Type type) {
    const Ref variable = emit(Op::Variable, constant(type, 0));
    std::iter_swap(here->statements.end() - 1, here->statements.end() - 2);
    nodes[variable].instruction.place = nodes[here->statements.back()].instruction.place;
    return variable;
}

bool Draft::isAtTop(Ref ref) const {
    return ref == kNoRef || bitsOf(ref) || std::ranges::binary_search(prologue, ref);
}

Ref Draft::valueNumber(Ref ref, size_t depth) {
    if (isAtTop(ref))
        return ref;
    ir::Instruction value = nodes[ref].instruction;
    if (depth == kDeepestValue || (!ir::isCalculable(value.op) && value.op != Op::Data))
        return ref;
    if (const auto known = valueNumbers.find(ref); known != valueNumbers.end())
        return known->second;
    bool isInvariant = value.op != Op::Data; // its index may be out of bounds elsewhere
    for (size_t i = 0; i < value.operandCount(); ++i)
        isInvariant &= isAtTop(value.operand(i) = valueNumber(value.operand(i), depth + 1));
    const auto [entry, added] =
        computations.try_emplace({value.op, value.type, value.a, value.b, value.c, value.bits}, ref);
    if (added && isInvariant)
        entry->second = addAtTop(value);
    return valueNumbers[ref] = entry->second;
}

std::optional<Ref> Draft::invariant(Ref ref) {
    const Ref value = valueNumber(ref);
    return isAtTop(value) ? std::optional(value) : std::nullopt;
}

bool Draft::isVisible(Ref ref) const {
    return encloses(nodes[ref].home, here);
}

} // namespace ash::kernel
