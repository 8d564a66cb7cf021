#include "runtime/ir/derivative/set_up.h"

#include "runtime/ir/derivative/dependence.h"
#include "runtime/ir/derivative/writer.h"
#include "runtime/ir/simplify.h"

#include <algorithm>
#include <memory>
#include <set>

namespace pyre::ir::derivative {

namespace {

class Splitter {
public:
    explicit Splitter(const Kernel& kernel)
        : kernel(kernel), code(kernel.code), regions(kernel),
          moving(findMoving(kernel, markedInputs(kernel))) {
        for (Ref position = 0; position < code.size(); ++position)
            if (const Op op = code[position].op;
                op == Op::Output || op == Op::Stream || op == Op::Seed || op == Op::Repeats)
                seeds.push_back(position);
        for (size_t known = SIZE_MAX; known != seeds.size();) {
            known = seeds.size();
            stays = std::make_unique<Randomness>(kernel, regions, seeds);
            findUnits();
            findArrays();
        }
    }

    std::optional<SetUp> run() {
        if (units.empty())
            return std::nullopt;
        findExports();
        SetUp result{simplify(writeShared()), simplify(writeSample()), {}, singles.size()};
        for (const Single& single : singles)
            result.moves.push_back(moving[single.value]);
        for (const Ref array : exportedArrays)
            result.moves.push_back(moving[array]);
        return result;
    }

private:
    // A Variable that a unit sets, or a Load outside units from an array that they fill.
    struct Single {
        Ref after; // the end of the unit, or the Load
        Ref value;
    };

    bool isShared(Ref position) const { return !(*stays)[position]; }

    // A loop's unit is the least statement around it that no Break leaves.
    void findUnits() {
        units.clear();
        for (Ref loop = 0; loop < code.size(); ++loop) {
            if (code[loop].op != Op::Loop)
                continue;
            Ref unit = loop;
            while (regions.exits[unit] < unit)
                unit = regions.exits[unit];
            bool shared = true;
            for (Ref position = unit; position <= regions.ends[unit] && shared; ++position)
                shared = isShared(position);
            if (shared) {
                units.erase(units.lower_bound(unit), units.end());
                units.insert(unit);
            } else if (!stays->paths[loop]) {
                seeds.push_back(loop);
            }
            loop = regions.ends[shared ? unit : loop];
        }
    }

    // Samples see only the last contents of an array that a unit stores to.
    void findArrays() {
        filled.clear();
        for (const Ref unit : units)
            for (Ref position = unit; position < regions.ends[unit]; ++position)
                if (code[position].op == Op::Store)
                    filled.insert(code[position].a);
        exportedArrays.clear();
        for (Ref position = 0; position < code.size(); ++position) {
            const Instruction& access = code[position];
            if (access.op == Op::Load && !isShared(position) && filled.contains(access.a))
                exportedArrays.insert(access.a);
            else if (access.op == Op::Store && exportedArrays.erase(access.a) > 0)
                seeds.push_back(access.a);
        }
    }

    void findExports() {
        for (Ref position = 0; position < code.size(); ++position) {
            if (code[position].op == Op::Load && isShared(position) && filled.contains(code[position].a))
                singles.push_back({position, position});
            if (!units.contains(position))
                continue;
            std::set<Ref> changed;
            for (Ref inner = position; inner < regions.ends[position]; ++inner)
                if (code[inner].op == Op::Set && code[inner].a < position)
                    changed.insert(code[inner].a);
            position = regions.ends[position];
            for (const Ref variable : changed)
                singles.push_back({position, variable});
        }
    }

    size_t headLength() const { return singles.size() + exportedArrays.size(); }

    size_t columnOfLength(Ref array) const {
        return singles.size() + std::distance(exportedArrays.begin(), exportedArrays.find(array));
    }

