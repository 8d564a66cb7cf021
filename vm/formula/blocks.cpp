#include "vm/formula/blocks.h"

#include "base/workers.h"
#include "vm/formula/steps.h"
#include "vm/formula/walk.h"
#include "vm/process.h"

#include <algorithm>
#include <atomic>
#include <vector>

namespace ash {

namespace {

constexpr size_t kBlock = 256;

// Shorter rows are copied into a block, several at a time.
constexpr size_t kLeastInPlace = 48;

// In the costs of elementwise.h: the work in a task, and the least that is worth waking another core for.
constexpr size_t kWorkInTask = 48'000;
constexpr size_t kLeastSharedWork = 150'000;

bool countBooleans(const OperandBlock* operands, Value* results, size_t count) {
    for (size_t i = 0; i < count; ++i)
        results[i] = Value::fromBits(-(operands[0].first[i].bits() & 1) & std::bit_cast<uint64_t>(1.0));
    return true;
}

bool areBooleans(const Value* values, size_t count) {
    uint64_t others = 0;
    for (size_t i = 0; i < count; ++i)
        others |= values[i].bits() ^ Value::boolean(false).bits();
    return others <= 1;
}

// Lists the innermost rows in order. False if there are none, or one has another length.
bool listRows(Value array, Value shape, size_t depth, std::vector<const Value*>& rows) {
    if (!array.isArray() || array.array()->count != shape.array()->count)
        return false;
    if (depth == 1) {
        rows.push_back(array.array()->items);
        return true;
    }
    return !isInterrupted() && std::ranges::all_of(array.array()->elements(), [&](Value row) {
        return listRows(row, shape.array()->items[0], depth - 1, rows);
    });
}

Value newLike(Heap& heap, Value shape, size_t depth, std::vector<Value*>& rows) {
    Array* array = newArray(heap, shape.array()->count);
    array->count = shape.array()->count;
    if (depth == 1)
        rows.push_back(array->items);
    for (size_t i = 0; depth > 1 && i < array->count; ++i)
        array->items[i] = newLike(heap, shape.array()->items[0], depth - 1, rows);
    return Value(array);
}

// The formula as a program for a stack of blocks.
class BlockProgram {
public:
    explicit BlockProgram(const Deferred& formula) : shape(formula.shape), depth(depthOf(shape)) {
        Value row = shape;
        for (size_t level = 1; level < depth; ++level)
            row = row.array()->items[0];
        width = row.array()->count;
        isSound = add(formula, 0) != kRefused;
    }

    std::optional<Value> run(Heap& heap) {
        if (!isSound)
            return std::nullopt;
        Value* flat = nullptr;
        Value result;
        if (depth == 1) {
            result = Value(newArray(heap, width));
            result.array()->count = static_cast<uint32_t>(width);
            flat = result.array()->items;
        } else {
            result = newLike(heap, shape, depth, resultRows);
        }
        const std::span<Value* const> rows = flat ? std::span<Value* const>(&flat, 1) : resultRows;
        return runAll(rows) ? std::optional(result) : std::nullopt;
    }

private:
    static constexpr char kRefused = 0;

    struct Instruction {
        enum class Kind : uint8_t { Constant, Flat, Rows, Step } kind;
        size_t slot;
        Step step;                             // of its slot and the next ones
        bool (*accepts)(const Value*, size_t); // a block that was loaded; null if its step checks
        const Value* values;                   // of a constant's group, or a flat array
        size_t firstRow;                       // in `sourceRows`
    };

    // Some neighbouring elements of one row, or some whole rows.
    struct Patch {
        size_t row, rows;
        size_t column, columns;
    };

    struct Stack {
        std::array<OperandBlock, kMostFormulaParts> blocks;
        alignas(64) std::array<std::array<Value, kBlock>, kMostFormulaParts> room;
    };

    // These two give what the slot then holds: 'n' or 'f', as in elementwise.h.
    char add(const Deferred& formula, size_t slot) {
        const ElementwiseInfo& info = infoOf(formula.op);
        std::array<char, 3> kinds{};
        for (size_t i = 0; i < info.operands; ++i) {
            const Value operand = formula.operands[i];
            const bool counts = info.takes[i] == 'c' || info.takes[i] == 'o';
            const Value leaf = counts && operand.isBoolean() ? Value(operand.truth() ? 1.0 : 0.0) : operand;
            kinds[i] = Deferred::is(operand) ? add(Deferred::of(operand), slot + i) : addLeaf(leaf, slot + i);
            if (!Deferred::is(operand) && kinds[i] == 'n' &&
                steps.checksNumbers[static_cast<size_t>(formula.op)])
                code[length - 1].accepts = nullptr;
            if (counts && kinds[i] == 'f') {
                addStep(countBooleans, slot + i, 1);
                kinds[i] = 'n';
            }
            const char wanted = counts ? 'n' : info.takes[i] == 'v' ? kinds[1] : info.takes[i];
            if (kinds[i] == kRefused || kinds[i] != wanted)
                return kRefused;
        }
        const bool squares = formula.op == Elementwise::Power && formula.operands[1].number() == 2;
        addStep(steps[formula.op], slot, squares ? 1 : info.cost);
        return info.gives == 'v' ? kinds[1] : info.gives;
    }

