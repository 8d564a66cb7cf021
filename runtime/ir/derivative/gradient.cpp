#include "runtime/ir/derivative/gradient.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace pyre::ir::derivative {

namespace {

// A first guess at the exports. More make the set-up run twice.
constexpr size_t kUsualExports = 1 << 14;

// The Jacobian is used if it has at most so many terms for each input and export, as judged by a few inputs.
constexpr size_t kMostTermsEach = 8;
constexpr size_t kJudgedInputs = 8;

// In numbers, of the rows of a Jacobian that are held at once.
constexpr size_t kMostHeld = 1 << 20;

// Exports that move with the same single input take turns at so many slots, so that no sum waits for the
// last.
constexpr size_t kSharedSlots = 4;

std::vector<uint64_t> wordsOf(std::span<const double> numbers) {
    std::vector<uint64_t> words(numbers.size());
    std::ranges::transform(numbers, words.begin(), std::bit_cast<uint64_t, double>);
    return words;
}

// Where the derivatives in the exports are summed. Each slot takes a row of the cache, so they are few.
struct Slots {
    void follow(const Columns& jacobian, std::span<const uint64_t> inputs, Columns& columns) {
        std::vector<size_t> movers(ofExports.size());
        for (const std::vector<Term>& terms : jacobian)
            for (const Term& term : terms)
                ++movers[term.slot];
        for (size_t exported = 0; exported < movers.size(); ++exported)
            ofExports[exported] = movers[exported] > 1 ? count++ : ofExports[exported];
        for (size_t i = 0; i < inputs.size(); ++i) {
            std::vector<Term>& column = columns[inputs[i]];
            const uint64_t first = count;
            size_t turn = 0;
            for (const auto& [exported, weight] : jacobian[i]) {
                if (movers[exported] > 1) {
                    column.push_back({ofExports[exported], weight});
                    continue;
                }
                if (turn < kSharedSlots)
                    column.push_back({count++, 1});
                ofExports[exported] = first + turn++ % kSharedSlots;
                weights[exported] = weight;
            }
        }
    }

    std::vector<uint64_t> ofExports;
    std::vector<double> weights;
    uint64_t count;
};

// Gives the derivatives of all outputs in each slot of `moved`, one row after another.
std::optional<std::vector<double>> columnsOf(Program& program, Data data, std::span<const uint64_t> moved,
                                             size_t outputs, const Runner& runner) {
    data.append(Setting::Direction, moved);
    std::vector<double> rows(moved.size() * outputs);
    Arguments arguments = data.arguments();
    arguments.output = rows.data();
    arguments.outputWidth = outputs;
    const auto onHost = [&](uint64_t sample) {
        return program.evaluate(runner, arguments, sample, &rows[sample * outputs]);
    };
    return rows.empty() || runner.run(program, arguments, {0, moved.size()}, onHost)
               ? std::optional(std::move(rows))
               : std::nullopt;
}

} // namespace

Gradient::Gradient(Derivatives& derivatives, const Point& point, const Runner& runner)
    : derivatives(derivatives), point(point), runner(runner), sampleData(point) {
    const size_t inputs = point.inputs.size();
    Columns columns = columnsOfInputs(inputs);
    // If the set-up fails, the samples that reach it will tell why.
    if (!derivatives.setUp() || !runSetUp()) {
        reversed = &derivatives.whole();
        sampleData.describe(sampleData.slotsOf(point, inputs), inputs + 1, columns);
        return;
    }
    reversed = &derivatives.afterSetUp();
    sampleData.append(Setting::Exports, wordsOf(exports));
    Slots slots{std::vector<uint64_t>(exports.size(), inputs), std::vector(exports.size(), 1.0), inputs + 1};
    if (const std::optional<Columns> jacobian = sparseJacobian()) {
        slots.follow(*jacobian, inputsOfSetUp, columns);
    } else {
        exportColumns = movingExports();
        for (const size_t exported : exportColumns)
            columns.push_back({{slots.ofExports[exported] = slots.count++, 1}});
    }
    std::vector<uint64_t> all = sampleData.slotsOf(point, inputs);
    std::ranges::copy(slots.ofExports,
                      all.begin() + static_cast<ptrdiff_t>(sampleData.get(Setting::Exports)));
    sampleData.describe(all, slots.count, columns);
    sampleData.append(Setting::Weights, wordsOf(slots.weights));
}

