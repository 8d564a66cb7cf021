#include "compiler/native/analysis/hint_heap.h"
#include "compiler/native/llvm/lowering.h"
#include "vm/limits.h"

namespace ash {

namespace {

std::string fieldMemory(const String* key) {
    std::string kind = "field " + std::string(key->view());
    std::erase(kind, '/'); // two names of one kind merely cost an optimisation
    return kind;
}

} // namespace

Ssa Lowering::lengthOf(Ssa object, TypeSet type) {
    Ssa length = type == kArrays ? ir.load(ir.i32, ir.offset(object, offsetof(Array, count)), kCountMemory)
                 : type == kStrings
                     ? field(ir.i32, object, offsetof(String, length))
                     : field(ir.i32, field(ir.ptr, object, offsetof(Map, table)), offsetof(KeyTable, count));
    ir.setRange(length, uint64_t{1} << 31);
    return ir.cast(LLVMZExt, length, ir.i64);
}

Ssa Lowering::capacityOf(Ssa array) {
    return ir.both(ir.cast(LLVMZExt, field(ir.i32, array, NativeLayout::kCapacity), ir.i64),
                   ir.word(kMaxArrayElements));
}

void Lowering::setLength(Ssa array, Ssa length) {
    ir.store(ir.cast(LLVMTrunc, length, ir.i32), ir.offset(array, offsetof(Array, count)), kCountMemory);
}

Ssa Lowering::elementPlace(Ssa array, Ssa position) {
    return ir.element(ir.i64, field(ir.ptr, array, offsetof(Array, items)), position);
}

Ssa Lowering::byteAt(Ssa string, Ssa position) {
    Ssa place = ir.element(ir.i8, field(ir.ptr, string, offsetof(String, bytes)), position);
    return ir.cast(LLVMZExt, ir.load(ir.i8, place, "text"), ir.i64);
}

Ssa Lowering::itemAt(Ssa object, TypeSet type, Ssa position) {
    if (type == kArrays)
        return ir.load(ir.i64, elementPlace(object, position), kElementMemory);
    Ssa byte = byteAt(object, position);
    return ir.tagged(
        ir.loadConstant(ir.ptr, ir.element(ir.ptr, ir.offset(vm, NativeLayout::kCharacters), byte)),
        kStrings);
}

Ssa Lowering::cellPlace(Place naming) {
    return ir.cast(LLVMIntToPtr, ir.constantOf(*naming.function, naming.index), ir.ptr);
}

std::string Lowering::cellMemory(Place naming) const {
    return "cell " + std::to_string(ir.numberOf(naming.instruction().k.cell));
}

Lowering::Held Lowering::readCell() {
    Ssa value = ir.load(ir.i64, cellPlace(here()), cellMemory(here()));
    if (!plan.result.is(kNumbers))
        return {value, plan.result};
    ir.expect(ir.compare(LLVMIntEQ, value, ir.word(hint().constant.bits())), exit());
    return number(hint().constant);
}

// In `grid[i][j] = x`, the store could be replacing a row, for all that LLVM knows. So in a peeled loop that
// reads objects from arrays, such a read checks at once that it got an object, and the store of a number or
// boolean checks that it replaces none. Then the two cannot meet, and the rows are fetched only once.
bool Lowering::separatesElements() const {
    if (!node->loop || !plan.expectsSuccess || plan.route != Plan::Route::Speculative)
        return false;
    bool readsObjects = false;
    bool storesOthers = false;
    for (uint32_t i = node->loop->first; i <= node->loop->last; ++i) {
        const Action action = operationOf(prototype.code[i]).action;
        const Fact elements{analysed.hints.sites[i].elements};
        readsObjects =
            readsObjects || (action == Action::GetIndex && elements.types != 0 && elements.is(kObjects));
        storesOthers =
            storesOthers || (action == Action::SetIndex && elements.types != 0 && !elements.mayBe(kObjects));
    }
    return readsObjects && storesOthers && hint().elements != 0;
}

// As Heap::allocateCell.
Ssa Lowering::allocate(size_t bytes) {
    Ssa gap = ir.offset(vm, NativeLayout::gapFor(bytes));
    Ssa cell = ir.load(ir.ptr, gap, kVmMemory);
    return ir.choose(
        ir.compare(LLVMIntNE, cell, ir.load(ir.ptr, ir.offset(gap, sizeof(void*)), kVmMemory)),
        [&] {
            ir.store(ir.offset(cell, NativeLayout::cellSizeFor(bytes)), gap, kVmMemory);
            return cell;
        },
        [&] {
            Ssa fresh = ir.callExternal("ash_allocate", ir.ptr, {vm, ir.word(bytes)}, Ir::Effects::Cold);
            ir.expect(LLVMBuildIsNotNull(ir.builder, fresh, ""), failure());
            return fresh;
        });
}

Lowering::Held Lowering::create() {
    const Window window = windowOf(instruction());
    if (window.count > kLongestInlineArray)
        return callThroughRuntime();
    const TypeSet type = plan.result.types;
    const size_t header = type == kFunctions ? sizeof(Function) : type == kMaps ? sizeof(Map) : sizeof(Array);
    const size_t capacity = type == kArrays ? inlineCapacityFor(window.count) : window.count;
    Ssa object = allocate(header + capacity * sizeof(Value));
    Ssa contents = ir.offset(object, header);

    if (type == kArrays) {
        setField(contents, object, offsetof(Array, items));
        setLength(object, ir.word(window.count));
        setField(ir.integer(ir.i32, static_cast<int64_t>(capacity)), object, NativeLayout::kCapacity);
    } else {
        static_assert(offsetof(Map, table) == 0 && offsetof(Function, prototype) == 0);
        setField(ir.cast(LLVMIntToPtr, ir.constantOf(prototype, index), ir.ptr), object, 0);
        if (type == kMaps)
            setField(contents, object, offsetof(Map, values));
    }
    for (uint32_t i = 0; i < window.count; ++i) {
        const std::string kind = type == kArrays ? kElementMemory
                                 : type == kMaps ? fieldMemory(instruction().k.table->keys()[i])
                                                 : kHeaderMemory;
        ir.store(boxed(held(window.first + i)), ir.offset(contents, i * sizeof(Value)), kind);
    }
    return {ir.tagged(object, type), plan.result};
}

Lowering::Held Lowering::indexed() {
    const TypeSet type = plan.wants[0];
    const bool reads = operation().writes;
    Ssa container = ir.pointerIn(x.value, type);
    if (type == kMaps) {
        // Any field may be meant, so the access has no kind.
        Ssa place = ir.callExternal("ash_find", ir.ptr, {container, ir.pointerIn(y.value, kStrings)},
                                    Ir::Effects::ReadsOnly);
        if (!reads) {
            ir.expect(LLVMBuildIsNotNull(ir.builder, place, ""), slowPath());
            return {LLVMBuildStore(ir.builder, boxed(operand(2)), place)};
        }
        check(LLVMBuildIsNotNull(ir.builder, place, ""));
        return {LLVMBuildLoad2(ir.builder, ir.i64, place, ""), {kAnything}};
    }
    Ssa position = checkedPosition(y);
    check(ir.compare(LLVMIntULT, position, lengthOf(container, type)));
    if (type == kStrings)
        return {itemAt(container, type, position), {kAnything}};

    Ssa place = elementPlace(container, position);
    const Fact elements{hint().elements};
    const auto isObject = [&](Ssa word) {
        return ir.compare(LLVMIntUGE, word, ir.word(Value::tagOf(Type::String)));
    };
    if (reads) {
        const bool apart = elements.is(kObjects) && separatesElements();
        Ssa element = ir.load(ir.i64, place, apart ? kElementMemory + "/object" : kElementMemory);
        if (apart)
            ir.expect(isObject(element), exit());
        return {element, {kAnything}};
    }
    Ssa value = boxed(operand(2));
    const bool apart = !elements.mayBe(kObjects) && separatesElements();
    if (apart && operand(2).fact.mayBe(kObjects))
        ir.expect(ir.negation(isObject(value)), exit());
    if (apart)
        ir.expect(ir.negation(isObject(ir.load(ir.i64, place, kElementMemory))), exit());
    ir.store(value, place, apart ? kElementMemory + "/other" : kElementMemory);
    return {};
}

// Of the field, if all the maps that come here have the keys of one literal.
uint32_t Lowering::knownSlot() const {
    const Place literal = hint().literal;
    return literal.function && hint().regular
               ? slotOf(literal.instruction().k.table, instruction().k.value.string())
               : KeyTable::kAbsent;
}

Lowering::Held Lowering::namedField() {
    const String* key = instruction().k.value.string();
    Ssa map = ir.pointerIn(x.value, kMaps);
    Ssa table = field(ir.ptr, map, offsetof(Map, table));
    const Place literal = hint().literal;
    const uint32_t known = knownSlot();

    Ssa place = nullptr;
    if (known != KeyTable::kAbsent) {
        // A map that still shares its literal's keys has its values right behind it.
        check(ir.compare(LLVMIntEQ, table,
                         ir.cast(LLVMIntToPtr, ir.constantOf(*literal.function, literal.index), ir.ptr)));
        place = ir.offset(map, sizeof(Map) + known * sizeof(Value));
    } else {
        // As the interpreter does, by the slot that the instruction remembers.
        Ssa remembered =
            ir.load(ir.i16, ir.offset(ir.place(prototype, index), offsetof(Instruction, c)), kHeaderMemory);
        Ssa slot = ir.cast(LLVMZExt, remembered, ir.i64);
        ir.expect(ir.compare(LLVMIntULT, slot,
                             ir.cast(LLVMZExt, field(ir.i32, table, offsetof(KeyTable, used)), ir.i64)),
                  slowPath());
        Ssa found =
            ir.load(ir.ptr, ir.element(ir.ptr, ir.offset(table, sizeof(KeyTable)), slot), kHeaderMemory);
        ir.expect(ir.compare(LLVMIntEQ, found, ir.pointerIn(y.value, kStrings)), slowPath());
        place = ir.element(ir.i64, field(ir.ptr, map, offsetof(Map, values)), slot);
    }
    if (operation().writes)
        return {ir.load(ir.i64, place, fieldMemory(key)), {kAnything}};
    ir.store(boxed(operand(2)), place, fieldMemory(key));
    return {};
}

Lowering::Held Lowering::containerBuiltin() {
    const Action action = operation().action;
    Ssa object = ir.pointerIn(x.value, plan.wants[0]);
    if (action == Action::Has) {
        Ssa place = ir.callExternal("ash_find", ir.ptr, {object, ir.pointerIn(y.value, kStrings)},
                                    Ir::Effects::ReadsOnly);
        return {truthValue(LLVMBuildIsNotNull(ir.builder, place, "")), plan.result};
    }
    Ssa length = lengthOf(object, plan.wants[0]);
    if (action == Action::Len)
        return {length, plan.result};
    if (action == Action::Push) {
        ir.expect(ir.compare(LLVMIntULT, length, capacityOf(object)), slowPath());
        Ssa place = elementPlace(object, length);
        ir.store(boxed(y), place, kElementMemory);
        setLength(object, ir.binary(LLVMAdd, length, ir.word(1)));
        return x;
    }
    check(ir.compare(LLVMIntNE, length, ir.word(0)));
    if (action == Action::Ord)
        return {byteAt(object, ir.word(0)), plan.result};
    Ssa last = ir.binary(LLVMSub, length, ir.word(1));
    setLength(object, last);
    return {itemAt(object, kArrays, last), {kAnything}};
}

// As KeyWalk::behind, for the sequence of an `each` loop.
Ssa Lowering::isKeyWalk() {
    const auto lacksCapacity = [&] {
        return ir.compare(LLVMIntEQ, capacityOf(ir.pointerIn(x.value, kArrays)), ir.word(0));
    };
    const auto never = [&] { return ir.integer(ir.i1, 0); };
    return x.fact.is(kArrays)    ? lacksCapacity()
           : x.fact.is(kStrings) ? never()
                                 : ir.choose(ir.hasType(x.value, kArrays), lacksCapacity, never);
}

void Lowering::eachNext() {
    const Register first = instruction().a;
    const auto bySequence = [&](auto read) {
        if (x.fact.is(kArrays) || x.fact.is(kStrings))
            return read(x.fact.types);
        return ir.choose(
            ir.hasType(x.value, kArrays), [&] { return read(kArrays); }, [&] { return read(kStrings); });
    };
    const auto isWithin = [&](Ssa position) {
        return ir.compare(LLVMIntULT, position, bySequence([&](TypeSet type) {
                              return lengthOf(ir.pointerIn(x.value, type), type);
                          }));
    };
    Ssa position = values[first + 1];

    // A call for the next keys would slow any loop, so one that expects no map takes an exit for them.
    const SiteHint& source = analysed.hints.sites[targetIndex(prototype, index) - 1];
    const bool expectsKeys =
        (source.first & kMaps) != 0 || ir.analysis.inputFor(analysed).distrust.coversSite(&instruction());
    if (expectsKeys) {
        const auto same = [cursor = position] { return cursor; };
        const auto restart = [&] {
            ir.callExternal("ash_next_keys", ir.nothing, {ir.pointerIn(x.value, kArrays)});
            return ir.word(0);
        };
        position = ir.choose(isWithin(position), same, [&] { return ir.choose(isKeyWalk(), restart, same); });
    }
    IrBlock more = ir.newBlock();
    IrBlock done = ir.newBlock();
    ir.branch(isWithin(position), more, done);
    ir.moveTo(done);
    if (!expectsKeys && x.fact.mayBe(kArrays))
        ir.expect(ir.negation(isKeyWalk()), exit());
    done = ir.block();

    // The loop's registers are dead on the way out, so they may keep these values.
    ir.moveTo(more);
    applyPlan(instruction(), plan, facts);
    values[first + 2] =
        bySequence([&](TypeSet type) { return itemAt(ir.pointerIn(x.value, type), type, position); });
    values[first + 1] = LLVMBuildNUWAdd(ir.builder, position, ir.word(1), "");
    takeJump();
    ir.moveTo(done);
}

} // namespace ash
