#include "compiler/kernel/context.h"

#include <algorithm>

namespace ash::kernel {

namespace {

constexpr size_t kMostObstacles = 20;

} // namespace

std::string Obstacle::text() const {
    const std::string place = file ? file->name + ":" + std::to_string(file->lineOf(span.offset)) + ": " : "";
    return place + what + "; " + advice;
}

Ref Context::math(ir::MathFunction function, Ref a, Ref b) {
    return draft.add({Op::Math, ir::Type::Real, a, b, kNoRef, static_cast<uint64_t>(function)});
}

void Context::moveTo(const SourceFile* source, Span where) {
    file = source;
    span = where;
    const auto number = static_cast<size_t>(std::ranges::find(files, source) - files.begin());
    if (number == files.size())
        files.push_back(source);
    draft.place = {static_cast<uint32_t>(number), source->lineOf(where.offset)};
}

Known Context::refuse(std::string what, std::string advice) {
    const auto isSame = [&](const Obstacle& other) {
        return other.what == what && other.file == file &&
               (!file || file->lineOf(other.span.offset) == file->lineOf(span.offset));
    };
    if (alive && obstacles.size() < kMostObstacles && std::ranges::none_of(obstacles, isSame))
        obstacles.push_back({std::move(what), std::move(advice), file, span});
    return Known::refused();
}

Known Context::fail() {
    require(draft.truth(false));
    return Known::refused();
}

Known Context::failOnType() {
    reliance.dropsPaths = true;
    return fail();
}

void Context::require(Ref condition) {
    const std::optional<uint64_t> known = draft.bitsOf(condition);
    if (known != 1)
        emit(Op::Require, condition);
    if (known == 0)
        alive = false;
}

void Context::handOver(std::string what, std::string advice) {
    if (!reliance.handOver)
        reliance.handOver = {std::move(what), std::move(advice), file, span};
}

Known Context::adopt(Object object) {
    const TypeSet types = object.kind == Object::Kind::Record    ? kMaps
                          : object.kind == Object::Kind::Closure ? kFunctions
                                                                 : kArrays;
    state.objects.push_back(std::move(object));
    return {.form = Known::Form::Local,
            .types = types,
            .object = static_cast<uint32_t>(state.objects.size() - 1)};
}

Edge Context::leave() {
    alive = false;
    return {draft.tail(), state};
}

} // namespace ash::kernel
