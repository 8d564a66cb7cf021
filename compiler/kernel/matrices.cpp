#include "compiler/kernel/matrices.h"

#include "compiler/kernel/containers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"

namespace ash::kernel {

Numbers flatArray(Context& cx, const Symbolic& value) {
    const Symbolic array = narrow(cx, value, kArrays);
    const TypeSet types = array.isRefused() ? 0 : elementTypes(cx, array);
    if ((types & kArrays) == 0 && (types == 0 || (types & kNumbers) != 0))
        return numbersOf(cx, array);
    cx.refuse(cx.builtinName() + " of an array that holds more than numbers",
              "apply it to each row by itself");
    return {cx.emit(Op::Sample)};
}

std::optional<Matrix> matrixOf(Context& cx, const Symbolic& array) {
    if (array.isLocal() && cx.objectOf(array).kind == Object::Kind::Buffer) {
        // Its rows were all made outside the sample.
        const Object buffer = cx.objectOf(array);
        cx.require(cx.emit(Op::Less, cx.whole(0), lengthOf(cx, array)));
        return Matrix{lengthOf(cx, array), [&cx, buffer](Ref index) {
                          return flatArray(cx,
                                           fromStored(cx, buffer, cx.emit(Op::Load, buffer.storage, index)));
                      }};
    }
    if (array.isLocal()) {
        std::vector<Numbers> rows;
        for (const Symbolic& row : std::vector(cx.objectOf(array).items))
            rows.push_back(flatArray(cx, row));
        if (rows.size() > kShortArray)
            return std::nullopt;
        return Matrix{cx.whole(rows.size()),
                      [&cx, rows](Ref index) { return rows[cx.draft.bitsOf(index).value_or(0)]; }};
    }
    // Among several outer arrays, some may be empty.
    if (!array.outer->only)
        cx.require(cx.emit(Op::Less, cx.whole(0), lengthOf(cx, array)));
    const bool mixed = (cx.outer.child(cx.outer.child(*array.outer, {}), {}).types & ~kNumbers) != 0;
    const Numbers table = outerNumbers(cx, array.ref, false);
    return Matrix{lengthOf(cx, array), [&cx, table, mixed](Ref index) {
                      const Ref word = outerWord(cx, cx.emit(Op::Add, table.position, index), kArrays);
                      return outerNumbers(cx, word, mixed);
                  }};
}

Ref columnsOf(Context& cx, const Matrix& matrix) {
    const Ref columns = matrix.row(cx.whole(0)).length;
    cx.require(cx.emit(Op::Less, cx.whole(0), columns));
    forEachIndex(cx, matrix.rows,
                 [&](Ref row) { cx.require(cx.emit(Op::Equal, matrix.row(row).length, columns)); });
    return columns;
}

} // namespace ash::kernel
