#include "compiler/kernel/results.h"

#include "compiler/kernel/numbers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"
#include "runtime/math/exact.h"

#include <algorithm>

namespace ash::kernel {

namespace {

class Writer {
public:
    explicit Writer(Context& cx) : cx(cx) {}

    Shape write(const Symbolic& value, bool outermost) {
        if (value.isRefused())
            return {};
        if (value.isComputedString())
            return refuseComputedString(cx), Shape{};
        if (value.isLocal())
            return writeObject(value, outermost);
        if (!value.mayBe(kContainers | kFunctions))
            return writeScalar(value);
        // What is yielded is copied, but only at the outermost level.
        if (outermost && value.types == kArrays && (elementTypes(cx, value) & ~kNumbers) == 0)
            return writeNumbers(numbersOf(cx, value));
        if (const std::optional<Symbolic> copy =
                outermost ? localCopy(cx, value, std::nullopt) : std::nullopt)
            return write(*copy, true);
        return refuseShared();
    }

    void finish(Translation& translation) {
        translation.fixedWidth = std::max<size_t>(width, 1);
        if (arrays.empty())
            return;
        translation.widthWord = cx.outer.addArgument(Value(0.0));
        const Ref room = cx.draft.argument(ir::Type::Whole, *translation.widthWord);
        Ref next = cx.whole(width);
        for (const Numbers& numbers : arrays) {
            const Ref first = std::exchange(next, cx.emit(Op::Add, next, numbers.length));
            cx.require(cx.emit(Op::AtMost, next, room));
            forEachIndex(cx, numbers.length, [&](Ref index) {
                const Ref column = cx.emit(Op::Add, first, index);
                cx.emit(Op::Output, column, numberAt(cx, numbers, index));
            });
        }
    }

private:
    void put(Ref real) { cx.emit(Op::Output, cx.whole(width++), real); }

    Shape refuseShared() {
        cx.refuse("a result that holds a function, or an array or map that something else holds too",
                  "yield numbers, or new arrays and maps of them");
        return {};
    }

    Shape writeScalar(const Symbolic& value) {
        if (value.types == kNumbers || value.types == kBooleans) {
            put(toNumber(cx, value));
            return {value.types == kNumbers ? Shape::Kind::Number : Shape::Kind::Boolean};
        }
        const Ref isNumber = hasType(cx, value.ref, kNumbers);
        const Ref tag = cx.emit(Op::ToReal, cx.emit(Op::ShiftRightUnsigned, value.ref, cx.whole(48)));
        put(cx.emit(Op::Select, isNumber, cx.real(0), tag));
        const Ref payload = cx.emit(Op::ToReal, positionOf(cx, value));
        put(cx.emit(Op::Select, isNumber, cx.emit(Op::FromBits, value.ref), payload));
        return {Shape::Kind::Scalar};
    }

    Shape writeNumbers(const Numbers& numbers) {
        put(cx.emit(Op::ToReal, numbers.length));
        arrays.push_back(numbers);
        return {Shape::Kind::Numbers};
    }

    Shape writeObject(const Symbolic& value, bool outermost) {
        const Object object = cx.objectOf(value);
        if (object.kind == Object::Kind::Closure || (object.readOnly && !outermost) ||
            !seen.insert(value.object).second)
            return refuseShared();
        if (object.kind == Object::Kind::Buffer && (object.holds & (kContainers | kFunctions)) != 0)
            return refuseShared();
        if (object.kind == Object::Kind::Buffer) {
            writeNumbers({.length = object.items[0].ref, .storage = object.storage});
            return {object.holds == kNumbers ? Shape::Kind::Numbers : Shape::Kind::Scalars};
        }
        if (object.keys.size() > kMostSharedKeys) {
            cx.refuse("a result with more than " + std::to_string(kMostSharedKeys) + " keys",
                      "yield an array");
            return {};
        }
        Shape shape{Shape::Kind::List};
        if (object.kind == Object::Kind::Record)
            shape = {.kind = Shape::Kind::Record, .keys = cx.vm.program.keyTable(object.keys)};
        for (const Symbolic& item : object.items)
            shape.parts.push_back(write(item, false));
        return shape;
    }

    Context& cx;
    size_t width = 0;
    std::vector<Numbers> arrays;
    std::set<uint32_t> seen;
};

class Reader {
public:
    Reader(Vm& vm, const Translation& translation, std::span<const double> row)
        : vm(vm), translation(translation), fixed(row.data()), rest(row.subspan(translation.fixedWidth)) {}

    Value read(const Shape& shape) {
        switch (shape.kind) {
        case Shape::Kind::Number: return Value::foreign(*fixed++);
        case Shape::Kind::Boolean: return Value::boolean(*fixed++ != 0);
        case Shape::Kind::Scalar: fixed += 2; return scalar(fixed[-2], fixed[-1]);
        case Shape::Kind::Numbers: return numbers(*fixed++);
        case Shape::Kind::Scalars: return scalars(*fixed++);
        case Shape::Kind::List: {
            Array* list = newArray(vm.heap, shape.parts.size());
            for (const Shape& part : shape.parts)
                push(vm.heap, list, read(part));
            return Value(list);
        }
        case Shape::Kind::Record: break;
        }
        std::array<Value, kMostSharedKeys> values;
        for (size_t i = 0; i < shape.parts.size(); ++i)
            values[i] = read(shape.parts[i]);
        return Value(newMap(vm.heap, shape.keys, values.data()));
    }

private:
    Value scalar(double tag, double payload) const {
        const auto is = [&](Type type) { return tag == static_cast<double>(Value::tagOf(type) >> 48); };
        if (is(Type::String) && payload >= 0 && payload < static_cast<double>(translation.strings.size()))
            return Value(translation.strings[static_cast<size_t>(payload)]);
        return is(Type::Boolean) ? Value::boolean(payload != 0)
               : is(Type::None)  ? Value::none()
                                 : Value::foreign(payload);
    }

    Value numbers(double length) {
        const size_t count =
            length >= 0 && length <= static_cast<double>(rest.size()) ? static_cast<size_t>(length) : 0;
        Array* array = newArray(vm.heap, count);
        for (const double number : rest.first(count))
            array->items[array->count++] = Value::foreign(number);
        rest = rest.subspan(count);
        return Value(array);
    }

    Value scalars(double length) {
        const Value array = numbers(length);
        for (Value& item : array.array()->elements()) {
            const uint64_t word = kStoredWordBase + static_cast<uint64_t>(pyre::toInteger(item.number()));
            item = scalar(static_cast<double>(word >> 48), static_cast<double>(word & kPayloadMask));
        }
        return array;
    }

    Vm& vm;
    const Translation& translation;
    const double* fixed;
    std::span<const double> rest;
};

} // namespace

void writeResult(Context& cx, const Symbolic& result, Translation& translation) {
    Writer writer(cx);
    translation.shape = writer.write(result, true);
    writer.finish(translation);
}

Value readResult(Vm& vm, const Translation& translation, std::span<const double> row) {
    return Reader(vm, translation, row).read(translation.shape);
}

} // namespace ash::kernel
