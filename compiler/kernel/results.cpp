// shape.h has the layout of a row.
#include "compiler/kernel/results.h"

#include "compiler/kernel/collector.h"
#include "compiler/kernel/containers.h"
#include "compiler/kernel/heap_maps.h"
#include "compiler/kernel/numbers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/storing.h"

#include <algorithm>

namespace ash::kernel {

namespace {

// What is yielded is copied, but only at the outermost level.
Symbolic outermostCopy(Context& cx, const Symbolic& value) {
    if (value.isLocal() || value.isRefused())
        return value;
    if (value.types == kArrays)
        return makeArrayOf(cx, lengthOf(cx, value), [&](Ref index) { return elementOf(cx, value, index); });
    return value.pool ? value : localCopy(cx, value, std::nullopt).value_or(value);
}

// Only the heap can tell that an object stands in two places. It also takes maps of any size.
void moveSharedObjects(Context& cx, const Symbolic& value, std::set<uint32_t>& seen) {
    if (!value.isLocal())
        return;
    if (!seen.insert(value.object).second || cx.objectOf(value).keys.size() > kMostSharedKeys)
        return void(storable(cx, value));
    for (const Symbolic& item : std::vector(cx.objectOf(value).items))
        moveSharedObjects(cx, item, seen);
}

class Writer {
public:
    explicit Writer(Context& cx) : cx(cx) {}

    void run(const Symbolic& result, Translation& translation) {
        if (!canStore(cx, result))
            return void(result.isComputedString()
                            ? refuseComputedString(cx)
                            : cx.refuse("a result that holds a lambda or string made here",
                                        "yield the numbers that it is made from"));
        const Symbolic copy = outermostCopy(cx, current(cx, result));
        std::set<uint32_t> seen;
        moveSharedObjects(cx, copy, seen);
        Shape& shape = translation.shape = write(current(cx, copy), true);
        translation.fixedWidth = std::max<size_t>(width, 1);
        if (buffers.empty() && pools.empty())
            return;
        translation.widthWord = cx.outer.addArgument(Value(0.0));
        room = {cx, cx.draft.argument(ir::Type::Whole, *translation.widthWord)};
        const Var next(wholeTerm(cx, width));
        for (const Object& buffer : buffers)
            writeCells(next, {buffer.storage}, {cx, buffer.items[0].ref}, buffer.holds);
        while (shape.pools.size() < pools.size())
            shape.pools.push_back(shapeOf(*pools[shape.pools.size()]));
        markObjects(cx, roots, pools);
        for (size_t i = 0; i < pools.size(); ++i)
            writePool(next, *pools[i], shape.pools[i]);
    }

private:
    Encoding encodingOf(const Contents& contents) {
        if (contents.outer) {
            cx.outer.keepObjects();
            cx.comparesIdentity = {"a result that holds a copy of an array or map",
                                   "yield numbers, or new arrays and maps of them", cx.file, cx.span};
        }
        if (!contents.pool)
            return {contents.types};
        Pool* const pool = rootOf(contents.pool);
        const auto number = static_cast<size_t>(std::ranges::find(pools, pool) - pools.begin());
        if (number == pools.size())
            pools.push_back(pool);
        return {contents.types, number};
    }

    PoolShape shapeOf(const Pool& pool) {
        PoolShape shape{pool.length ? cx.draft.bitsOf(*pool.length) : std::nullopt};
        if (pool.holdsMaps() && pool.isByIndex && pool.keys.size() <= kMostSharedKeys)
            shape.keys = cx.vm.program.keyTable(pool.keys);
        shape.writesKeys = pool.holdsMaps() && !shape.keys;
        for (const Contents& slot : pool.slots)
            shape.slots.push_back(encodingOf(slot));
        return shape;
    }

    void output(Term column, Term real) { cx.emit(Op::Output, column.ref, real.ref); }

    // `cell` is a number, or else a boxed word as a Real.
    void encode(Term column, Term cell, TypeSet types) {
        if (types == kNumbers)
            return output(column, cell);
        const Term word = cell.apply(Op::BitsOf);
        const Term code = toReal(word - wholeTerm(cx, Encoding::kLeastTag));
        if ((types & kNumbers) == 0)
            return output(column, code);
        const Term isNumber(cx, hasType(cx, word.ref, kNumbers));
        output(column, select(isNumber, code.like(0), code));
        output(column + 1, select(isNumber, cell, code.like(0)));
    }

