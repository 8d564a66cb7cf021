#include "compiler/kernel/context.h"

#include <algorithm>

namespace ash::kernel {

namespace {

constexpr size_t kMostObstacles = 20;
constexpr size_t kObjectsPerStep = 4; // that are copied with the state

} // namespace

std::string Obstacle::text() const {
    const std::string place = file ? file->name + ":" + std::to_string(file->lineOf(span.offset)) + ": " : "";
    return place + what + "; " + advice;
}

bool Obstacle::isSameAs(const Obstacle& other) const {
    return what == other.what && file == other.file &&
           (!file || file->lineOf(span.offset) == file->lineOf(other.span.offset));
}

Ref Context::math(ir::MathFunction function, Ref a, Ref b) {
    return draft.add({Op::Math, ir::Type::Real, a, b, kNoRef, static_cast<uint64_t>(function)});
}

void Context::moveTo(const SourceFile* source, Span where) {
    if (!source || source->builtin)
        return;
    file = source;
    span = where;
    const auto number = static_cast<size_t>(std::ranges::find(files, source) - files.begin());
    if (number == files.size())
        files.push_back(source);
    draft.place = {static_cast<uint32_t>(number), source->lineOf(where.offset)};
}

std::string Context::builtinName() const {
    const Builtin* named = builtin;
    for (auto frame = frames.rbegin(); frame->prototype && frame->prototype->file->builtin; ++frame)
        named = frame->prototype->file->builtin;
    return "`" + std::string(named->name()) + "`";
}

Symbolic Context::refuse(std::string what, std::string advice) {
    Obstacle obstacle{std::move(what), std::move(advice), file, span};
    if (!reachable)
        return Symbolic::refused();
    if (approach.handsOver && !unsettled)
        unsettled = std::move(obstacle);
    else if (!approach.handsOver && obstacles.size() < kMostObstacles &&
             std::ranges::none_of(obstacles, [&](const Obstacle& other) { return other.isSameAs(obstacle); }))
        obstacles.push_back(std::move(obstacle));
    return Symbolic::refused();
}

void Context::handOver(const Obstacle& reason) {
    const auto site = static_cast<size_t>(
        std::ranges::find_if(sites, [&](const Obstacle& other) { return other.isSameAs(reason); }) -
        sites.begin());
    if (site == ir::kMaxSites)
        throw TooLarge{};
    if (site == sites.size())
        sites.push_back(reason);
    draft.add({.op = Op::HandOver, .bits = site});
    reachable = false;
}

Symbolic Context::fail() {
    require(draft.truth(false));
    return Symbolic::refused();
}

Symbolic Context::failOnType() {
    shortcuts.skipsBranches = true;
    return fail();
}

void Context::require(Ref condition) {
    const std::optional<uint64_t> known = draft.bitsOf(condition);
    if (known != 1 && attempt) {
        // Unlike a failure, this lets the device go on with later samples.
        Region* const outside = draft.here;
        const bool wasReachable = reachable;
        if (!known)
            draft.fork(emit(Op::Not, condition));
        handOver(*attempt);
        draft.here = outside;
        reachable = wasReachable;
    } else if (known != 1) {
        emit(Op::Require, condition);
    }
    if (known == 0)
        reachable = false;
}

void Context::leaveToHost(std::string what, std::string advice) {
    if (!shortcuts.leftToHost)
        shortcuts.leftToHost = {std::move(what), std::move(advice), file, span};
}

Symbolic Context::newLocal(Object object) {
    const TypeSet types = object.kind == Object::Kind::Record    ? kMaps
                          : object.kind == Object::Kind::Closure ? kFunctions
                                                                 : kArrays;
    state.objects.push_back(std::move(object));
    return {.form = Symbolic::Form::Local,
            .types = types,
            .object = static_cast<uint32_t>(state.objects.size() - 1)};
}

Edge Context::suspend() {
    steps += state.objects.size() / kObjectsPerStep;
    reachable = false;
    return {draft.tail(), state};
}

} // namespace ash::kernel
