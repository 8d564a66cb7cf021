#include "translation_rig.h"

#include "compiler/bytecode/compiler.h"
#include "compiler/kernel/outer_data.h"
#include "runtime/ir/blob.h"
#include "runtime/ir/evaluate.h"
#include "runtime/ir/lower.h"
#include "runtime/ir/print.h"
#include "runtime/ir/validate.h"
#include "stdlib/builtins.h"
#include "vm/failure_report.h"
#include "vm/text.h"

#include <algorithm>
#include <fcntl.h>
#include <map>
#include <stdexcept>

namespace test {

namespace {

using namespace ash;
namespace ir = pyre::ir;

constexpr size_t kLongestResult = 1 << 15;

std::vector<Verdict> verdicts;

// If they are wanted: by function, for which the script keeps to one kind of job.
std::optional<std::multimap<const Prototype*, kernel::Translation>> earlierKernels;

std::string textOf(Value value) {
    std::string text;
    appendText(text, value, NumberStyle::Exact);
    return text;
}

// With the arrays and maps numbered as they are first met, which shows those that stand in two places.
std::string textWithSharing(Value result) {
    std::string text;
    std::map<const void*, size_t> numbers;
    std::vector<Value> queue{result};
    for (size_t next = 0; next < queue.size(); ++next) {
        const Value value = queue[next];
        if (!value.isArray() && !value.isMap()) {
            text += textOf(value) + (value.isString() ? "' " : " ");
            continue;
        }
        const auto [entry, isNew] = numbers.try_emplace(value.object(), numbers.size());
        text += (value.isMap() ? "map" : "array") + std::to_string(entry->second);
        const size_t before = queue.size();
        if (isNew && value.isMap())
            value.map()->forEach(
                [&](String* key, Value item) { queue.insert(queue.end(), {Value(key), item}); });
        else if (isNew)
            std::ranges::copy(value.array()->elements(), std::back_inserter(queue));
        text += "(" + std::to_string(queue.size() - before) + ") ";
    }
    return text;
}

std::vector<double> inputOf(const SampleJob& job) {
    std::vector<double> input;
    if (job.numberElements || job.stateWidth)
        for (const Value& element : job.elements.array()->elements())
            for (const Value number :
                 element.isArray() ? element.array()->elements() : std::span(&element, 1))
                input.push_back(number.number());
    return input;
}

void compare(Vm& vm, SampleJob& job, kernel::Translation& translation, Verdict& verdict) {
    std::vector<double> row(translation.fixedWidth + (translation.widthWord ? kLongestResult : 0));
    if (translation.widthWord)
        translation.data[*translation.widthWord] = row.size();
    const std::vector<double> input = inputOf(job);
    const ir::Arguments arguments{translation.data.data(),
                                  translation.outer->inPlace ? UINT64_MAX : translation.data.size(),
                                  input.data(),
                                  job.stateWidth.value_or(1),
                                  nullptr,
                                  row.size(),
                                  job.seed,
                                  job.repeats};
    const ir::Kernel lowered = ir::lower(translation.kernel);
    ir::Evaluator evaluator(lowered);
    const ComputeCall call({vm, *vm.findBuiltin("simulate"), {}});
    Samples samples(vm, call, job);
    for (uint64_t sample = 0; sample < job.count && verdict.fault.empty(); ++sample) {
        const Value expected = samples.run(sample);
        // The kernel knows neither Ctrl-C nor the heap's limit, and might go on for ever.
        if (expected.isFailed() && (vm.failure.kind != Failure::Kind::Error ||
                                    textOf(vm.failure.value).find("out of memory") != std::string::npos))
            return;
        const bool finished = evaluator.run(arguments, sample, row.data());
        verdict.room = std::max(verdict.room, evaluator.room);
        verdict.steps = evaluator.steps;
        if (!finished) {
            ++(expected.isFailed() ? verdict.raised : verdict.handedOver);
            continue;
        }
        const std::string wanted =
            expected.isFailed() ? "the error " + textOf(vm.failure.value) : textWithSharing(expected);
        const std::string found = textWithSharing(kernel::readResult(vm, translation, row));
        if (found != wanted)
            verdict.fault = ("sample " + std::to_string(sample))
                                .append(" gave ")
                                .append(found)
                                .append(", not ")
                                .append(wanted);
        ++verdict.finished;
    }
}

void compareReused(Vm& vm, SampleJob& job, Verdict& verdict) {
    const Prototype* function = job.function.function()->prototype;
    if (std::optional<kernel::Translation> inPlace = kernel::translateInPlace(vm, job))
        earlierKernels->emplace(function, std::move(*inPlace));
    for (auto [kept, end] = earlierKernels->equal_range(function); kept != end && verdict.fault.empty();
         ++kept) {
        if (kernel::reuse(kept->second, job, SIZE_MAX) != kernel::Reuse::Done)
            continue;
        Verdict again;
        compare(vm, job, kept->second, again);
        verdict.reused += again.finished;
        if (!again.fault.empty())
            verdict.fault = (kept->second.outer->inPlace ? "in place, " : "reused, ") + again.fault;
    }
}

Value judge(Vm& vm, const SampleJob& job) {
    verdicts.push_back(verdictOn(vm, job));
    return Value::none();
}

template <SampleJob::Kind kKind>
Value checkModel(const BuiltinCall& call) {
    return judge(
        call.vm,
        {{.kind = kKind, .function = call.args[1]}, static_cast<uint64_t>(call.args[0].number()), 1, 42});
}

Value checkMap(const BuiltinCall& call) {
    if (call.args[0].isNumber())
        return checkModel<SampleJob::Kind::Map>(call);
    const Array& data = *call.args[0].array();
    return judge(
        call.vm,
        {{SampleJob::Kind::Map, call.args[1], call.args[0], firstNonNumber(data) == data.count}, data.count});
}

Value checkStep(const BuiltinCall& call) {
    const Value first = call.args[0].array()->items[0];
    SampleJob job{{SampleJob::Kind::Iterate, call.args[2], call.args[0], first.isNumber()},
                  call.args[0].array()->count,
                  static_cast<uint64_t>(call.args[1].number())};
    if (first.isArray())
        job.stateWidth = first.array()->count;
    return judge(call.vm, job);
}

constexpr Builtin kChecks[] = {
    {"check_model(n, model)", "", checkModel<SampleJob::Kind::Simulate>, 2, kAnything},
    {"check_risk(n, model)", "", checkModel<SampleJob::Kind::Risk>, 2, kAnything},
    {"check_map(data, f)", "", checkMap, 2, kAnything},
    {"check_step(data, iterations, step)", "", checkStep, 3, kAnything}};

} // namespace

Verdict verdictOn(Vm& vm, SampleJob job) {
    Verdict verdict;
    kernel::Translation translation = kernel::translate(vm, job, SIZE_MAX);
    for (const kernel::Obstacle& obstacle : translation.obstacles)
        verdict.obstacles.push_back(obstacle.text());
    if (!verdict.obstacles.empty())
        return verdict;
    verdict.kernel = translation.kernel;
    verdict.listing = ir::print(translation.kernel);
    verdict.fingerprint = ir::fingerprintOf(translation.kernel).hex();
    verdict.fault = ir::validate(translation.kernel);
    if (verdict.fault.empty() && ir::fromBlob(ir::toBlob(translation.kernel)) != translation.kernel)
        verdict.fault = "the blob does not give the kernel back";
    try {
        if (verdict.fault.empty())
            compare(vm, job, translation, verdict);
        if (earlierKernels) {
            compareReused(vm, job, verdict);
            earlierKernels->emplace(job.function.function()->prototype, std::move(translation));
        }
    } catch (const std::out_of_range& error) {
        verdict.fault = error.what();
    }
    return verdict;
}

std::vector<Verdict> verdictsOf(const std::string& script, std::span<const Builtin> moreBuiltins,
                                bool reuses) {
    setenv("PYRE_PROFILE", "off", 1);
    std::vector<BuiltinGroup> groups(standardBuiltins().begin(), standardBuiltins().end());
    groups.push_back({"Checks", kChecks});
    groups.push_back({"More", moreBuiltins});
    static const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    Vm vm(groups, nowhere);
    verdicts.clear();
    earlierKernels.reset();
    if (reuses)
        earlierKernels.emplace();
    try {
        if (run(vm, Compiler(vm, Compiler::Mode::Script).compile({"t.ash", script})).isFailed() &&
            vm.failure.kind != Failure::Kind::Exit)
            throw std::runtime_error(render(diagnose(vm), false));
    } catch (const CompileError& error) {
        throw std::runtime_error(render(error.diagnostic, false));
    }
    return std::move(verdicts);
}

} // namespace test
