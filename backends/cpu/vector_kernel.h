// A user's kernel as code for the CPU, in the forms that it has so far.
#pragma once

#include "backends/cpu/form_choice.h"
#include "runtime/backend/backend.h"

#include <atomic>
#include <mutex>

namespace pyre::cpu {

// Safe from many threads.
class VectorKernel final : public LoadedKernel {
public:
    VectorKernel(const ir::Kernel& kernel, std::string target, const LinkedCode& linked);

    bool receiveCode(const std::string& name, std::string_view bytes, CodeGenerator& generator) override;

    // The code to run so many samples with.
    const VectorCode& codeFor(uint64_t samples) const;
    void learn(VectorForm form, const Usage& usage);
    void learnOfFewSamples(double seconds);
    void beginPiece(uint64_t samples);
    double endPiece();

    // For samples whose arrays are too long for more lanes. It asks for the code, which comes later.
    const VectorCode* demand(VectorForm form);
    bool awaits(VectorForm form) const;

    const bool isRisk, loops, handsOver;
    std::atomic<bool> hasLongTails = false; // a few samples take most of the time
    std::atomic<uint64_t> room = 0;         // the most that samples have needed, if the usual was too little

    // The polls for which a long sample may keep one that was handed over from the host: about a second at
    // first.
    std::atomic<uint64_t> patience = 1 << 13;

private:
    const VectorCode* formAt(VectorForm form) const {
        return forms[static_cast<size_t>(form)].load(std::memory_order_acquire);
    }

    template <typename Change>
    void update(Change change);

    const std::string target;
    std::array<std::atomic<const VectorCode*>, kVectorFormNames.size()> forms{};
    std::atomic<const VectorCode*> chosen;

    mutable std::mutex mutex;
    std::array<std::shared_ptr<void>, kVectorFormNames.size()> owners;
    FormChoice choice;
};

// Null if it is no code, or that of another release.
const VectorCode* vectorCodeIn(const LinkedCode& linked);

} // namespace pyre::cpu