bool Gradient::runSetUp() try {
    const SetUp& setUp = *derivatives.setUp();
    const size_t inputs = point.inputs.size();
    setUpData = std::make_unique<Data>(point);
    Data& data = *setUpData;
    data.describe(data.slotsOf(point, inputs), inputs + 1, columnsOfInputs(inputs));
    data.append(Setting::Exports, std::vector<uint64_t>(setUp.moves.size()));
    uint64_t* const head = &data.words[data.get(Setting::Exports)];
    size_t needed = kUsualExports + setUp.moves.size();
    size_t width = 0;

    while (needed > width) {
        data.set(Setting::Width, width = needed);
        exports.assign(width + inputs + 1, 0);
        Arguments arguments = data.arguments();
        arguments.outputWidth = exports.size();
        Program& program = derivatives.setUpValues();
        program.forgetArrays();
        if (!program.evaluate(runner, arguments, 0, exports.data()))
            return false;
        needed = setUp.moves.size();
        for (size_t i = setUp.singles; i < setUp.moves.size(); ++i)
            needed += head[i] = static_cast<uint64_t>(exports[i]);
    }
    for (size_t input = 0; input < inputs; ++input)
        if (exports[width + input] != 0)
            inputsOfSetUp.push_back(input);
    exports.resize(needed);
    data.set(Setting::Width, needed);
    return true;
} catch (const std::out_of_range&) { // a read that only a sample's own check had made safe
    return false;
}

// For each input the exports that move with it, as the slots of its terms.
std::optional<Columns> Gradient::jacobianOf(std::span<const uint64_t> inputs) const {
    const size_t width = exports.size();
    Columns columns(inputs.size());
    const size_t atOnce = kMostHeld / (width + 1) + 1;
    for (size_t first = 0; first < inputs.size(); first += atOnce) {
        const std::span<const uint64_t> some = inputs.subspan(first, std::min(atOnce, inputs.size() - first));
        const auto rows = columnsOf(derivatives.setUpJacobian(), *setUpData, some, width, runner);
        if (!rows)
            return std::nullopt;
        for (size_t i = 0; i < rows->size(); ++i)
            if ((*rows)[i] != 0)
                columns[first + i / width].push_back({i % width, (*rows)[i]});
    }
    return columns;
}

std::optional<Columns> Gradient::sparseJacobian() const {
    const size_t count = inputsOfSetUp.size();
    if (count > 4 * kJudgedInputs) {
        std::vector<uint64_t> judged(kJudgedInputs);
        for (size_t i = 0; i < judged.size(); ++i)
            judged[i] = inputsOfSetUp[(2 * i + 1) * count / (2 * kJudgedInputs)];
        size_t terms = 0;
        for (const std::vector<Term>& column : jacobianOf(judged).value_or(Columns{}))
            terms += column.size();
        if (terms * count / kJudgedInputs > kMostTermsEach * (count + exports.size()))
            return std::nullopt;
    }
    return jacobianOf(inputsOfSetUp);
}

std::vector<size_t> Gradient::movingExports() const {
    const SetUp& setUp = *derivatives.setUp();
    std::vector<size_t> moving;
    size_t start = setUp.moves.size();
    for (size_t i = 0; i < setUp.moves.size(); ++i) {
        const size_t length = i < setUp.singles ? 0 : static_cast<size_t>(exports[i]);
        if (setUp.moves[i] && i < setUp.singles)
            moving.push_back(i);
        for (size_t element = 0; element < length && setUp.moves[i]; ++element)
            moving.push_back(start + element);
        start += length;
    }
    return moving;
}

std::optional<std::vector<double>> Gradient::throughSetUp(std::span<const double> rows) {
    const size_t count = rows.size() / width();
    const size_t inputs = point.inputs.size();
    std::vector<double> seeds(count * exports.size());
    for (size_t row = 0; row < count; ++row)
        for (size_t i = 0; i < exportColumns.size(); ++i)
            seeds[row * exports.size() + exportColumns[i]] = rows[row * width() + firstColumn() + inputs + i];
    std::vector<double> results(count * inputs);
    Arguments arguments = setUpData->arguments();
    arguments.input = seeds.data();
    arguments.inputWidth = exports.size();
    arguments.output = results.data();
    arguments.outputWidth = inputs;
    while (true) {
        Program& program = derivatives.setUpReversed().program(Mode::Map);
        const auto onHost = [&](uint64_t sample) {
            return program.evaluate(runner, arguments, sample, &results[sample * inputs]);
        };
        if (runner.run(program, arguments, {0, count}, onHost))
            return results;
        if (!derivatives.setUpReversed().adaptTo(program.site()))
            return std::nullopt;
    }
}

std::optional<std::vector<double>> jacobianAt(Derivatives& derivatives, const Point& point, size_t outputs,
                                              const Runner& runner) {
    Data data(point);
    data.append(Setting::Slots, data.slotsOf(point, point.inputs.size()));
    std::vector<uint64_t> all(point.inputs.size());
    std::iota(all.begin(), all.end(), 0);
    return columnsOf(derivatives.jacobian(), std::move(data), all, outputs, runner);
}

} // namespace pyre::ir::derivative
