#include "runtime/ir/derivative/tape.h"

#include "runtime/ir/derivative/checkpoints.h"

#include <algorithm>

namespace pyre::ir::derivative {

namespace {

// On one tape, by one run of a loop: 8 MiB for a batch of 32 lanes. Beyond that, running segments twice costs
// no more than the memory does.
constexpr int kMostWords = 1 << 15;

} // namespace

void Tape::begin(Writer& writer) {
    isLaidOut = out != nullptr;
    out = &writer;
    for (auto& [number, tape] : tapes)
        tape = {out->array(0), out->variable(Word(0))};
    for (auto& [key, slot] : slots)
        if (key.frame == kNoRef)
            slot.variable = out->variable({out->constant(slot.type, 0)});
}

Tape::Frame& Tape::frameOf(Ref loop) {
    if (const auto known = frames.find(loop); known != frames.end())
        return known->second;
    Frame frame{{kEqual, kUnequal}, {1, 0}};
    if (random.paths[loop]) {
        // Nothing reads the top of such a tape afterwards, so it stays the same in the lanes that go on.
        const Ref outermost = std::min(loop, regions.outermostLoop(loop));
        frame.tapes[0] = random.paths[outermost]
                             ? ownTapes.try_emplace(outermost, kFirstOwn + ownTapes.size()).first->second
                             : kUneven;
    }
    tapes.try_emplace(frame.tapes[0], Store{0, 0});
    return frames[loop] = frame;
}

void Tape::save(Key key, Emitted value) {
    const auto found = slots.find(key);
    if (found == slots.end())
        return;
    const Slot& slot = found->second;
    if (key.frame == kNoRef)
        return out->set(slot.variable, value);
    const Frame& frame = frameOf(key.frame);
    const Word index = Word(Emitted{frame.starts[slot.part]}) + slot.offset;
    out->store(tapes[frame.tapes[slot.part]].array, index, out->asCell(value));
}

Emitted Tape::load(Key key, Type type, bool isRandom) {
    const auto [entry, added] = slots.try_emplace(key, Slot{type});
    Slot& slot = entry->second;
    if (added && key.frame != kNoRef) {
        Frame& frame = frameOf(key.frame);
        slot.part = isRandom && frame.tapes[0] == kEqual ? 1 : 0;
        slot.offset = frame.sizes[slot.part]++;
        tapes.try_emplace(frame.tapes[slot.part], Store{0, 0});
    }
    if (!isLaidOut)
        return {out->constant(type, 0)};
    if (key.frame == kNoRef)
        return out->get(slot.variable);
    const Frame& frame = frameOf(key.frame);
    const Word index = Word(Emitted{frame.starts[slot.part]}) + slot.offset;
    return out->fromCell(out->load(tapes[frame.tapes[slot.part]].array, index), type);
}

std::set<size_t> Tape::tapesWithin(Ref loop) const {
    std::set<size_t> filled;
    for (auto inner = frames.find(loop); inner != frames.end() && inner->first < regions.ends[loop]; ++inner)
        for (const size_t part : {0, 1})
            if (inner->second.sizes[part] > 0)
                filled.insert(inner->second.tapes[part]);
    return filled;
}

Word Tape::push(size_t tape, Word words) {
    const Word start = out->get(tapes[tape].top);
    const Word end = start + words;
    out->emit(Op::Reserve, end.ref);
    out->set(tapes[tape].top, end);
    return start;
}

void Tape::prepareLoop(Ref loop) {
    Frame& frame = frameOf(loop);
    frame.latest = out->variable(Word(-1));
    frame.ends.clear();
    if (code[loop].bits < kFirstLoopNumber)
        return;
    for (const size_t tape : tapesWithin(loop))
        frame.ends.emplace_back(tape, (Word(out->get(tapes[tape].top)) + kMostWords).ref);
}

void Tape::pushFrame(Ref loop) {
    Frame& frame = frameOf(loop);
    for (const auto& [tape, end] : frame.ends)
        out->when(out->less(Emitted{end}, out->get(tapes[tape].top)),
                  [&] { out->handOver(kFirstLoopSite + code[loop].bits - kFirstLoopNumber); });
    const bool hasTwoParts = frame.sizes[1] > 0;
    const Ref array = tapes[frame.tapes[0]].array;
    const Word start = push(frame.tapes[0], frame.sizes[0] + (hasTwoParts ? 1 : 0));
    frame.starts[0] = start.ref;
    out->store(array, start, out->asCell(out->get(frame.latest)));
    out->set(frame.latest, start);
    save(lastFrameOf(loop), start);
    if (hasTwoParts) {
        frame.starts[1] = push(frame.tapes[1], frame.sizes[1]).ref;
        const Real second = out->asCell({frame.starts[1]});
        out->store(array, start + frame.sizes[0], second);
    }
    for (auto slot = slots.lower_bound({loop, What::Passed, 0});
         slot != slots.end() && slot->first < Key{loop, What::Overwritten, 0}; ++slot)
        save(slot->first, Flag(false));
}

void Tape::unwind(Ref loop, const Writer::Code& body) {
    Frame& frame = frameOf(loop);
    const Ref next = out->variable(load(lastFrameOf(loop), Type::Whole, random.paths[loop]));
    if (!isLaidOut)
        return body();
    const Ref array = tapes[frame.tapes[0]].array;
    const Ref rounds = out->emit(Op::Loop);
    const Word start = out->get(next);
    frame.starts[0] = start.ref;
    if (frame.sizes[1] > 0)
        frame.starts[1] = bitsOf(out->load(array, start + frame.sizes[0])).ref;
    body();
    const Word before = bitsOf(out->load(array, start));
    out->set(next, before);
    out->when(out->less(before, 0), [&] { out->emit(Op::Break, rounds); });
    out->emit(Op::End);
}

size_t Tape::tapeForArray(Ref loop, Ref array) {
    const size_t first = frameOf(loop).tapes[0];
    const size_t tape = first != kEqual         ? first
                        : lengthIsRandom(array) ? kUneven
                        : random.values[array]  ? kUnequal
                                                : kEqual;
    tapes.try_emplace(tape, Store{0, 0});
    return tape;
}

void Tape::saveArray(Ref loop, Ref array, Ref renamed, Word length) {
    const size_t tape = tapeForArray(loop, array);
    const Word start = push(tape, length);
    save({loop, What::State, array}, length);
    save({loop, What::Snapshot, array}, start);
    out->countTo(length, [&](Word i) {
        const Real element = out->load(renamed, i);
        out->store(tapes[tape].array, start + i, element);
    });
}

void Tape::restoreArray(Ref loop, Ref array, Ref renamed) {
    const size_t tape = tapeForArray(loop, array);
    const Word length = load({loop, What::State, array}, Type::Whole, lengthIsRandom(array));
    const Word start = load({loop, What::Snapshot, array}, Type::Whole, tape >= kUneven);
    out->countTo(length, [&](Word i) { out->store(renamed, i, out->load(tapes[tape].array, start + i)); });
}

void Tape::borrow(Ref loop, const Writer::Code& body) {
    if (!isLaidOut)
        return body();
    std::vector<std::pair<Ref, Emitted>> tops;
    for (const size_t tape : tapesWithin(loop))
        tops.emplace_back(tapes[tape].top, out->get(tapes[tape].top));
    body();
    for (const auto& [variable, top] : tops)
        out->set(variable, top);
}

} // namespace pyre::ir::derivative