    Shape write(const Symbolic& value, bool isOutermost) {
        if (value.isRefused())
            return {};
        if (value.isLocal())
            return writeObject(cx.objectOf(value), isOutermost);
        const Encoding encoding = encodingOf(value.contents());
        encode(wholeTerm(cx, width), value.types == kNumbers ? Term(cx, value.ref) : boxed(cx, value),
               value.types);
        width += encoding.width();
        roots.push_back({value.contents(), value.ref});
        return {.encoding = encoding};
    }

    Shape writeObject(const Object& object, bool isOutermost) {
        if (object.readOnly && !isOutermost)
            return insistOnIdentity(cx), Shape{};
        if (object.kind == Object::Kind::Buffer) {
            output(wholeTerm(cx, width++), toReal({cx, object.items[0].ref}));
            buffers.push_back(object);
            roots.push_back({object.holds, kNoRef, object.storage, object.items[0].ref});
            return {.kind = Shape::Kind::Elements, .encoding = encodingOf(object.holds)};
        }
        Shape shape{Shape::Kind::List};
        if (object.kind == Object::Kind::Record)
            shape = {.kind = Shape::Kind::Record, .keys = cx.vm.program.keyTable(object.keys)};
        for (const Symbolic& item : object.items)
            shape.parts.push_back(write(item, false));
        return shape;
    }

    // The first of so many places of the row.
    Term take(const Var& next, Term count) {
        const Term first = next.get();
        const Term end = first + count;
        handOverUnless(end <= room,
                       {"a result that is far longer than those before it", "yield a summary of it"});
        next.set(end);
        return first;
    }

    void writeCells(const Var& next, const Cells& cells, Term count, const Contents& contents,
                    const Cells* keys = nullptr) {
        const int step = static_cast<int>(Encoding{contents.types}.width()) + (keys ? 1 : 0);
        const Term first = take(next, count * step);
        countTo(count, [&](Term i) {
            const Term column = first + i * step;
            if (keys)
                encode(column, (keyAt(*keys, i) | wholeTerm(cx, Encoding::kLeastTag)).apply(Op::FromBits),
                       kStrings);
            encode(keys ? column + 1 : column, cells.load(i), contents.types);
        });
    }

    void writePool(const Var& next, Pool& pool, const PoolShape& shape) {
        if (shape.writesKeys)
            reserveCells(pool, Var(cx, pool.storage.cellsUsed).get(), true);
        forEachHeader(cx, pool, [&](const HeapObject& object, Term isMarked) {
            when(isMarked, [&] { writeStored(next, object, shape); });
        });
        output(take(next, wholeTerm(cx, 1)), realTerm(cx, 0));
    }

    void writeStored(const Var& next, const HeapObject& object, const PoolShape& shape) {
        const Term first = take(next, wholeTerm(cx, shape.length ? 1 : 2));
        output(first, toReal(object.handle));
        if (!shape.length)
            output(first + 1, toReal(object.length()));
        const Cells cells = object.cells();
        const Cells keys = object.keys();
        const std::vector<Contents>& slots = object.pool->slots;
        if (!object.pool->isByIndex)
            return writeCells(next, cells, object.length(), slots[0], shape.writesKeys ? &keys : nullptr);
        for (size_t i = 0; i < slots.size(); ++i) {
            const Cells key = keys.from(wholeTerm(cx, i * kKeyWords));
            writeCells(next, cells.from(wholeTerm(cx, i)), wholeTerm(cx, 1), slots[i],
                       shape.writesKeys ? &key : nullptr);
        }
    }

    Context& cx;
    size_t width = 0; // of the fixed part
    Term room;
    std::vector<Object> buffers;
    std::vector<HeapRoot> roots;
    std::vector<Pool*> pools;
};

} // namespace

void writeResult(Context& cx, const Symbolic& result, Translation& translation) {
    Writer(cx).run(result, translation);
}

} // namespace ash::kernel
