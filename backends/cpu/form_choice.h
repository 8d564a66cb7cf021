// Which form of a kernel's code to ask for and to run. It has no clock and no lock of its own.
#pragma once

#include "runtime/backend/vector_code.h"

#include <map>
#include <optional>

namespace pyre::cpu {

// What some polls saw. They come after equal amounts of fuel, so the lanes that were busy at them measure the
// work that was done, however uneven the samples are.
struct Usage {
    double seconds = 0;
    uint64_t polls = 0;
    uint64_t busyLanes = 0, lanes = 0;
    std::map<uint64_t, uint64_t> idleLanes{}; // by VectorRun::unevenLoop

    double occupancy() const { return static_cast<double>(busyLanes) / static_cast<double>(lanes); }
    double rate() const { return static_cast<double>(busyLanes) / seconds; }
};

struct FormRequest {
    VectorForm form;
    uint64_t loop = 0;
};

class FormChoice {
public:
    explicit FormChoice(double secondsToCompile, bool gathers = false)
        : secondsToCompile(secondsToCompile), gathers(gathers) {}

    // A form is asked for once, when its lack has cost about as much as compiling it will.
    std::optional<FormRequest> learn(VectorForm form, const Usage& usage);
    std::optional<FormRequest> learnOfFewSamples(double seconds);
    std::optional<FormRequest> ask(FormRequest request);

    void arrived(VectorForm form, bool usable);
    bool isAwaited(VectorForm form) const { return at(form).state == State::Awaited; }

    VectorForm next() const;
    bool hasLongTails() const;

    // Around each piece. The second gives KernelResult::tellingShare.
    void beginPiece(uint64_t samples);
    double endPiece();

private:
    enum class State { Unasked, Awaited, Ready, Out };

    struct Record {
        State state = State::Unasked;
        Usage recent{};
        double lastUsed = 0; // by `elapsed`
    };

    Record& at(VectorForm form) { return records[static_cast<size_t>(form)]; }
    const Record& at(VectorForm form) const { return records[static_cast<size_t>(form)]; }
    bool isStale(const Record& record) const;

    double secondsToCompile;
    bool gathers; // many processors take longer over one than over a load for each lane
    std::array<Record, kVectorFormNames.size()> records{{{State::Ready}}};
    double elapsed = 0, idleSeconds = 0, fewSeconds = 0;
    Usage ofPiece;
    uint64_t judgedOn = 0;     // the samples of the piece in which refills were last tried afresh
    bool isSmallPiece = false; // beside that one
    unsigned hopefulPieces = 0;
};

} // namespace pyre::cpu