    char addLeaf(Value leaf, size_t slot) {
        Instruction& load =
            code[length++] = {Instruction::Kind::Constant, slot, nullptr, nullptr, nullptr, 0};
        Value first = leaf;
        if (!leaf.isArray()) {
            constants[constantCount].fill(leaf);
            load.values = constants[constantCount++].data();
        } else if (depthOf(leaf) == 1) {
            load.kind = Instruction::Kind::Flat;
            load.values = leaf.array()->items;
            first = leaf.array()->count == width ? load.values[0] : Value::none();
        } else {
            load.kind = Instruction::Kind::Rows;
            load.firstRow = sourceRows.size();
            first = listRows(leaf, shape, depth, sourceRows) ? sourceRows[load.firstRow][0] : Value::none();
        }
        load.accepts = first.isBoolean() ? areBooleans : steps.areNumbers;
        cost += leaf.isArray() ? 1 : 0;
        return first.isNumber() ? 'n' : first.isBoolean() ? 'f' : kRefused;
    }

    void addStep(Step step, size_t slot, size_t stepCost) {
        code[length++] = {Instruction::Kind::Step, slot, step, nullptr, nullptr, 0};
        cost += stepCost;
    }

    bool runAll(std::span<Value* const> rows) const {
        const size_t total = rows.size() * width;
        const size_t perTask = std::max(kWorkInTask / cost, kBlock / 4) / kGroup * kGroup;
        const size_t rowsPerTask = std::max<size_t>(perTask / width, 1);
        const size_t partsPerRow = std::max<size_t>(width / perTask, 1);
        const size_t tasks = (rows.size() + rowsPerTask - 1) / rowsPerTask * partsPerRow;
        std::atomic<bool> failed = false;
        const auto runTask = [&](size_t task) {
            const size_t row = task / partsPerRow * rowsPerTask;
            const size_t column = task % partsPerRow * perTask;
            const size_t columns = task % partsPerRow + 1 == partsPerRow ? width - column : perTask;
            if (failed.load(std::memory_order_relaxed) || isInterrupted() ||
                !runPatch({row, std::min(rowsPerTask, rows.size() - row), column, columns}, rows))
                failed = true;
        };
        if (total * cost >= kLeastSharedWork)
            base::forEachTask(tasks, runTask);
        for (size_t task = 0; task < tasks && total * cost < kLeastSharedWork; ++task)
            runTask(task);
        return !failed;
    }

    bool runPatch(const Patch& patch, std::span<Value* const> rows) const {
        Stack stack;
        const size_t end = patch.row + patch.rows;
        if (width < kLeastInPlace) {
            for (size_t row = patch.row; row < end; row += kBlock / width)
                if (!runBlock({row, std::min(kBlock / width, end - row), 0, width}, rows, stack))
                    return false;
            return true;
        }
        const size_t last = patch.column + patch.columns;
        for (size_t row = patch.row; row < end; ++row) {
            for (size_t column = patch.column; column < last;) {
                // The last block starts early rather than end in part of a group.
                const size_t left = last - column;
                const bool fits = left <= kBlock && last - patch.column >= left + -left % kGroup;
                const size_t count = fits ? left + -left % kGroup : std::min(kBlock, left / kGroup * kGroup);
                if (!runBlock({row, 1, fits ? last - count : column, count}, rows, stack))
                    return false;
                column += count;
            }
        }
        return true;
    }

    bool runBlock(const Patch& patch, std::span<Value* const> rows, Stack& stack) const {
        const bool inPlace = width >= kLeastInPlace;
        const size_t used = patch.rows * patch.columns;
        const size_t count = used + -used % kGroup;
        for (size_t index = 0; index < length; ++index) {
            const Instruction& instruction = code[index];
            OperandBlock& block = stack.blocks[instruction.slot];
            Value* const room = stack.room[instruction.slot].data();
            if (instruction.kind == Instruction::Kind::Step) {
                Value* const results = inPlace && index + 1 == length ? rows[patch.row] + patch.column : room;
                if (!instruction.step(&block, results, count))
                    return false;
                block = {results, 1};
            } else if (instruction.kind == Instruction::Kind::Constant) {
                block = {instruction.values, 0};
            } else {
                for (size_t i = 0; i < patch.rows && !inPlace; ++i)
                    std::copy_n(rowOf(instruction, patch.row + i), width, room + i * width);
                if (!inPlace)
                    std::fill(room + used, room + count, room[0]);
                block = {inPlace ? rowOf(instruction, patch.row) + patch.column : room, 1};
                if (instruction.accepts && !instruction.accepts(block.first, count))
                    return false;
            }
        }
        for (size_t i = 0; i < patch.rows && !inPlace; ++i)
            std::copy_n(stack.blocks[0].first + i * width, width, rows[patch.row + i]);
        return true;
    }

    const Value* rowOf(const Instruction& load, size_t row) const {
        return load.kind == Instruction::Kind::Flat ? load.values : sourceRows[load.firstRow + row];
    }

    const Steps& steps = bestSteps();
    Value shape;
    size_t depth;
    size_t width = 0;
    size_t cost = 0; // of an element
    bool isSound = false;
    std::array<Instruction, 2 * kMostFormulaParts> code;
    size_t length = 0;
    alignas(64) std::array<std::array<Value, kGroup>, kMostFormulaParts> constants;
    size_t constantCount = 0;
    std::vector<const Value*> sourceRows;
    std::vector<Value*> resultRows;
};

} // namespace

std::optional<Value> computeInBlocks(Heap& heap, const Deferred& formula) {
    return BlockProgram(formula).run(heap);
}

} // namespace ash