    Kernel writeShared() const {
        Writer out(kernel);
        ArrayLengths lengths;
        const Word earlier = out.setting(Setting::Exports);
        std::vector<Ref> kept(singles.size());
        for (Ref& variable : kept)
            variable = out.variable(Real(0.0));
        size_t next = 0;
        for (Ref position = 0; position < code.size(); ++position) {
            const Op op = code[position].op;
            // The End of a Block may lie on a path of the samples' own, though the Block does not.
            if (!isShared(op == Op::End || op == Op::Else ? regions.around[position] : position)) {
                position = regions.ends[position];
                continue;
            }
            const Ref copy = out.copy(position);
            lengths.follow(out, position);
            if (exportedArrays.contains(position)) {
                const Word length = out.word(earlier + columnOfLength(position));
                if (code[position].bits == 0)
                    out.emit(Op::Reserve, length.ref);
                out.countTo(length, [&](Word i) { out.store(copy, i, 0.0); });
            }
            for (; next < singles.size() && singles[next].after == position; ++next) {
                const Ref value = out.renamed[singles[next].value];
                out.set(kept[next], out.asCell(op == Op::Load ? Emitted{value} : out.get(value)));
            }
        }
        out.place = {};
        for (size_t i = 0; i < kept.size(); ++i)
            out.output(i, out.get(kept[i]));
        const Word width = out.setting(Setting::Width);
        Word start = headLength();
        for (const Ref array : exportedArrays) {
            const Word length = out.get(lengths.variableOf(array));
            out.output(columnOfLength(array), toReal(length));
            out.when(!out.less(width, start + length), [&] {
                out.countTo(length, [&](Word i) {
                    const Real element = out.load(out.renamed[array], i);
                    out.output(start + i, element);
                });
            });
            start = start + length;
        }
        return std::move(out.kernel);
    }

    Kernel writeSample() const {
        Writer out(kernel);
        const Word exports = out.setting(Setting::Exports);
        const auto read = [&](Word position, Type type, Ref like) {
            const Type stored = type == Type::Truth ? Type::Real : type;
            const Emitted word{out.add(
                {.op = Op::Data, .type = stored, .a = position.ref, .bits = moving[like] ? kExport : 0})};
            return type == Type::Truth ? out.fromCell(word, type) : word;
        };
        std::map<Ref, Word> starts;
        Word start = exports + headLength();
        for (const Ref array : exportedArrays) {
            starts.emplace(array, start);
            start = start + toWord(out.number(exports + columnOfLength(array)));
        }
        size_t next = 0;
        for (Ref position = 0; position < code.size(); ++position) {
            const Instruction& instruction = code[position];
            const bool isAccess = instruction.op == Op::Load || instruction.op == Op::Store;
            if (units.contains(position))
                position = regions.ends[position];
            else if (!filled.contains(isAccess ? instruction.a : position))
                out.copy(position);
            else if (instruction.op == Op::Load && !isShared(position))
                out.renamed[position] =
                    read(starts.at(instruction.a) + out[instruction.b], Type::Real, instruction.a).ref;
            for (; next < singles.size() && singles[next].after == position; ++next) {
                const Ref value = singles[next].value;
                const Emitted exported = read(exports + next, code[value].type, value);
                if (code[value].op == Op::Load)
                    out.renamed[value] = exported.ref;
                else
                    out.set(out.renamed[value], exported);
            }
        }
        return std::move(out.kernel);
    }

    const Kernel& kernel;
    const std::vector<Instruction>& code;
    const Regions regions;
    const std::vector<bool> moving;
    std::vector<Ref> seeds;
    std::unique_ptr<Randomness> stays; // with each sample: what is random, and the loops that hold any of it
    std::set<Ref> units;               // the statements that samples no longer run
    std::set<Ref> filled;              // the arrays that those store to
    std::set<Ref> exportedArrays;
    std::vector<Single> singles;
};

} // namespace

std::optional<SetUp> splitSetUp(const Kernel& kernel) {
    return Splitter(kernel).run();
}

Kernel noteSlotsRead(const Kernel& shared) {
    const std::vector<bool> active = findActive(shared, markedInputs(shared), outputsOf(shared));
    Writer out(shared);
    const Word slots = out.setting(Setting::Slots);
    const Word first = out.setting(Setting::Width);
    for (Ref position = 0; position < shared.code.size(); ++position) {
        out.copy(position);
        if (shared.code[position].op == Op::Data && active[position])
            out.output(first + out.word(slots + out[shared.code[position].a]), 1.0);
    }
    return std::move(out.kernel);
}

} // namespace pyre::ir::derivative
