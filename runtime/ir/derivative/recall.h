// Gives the reverse sweep the values of the forward sweep: from the tape, or computed again where that is
// cheaper. Indices are nearly always computed again, which keeps them the same in all lanes.
#pragma once

#include "runtime/ir/derivative/partials.h"
#include "runtime/ir/derivative/tape.h"

namespace pyre::ir::derivative {

class Recall {
public:
    Recall(const Linearized& linear, const Regions& regions, const Randomness& random, Tape& tape);

    void begin(Writer& writer) { out = &writer; }

    Emitted operator()(Ref value);

    // What `body` recalls is not visible afterwards.
    void inRegion(const Writer::Code& body);

    // Recalls what the loop needs from outside, and then runs `body`, which writes it.
    void aroundLoop(Ref loop, const Writer::Code& body);

    // Whether each Store to it must be undone, so that its elements can be read again.
    bool isUndone(Ref array) const { return undone.contains(array); }

private:
    void chooseUndone(const Linearized& linear);
    bool isStoredTo(Ref array, Ref first, Ref end) const;
    bool lastsThroughRegion(Ref load) const;
    bool canReload(Ref load) const;
    bool isCheap(Ref value, size_t depth) const;
    bool isTaped(Ref value);

    const std::vector<Instruction>& code;
    const Regions& regions;
    const Randomness& random;
    Tape& tape;
    Writer* out = nullptr;

    std::map<Ref, std::vector<Ref>> stores; // of each Array, in order
    std::set<Ref> undone;
    std::map<Ref, bool> taped;                // of the values that have been asked for
    std::map<Ref, std::set<Ref>> fromOutside; // of each Loop
    std::vector<Ref> openLoops;
    std::vector<Ref> recalled; // by position, while it is visible
    std::vector<Ref> history;  // the positions in `recalled`
};

} // namespace pyre::ir::derivative
