// Where the forward sweep leaves what the reverse sweep needs.
//
// Each round of a loop has a frame on a tape, which is an Array, and each frame links to the one before.
// Outside loops, Variables take the place of a frame. Vector code is fast only while all lanes use the same
// index, so loops that every sample runs alike have two tapes to themselves: one for what is equal in all
// samples, which stays scalar, and one for the rest.
//
// The kernel is written twice. The first time, each load() makes its slot, and the code is thrown away.
#pragma once

#include "runtime/ir/derivative/dependence.h"
#include "runtime/ir/derivative/writer.h"

#include <set>

namespace pyre::ir::derivative {

// The sites at which a differentiated kernel hands a sample over, above those of its model.
constexpr uint16_t kNotFiniteSite = kMaxSites - 1;
constexpr uint16_t kFirstLoopSite = kMaxSites / 2; // and a loop's number: its tape grew too long

class Tape {
public:
    enum class What : uint8_t {
        Value,
        Passed,      // whether the sample went on after this statement
        Overwritten, // by this Store
        LastFrame,   // of this Loop
        State,       // at a checkpoint: of this Variable, or the length of this Array
        Snapshot,    // where the elements of this Array start
        Draws,
    };

    struct Key {
        Ref frame; // a Loop, or kNoRef
        What what;
        Ref position;

        auto operator<=>(const Key&) const = default;
    };

    Tape(const Kernel& kernel, const Regions& regions, const Randomness& random)
        : code(kernel.code), regions(regions), random(random) {}

    // Starts each of the two.
    void begin(Writer& writer);

    bool isLaidOut = false; // this is the second

    bool has(Key key) const { return slots.contains(key); }
    bool hasFrames(Ref loop) const { return frames.contains(loop); }

    // Does nothing unless something loads it.
    void save(Key key, Emitted value);
    Emitted load(Key key, Type type, bool isRandom);

    // Before a loop, and at the start of each of its rounds.
    void prepareLoop(Ref loop);
    void pushFrame(Ref loop);

    // Writes a loop over the frames, from the last to the first.
    void unwind(Ref loop, const Writer::Code& body);

    // For the elements of an array, at a checkpoint of the loop.
    void saveArray(Ref loop, Ref array, Ref renamed, Word length);
    void restoreArray(Ref loop, Ref array, Ref renamed);

    // Frees the frames that `body` pushes for the loops inside this one.
    void borrow(Ref loop, const Writer::Code& body);

private:
    // In tapes.
    enum : size_t { kEqual, kUnequal, kUneven, kFirstOwn };

    struct Store {
        Ref array;
        Ref top; // a Variable
    };

    // An even loop's frame has a part on each of its two tapes. The first starts with the link, and with
    // where the second is.
    struct Frame {
        std::array<size_t, 2> tapes;
        std::array<uint32_t, 2> sizes;
        std::array<Ref, 2> starts{kNoRef, kNoRef};
        Ref latest = kNoRef;                        // a Variable
        std::vector<std::pair<size_t, Ref>> ends{}; // of the tapes that it fills, past which it is too long
    };

    struct Slot {
        Type type;
        size_t part = 0;
        uint32_t offset = 0;
        Ref variable = kNoRef;
    };

    Frame& frameOf(Ref loop);
    std::set<size_t> tapesWithin(Ref loop) const;
    Word push(size_t tape, Word words);
    Key lastFrameOf(Ref loop) const { return {regions.loops[loop], What::LastFrame, loop}; }
    bool lengthIsRandom(Ref array) const { return random.values[array + 1]; }
    size_t tapeForArray(Ref loop, Ref array);

    const std::vector<Instruction>& code;
    const Regions& regions;
    const Randomness& random;
    Writer* out = nullptr;
    std::map<Key, Slot> slots;
    std::map<Ref, Frame> frames;
    std::map<Ref, size_t> ownTapes; // of the outermost loops that are uneven
    std::map<size_t, Store> tapes;
};

} // namespace pyre::ir::derivative
