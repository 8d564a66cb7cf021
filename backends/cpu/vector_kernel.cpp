#include "backends/cpu/vector_kernel.h"

#include <algorithm>

namespace pyre::cpu {

namespace {

constexpr double kSecondsToStartCompiling = 4e-3;
constexpr double kSecondsPerInstruction = 15e-6;

bool has(const ir::Kernel& kernel, ir::Op op) {
    return std::ranges::count(kernel.code, op, &ir::Instruction::op) > 0;
}

} // namespace

const VectorCode* vectorCodeIn(const LinkedCode& linked) {
    const auto* code = static_cast<const VectorCode*>(linked.entry);
    return code && code->version == kVectorCodeVersion ? code : nullptr;
}

VectorKernel::VectorKernel(const ir::Kernel& kernel, std::string target, const LinkedCode& linked)
    : isRisk(kernel.mode == ir::Mode::Risk), loops(has(kernel, ir::Op::Loop)),
      handsOver(has(kernel, ir::Op::HandOver)), target(std::move(target)), forms{vectorCodeIn(linked)},
      chosen(vectorCodeIn(linked)), owners{linked.owner},
      choice(kSecondsToStartCompiling + kSecondsPerInstruction * static_cast<double>(kernel.code.size()),
             vectorCodeIn(linked)->gathers > 0) {}

// Asks without our lock, since the compiler's thread takes it.
template <typename Change>
void VectorKernel::update(Change change) {
    std::unique_lock lock(mutex);
    const std::optional<FormRequest> request = change();
    chosen.store(formAt(choice.next()), std::memory_order_release);
    hasLongTails.store(choice.hasLongTails(), std::memory_order_relaxed);
    if (!request)
        return;
    lock.unlock();
    std::string name = target + " " + kVectorFormNames[static_cast<size_t>(request->form)];
    if (request->form == VectorForm::Refilled)
        name += " " + std::to_string(request->loop);
    if (requestCode && requestCode(name))
        return;
    lock.lock();
    choice.arrived(request->form, false);
}

bool VectorKernel::receiveCode(const std::string& name, std::string_view bytes, CodeGenerator& generator) {
    size_t form = forms.size() - 1;
    while (name.find(kVectorFormNames[form], target.size()) == std::string::npos)
        --form;
    const LinkedCode linked = bytes.empty() ? LinkedCode{} : generator.link(bytes);
    update([&] {
        owners[form] = linked.owner;
        forms[form].store(vectorCodeIn(linked), std::memory_order_release);
        choice.arrived(static_cast<VectorForm>(form), forms[form] != nullptr);
        return std::nullopt;
    });
    return forms[form] != nullptr;
}

const VectorCode& VectorKernel::codeFor(uint64_t samples) const {
    const VectorCode* narrow = formAt(VectorForm::Narrow);
    const VectorCode* usual = chosen.load(std::memory_order_acquire);
    return narrow && samples <= narrow->batchLanes && usual->form != VectorForm::Single ? *narrow : *usual;
}

void VectorKernel::learn(VectorForm form, const Usage& usage) {
    update([&] { return choice.learn(form, usage); });
}

void VectorKernel::learnOfFewSamples(double seconds) {
    update([&] { return choice.learnOfFewSamples(seconds); });
}

void VectorKernel::beginPiece(uint64_t samples) {
    update([&] {
        choice.beginPiece(samples);
        return std::nullopt;
    });
}

double VectorKernel::endPiece() {
    const std::lock_guard lock(mutex);
    return choice.endPiece();
}

const VectorCode* VectorKernel::demand(VectorForm form) {
    update([&] { return choice.ask({form}); });
    return formAt(form);
}

bool VectorKernel::awaits(VectorForm form) const {
    const std::lock_guard lock(mutex);
    return choice.isAwaited(form);
}

} // namespace pyre::cpu
