// An inner loop whose rounds can run several at a time, and give the same bits.
//
// Vector code runs ahead of the loop's scalar code, which takes over at whatever round it has reached. So it
// never raises an error or takes an exit. It stops before an index leaves its array, before a group of rounds
// that meets a NaN or anything that is no number, and at Ctrl-C. It does not start where arrays overlap in a
// way that would show: a group of rounds does all its loads, then its checks, and then its stores in order.
#pragma once

#include "compiler/native/analysis/fact.h"
#include "compiler/native/analysis/loop_body.h"

namespace ash {

// Fewer rounds are done sooner by scalar code than they are set up.
constexpr int kFewestVectorRounds = 16;

constexpr int kMostLanes = 8;

// With that, 2^31 rounds keep a counter within Fact::kCounterBits.
constexpr int kLargestStep = 1024;

struct VectorLoop : LoopBody {
    // A variable that a round hands on to the next.
    struct Carried {
        enum class Role : uint8_t {
            Counter, // every round adds `step`
            Count,   // rounds that pass the guard add `step`, which is exact in any order
            Sum,     // they add `term`, one after the other
            Min,     // they keep the least or the greatest `term`
            Max,
        };

        uint32_t variable;
        Role role;
        int step = 0;
        TermId term = kAlways;
        TermId guard = kAlways;
        bool byComparison = false; // unlike `min` and `max`, that does not tell 0 from -0
    };

    // The elements that a load or a store reaches, one for each round.
    struct Stream {
        TermId array, index;
        bool operator==(const Stream&) const = default;
    };

    // The store must not be from `least` elements up to a whole vector ahead of the other stream.
    struct Hazard {
        Stream store, other;
        int least;
        bool operator==(const Hazard&) const = default;
    };

    bool isKnownAtStart(TermId id) const { return !terms[id].varies || strides[id] != 0; }

    // A load that varies is a stream, or else gathers its elements one by one from an array that is not
    // stored to.
    bool isStream(const Term& term) const {
        return term.kind == Term::Kind::Element && strides[term.operands[1]] == direction;
    }
    bool isGather(const Term& term) const {
        return term.kind == Term::Kind::Element && term.varies && !isStream(term);
    }

    // An element that is read once from an array that is stored to, as in `row[j] = min(row[j], row[k] + x)`.
    // Vector code goes on past it if the store leaves it as it is.
    static bool isPivot(const Term& term, const Store& store) {
        return term.kind == Term::Kind::Element && !term.varies && term.operands[0] == store.array;
    }

    // Turns what holds before the vector code into what holds after it.
    void widen(std::vector<Fact>& facts) const;

    std::vector<Carried> carried{};
    std::vector<int> strides{}; // by term: what each round adds to a counter plus invariants, and otherwise 0
    int direction = 0;          // the stride of every stream: 1 or -1
    std::vector<Hazard> hazards{};
};

// Nothing if the loop cannot be vectorised, or would not gain.
std::optional<VectorLoop> vectorise(const ProgramAnalysis& analysis, const AnalysedFunction& function,
                                    const Loop& loop);

} // namespace ash
