#include "stdlib/derivatives/differentiated.h"

#include "compiler/kernel/outer_data.h"
#include "runtime/ir/derivative/tape.h"

#include <algorithm>
#include <cmath>

namespace ash {

namespace {

constexpr size_t kMostKept = 8; // translations of one function

// Of outer data, in words. More is freed between calls.
constexpr size_t kMostDataKept = 4096;

} // namespace

Differentiated::Differentiated(const ComputeCall& call, SampleJob& job, Inputs& inputs, const char* otherWay)
    : call(call), job(job), inputs(inputs), otherWay(otherWay) {
    job.passes = kernel::Job::Passes::Inputs;
    for (size_t input = 0; input < inputs.numbers().size(); ++input)
        inputs.set(input, -1 - static_cast<double>(input));
    job.elements = inputs.copy();
    translate();
    if (qualifies())
        findHomes();
    for (size_t input = 0; input < inputs.numbers().size(); ++input)
        inputs.set(input, inputs.numbers()[input]);
    job.elements = inputs.copy();
}

Differentiated::~Differentiated() {
    if (translated->translation.data.size() > kMostDataKept)
        kernel::releaseData(translated->translation);
}

void Differentiated::translate() {
    using Kept = std::vector<std::shared_ptr<Translated>>; // the latest first
    std::shared_ptr<void>& slot = derivativesOf(job.function.function()->prototype);
    slot = slot ? slot : std::make_shared<Kept>();
    Kept& kept = *static_cast<Kept*>(slot.get());
    for (auto old = kept.begin(); old != kept.end(); ++old) {
        const kernel::Job& other = (*old)->job;
        if (old->use_count() > 1 || other.kind != job.kind || other.resultLength != job.resultLength)
            continue;
        if (kernel::reuse((*old)->translation, job, SIZE_MAX) == kernel::Reuse::Done) {
            std::rotate(kept.begin(), old, old + 1);
            translated = kept[0];
            return;
        }
        kernel::releaseData((*old)->translation);
    }
    translated = std::make_shared<Translated>();
    translated->job = job;
    kernel::Translation& translation = translated->translation = kernel::translate(call.vm, job, SIZE_MAX);
    if (!translation.obstacles.empty())
        return;
    translated->derivatives = std::make_unique<derivative::Derivatives>(
        std::exchange(translation.kernel, {}), translation.outer->argumentsFromElements());
    kept.resize(std::min(kept.size(), kMostKept - 1));
    kept.insert(kept.begin(), translated);
}

// The data has been packed with each input's number in its place, negated. The words that change with the
// sign are theirs.
void Differentiated::findHomes() {
    kernel::Translation& translation = translated->translation;
    const std::vector<uint64_t> negated = std::move(translation.data);
    for (size_t input = 0; input < inputs.numbers().size(); ++input)
        inputs.set(input, 1 + static_cast<double>(input));
    job.elements = inputs.copy();
    kernel::reuse(translation, job, SIZE_MAX);
    at = {translation.data, {}, inputs.numbers(), inputs.twins};
    for (size_t word = 0; word < negated.size(); ++word)
        if ((translation.data[word] ^ negated[word]) == uint64_t{1} << 63)
            at.homes.push_back(
                {word, static_cast<size_t>(std::bit_cast<double>(translation.data[word])) - 1});
}

bool Differentiated::isPlainlySmooth() const {
    return qualifies() && derivatives().switches.empty() && !translated->translation.handsOver;
}

void Differentiated::refuse(const std::string& problem) const {
    throw Refusal{problem + otherWay};
}

void Differentiated::requireKernel() const {
    if (!qualifies())
        refuse(std::string(job.role) + " cannot be differentiated, because of " +
               translated->translation.obstacles[0].text());
}

void Differentiated::requireNone(const std::optional<derivative::Jump>& jump) const {
    if (!jump)
        return;
    std::string names = jump->inputs.empty() ? "an input" : "";
    for (size_t i = 0; i < jump->inputs.size(); ++i)
        names += (i == 0                                                 ? ""
                  : i + 1 == jump->inputs.size() && !jump->hasMoreInputs ? " or "
                                                                         : ", ") +
                 inputs.nameOf(jump->inputs[i]);
    names += jump->hasMoreInputs ? " or another input" : "";
    const std::vector<std::string>& files = derivatives().marked.files;
    const std::string line =
        jump->place.line == 0 ? job.role : files[jump->place.file] + ":" + std::to_string(jump->place.line);
    if (jump->kind == derivative::Jump::Kind::SpecialCase)
        refuse(line + " treats this very value of " + names +
               " apart, with another slope than the code on both sides of it; use one formula there");
    refuse("the outcome jumps at " + line + " as " + names +
           " moves, which its derivative along paths would miss; write the step with smooth_step");
}

void Differentiated::requireChecked(const derivative::JumpSearch& search,
                                    std::span<const double> gradient) const {
    const bool noneMoved = search.fixedInputs().size() == gradient.size() &&
                           std::ranges::any_of(derivatives().switches, &derivative::Switch::isRandom);
    for (const size_t input : search.fixedInputs())
        if (gradient[input] == 0 || noneMoved)
            throw Refusal{
                std::string(job.role) + " raises an error as soon as " + inputs.nameOf(input) +
                " moves either way, as it would for a count or an index, so there is no derivative in it; "
                "let it read that number from outside"};
}

void Differentiated::refuseSample(uint64_t sample, std::optional<uint16_t> site,
                                  std::span<const double> columns) const {
    const std::string which = job.isModel() ? " for sample " + std::to_string(sample) : "";
    if (site == derivative::kNotFiniteSite) {
        const auto bad = std::ranges::find_if(columns, [](double x) { return !std::isfinite(x); });
        refuse("the derivative" +
               (bad == columns.end() ? "" : " in " + inputs.nameOf(bad - columns.begin())) +
               " is not finite" + which + ", as that of sqrt or log is at 0; keep away from such a point");
    }
    if (Samples(call.vm, call, job).run(sample).isFailed())
        throw Raised{};
    refuse(std::string(job.role) + " cannot be differentiated" + which + ", because of " +
           translated->translation.sites[site.value_or(0)].text());
}

SingleRow runSingle(const derivative::Gradient& gradient, const derivative::Runner& runner) {
    SingleRow single{std::vector<double>(gradient.width())};
    pyre::ir::Arguments arguments = gradient.data().arguments();
    arguments.output = single.row.data();
    arguments.outputWidth = single.row.size();
    do {
        derivative::Program& program = gradient.kernel().program(pyre::ir::Mode::Map);
        single.isFinished = runner.run(program, arguments, {0, 1}, [&](uint64_t) {
            return program.evaluate(runner, arguments, 0, single.row.data());
        });
        single.site = single.isFinished ? std::nullopt : program.site();
    } while (gradient.kernel().adaptTo(single.site));
    return single;
}

} // namespace ash
