#include "compiler/kernel/outline.h"

#include "compiler/kernel/containers.h"
#include "compiler/kernel/numbers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"

namespace ash::kernel {

namespace {

void writePart(Context& cx, const Symbolic& value, const Outline& outline, Term column) {
    if (!cx.reachable || value.isRefused())
        return;
    if (outline.kind == Outline::Kind::Number) {
        const Ref number = toNumber(cx, value);
        cx.require(cx.emit(Op::Equal, number, number));
        return void(cx.emit(Op::Output, column.ref, number));
    }
    const bool isMap = outline.kind == Outline::Kind::Map;
    const Symbolic whole = narrow(cx, value, isMap ? kMaps : kArrays);
    if (!cx.reachable || whole.isRefused())
        return;
    cx.require(isMap ? cx.emit(Op::Equal, length(cx, whole).ref, cx.real(static_cast<double>(outline.length)))
                     : cx.emit(Op::Equal, lengthOf(cx, whole), cx.whole(outline.length)));

    const bool isTuple = whole.isLocal() && cx.objectOf(whole).kind == Object::Kind::Tuple;
    if (!isMap && !isTuple && outline.parts.size() == 1 && cx.reachable) {
        const Term step = wholeTerm(cx, outline.parts[0].width);
        return forEachIndex(cx, cx.whole(outline.length), [&](Ref index) {
            writePart(cx, elementOf(cx, whole, index), outline.parts[0], column + Term(cx, index) * step);
        });
    }
    for (size_t i = 0, offset = 0; i < outline.length && cx.reachable; offset += outline.part(i++).width) {
        const Symbolic part = isMap ? fieldOf(cx, whole, constantValue(cx, Value(outline.keys[i])))
                                    : elementOf(cx, whole, cx.whole(i));
        writePart(cx, part, outline.part(i), column + wholeTerm(cx, offset));
    }
}

} // namespace

void writeOutcome(Context& cx, const Symbolic& outcome, const Outline& outline) {
    writePart(cx, outcome, outline, wholeTerm(cx, 0));
}

} // namespace ash::kernel
