#include "small_generator.h"

#include "container_generator.h"
#include "statement_writer.h"

#include <algorithm>
#include <utility>

namespace fuzz {

namespace {

constexpr double kLoopBudget = 500;
constexpr int kCalls = 5;
constexpr const char* kScalars = "innb";

// Of the code that gets compiled, in expansions.
constexpr size_t kLeastSize = 8;
constexpr size_t kMostSize = 22;

class SmallGenerator : StatementWriter {
public:
    explicit SmallGenerator(uint64_t seed) : StatementWriter(seed), seed(seed) {
        suffix = "_" + std::to_string(seed);
        mostInBlock = 3;
        probePercent = chance(50) ? 35 : 0;
        focus = chance(80) ? 1 + below(SIZE_MAX) : 0;
        hazardsSpread = true;
    }

    Script program() {
        constexpr int kHazardPercents[] = {0, 0, 0, 10, 25, 50};
        constexpr const char* kMoreKinds[] = {"",  "",  "",  "a",  "a",  "a",  "r",
                                              "r", "s", "f", "ag", "rl", "af", "rs"};
        Place start{.kinds = kScalars, .hazardPercent = kHazardPercents[below(6)], .budget = kLoopBudget};
        start.kinds += kMoreKinds[below(std::size(kMoreKinds))];
        start.reshapes = chance(35);
        const bool hasHelper = chance(25);
        const bool atTopLevel = chance(8);
        const size_t mostSize = kMostSize * (chance(3) ? 4 : 1) + (hasHelper ? 6 : 0);
        for (size_t size = 0; size < kLeastSize || size > mostSize;) {
            script.clear();
            helpers.clear();
            place = start;
            declareFileVariables();
            expansions = 0;
            if (hasHelper)
                scoped([&] { place.budget = kHelperBudget, cost = 0, helper(); });
            const size_t helperEnd = script.size();
            atTopLevel ? topLevelLoop() : unitFunction();
            size = isOnTopic && (!hasHelper || isMentioned(helperName(), 1, helperEnd)) ? expansions : 0;
        }
        if (!atTopLevel)
            calls();
        return std::move(script);
    }

private:
    std::string helperName() const { return helpers[0].call.substr(0, helpers[0].call.find('(')); }

    // On at least so many lines, from the first on.
    bool isMentioned(const std::string& name, ptrdiff_t lines, size_t first = 0) const {
        return std::ranges::count_if(std::span(script).subspan(first), [&](const Line& each) {
                   return each.text.find(name) != std::string::npos;
               }) >= lines;
    }

    // Leaving the others out saves the compiler's time.
    std::vector<Variable> usedOf(std::vector<Variable> variables) const {
        std::erase_if(variables, [&](const Variable& variable) { return !isMentioned(variable.name, 2); });
        return variables;
    }

    void declareFileVariables() {
        line("local round = 1; local caught = none; random_seed(" + std::to_string(seed % 1000) + ");");
        for (const char letter : place.kinds) {
            if (const auto kind = static_cast<Kind>(letter); kind != Kind::Function && chance(12)) {
                const std::string name = fresh("shared");
                line("local " + name + " = " + expandOne(literals(kind), 0) + ";");
                place.fileVariables.push_back({name, kind});
            }
        }
    }

    void work() {
        const auto write = [&] {
            loop();
            if (chance(15))
                statement();
        };
        // What was assigned before an error must be there after it.
        isHazardous() && chance(60) ? attempt(write) : write();
        const auto usesTopic = [&](const std::vector<Variable>& variables) {
            return std::ranges::count(usedOf(variables), static_cast<Kind>(place.kinds.back()),
                                      &Variable::kind) > 0;
        };
        isOnTopic = place.kinds == kScalars || usesTopic(place.variables) || usesTopic(place.fileVariables);
    }

    void declareLocal(Kind kind) {
        const std::string value = expandOne(literals(kind), 0);
        line("local " + introduce(kind) + " = " + value + ";");
    }

    void topLevelLoop() {
        for (const char kind : std::string(place.kinds))
            declareLocal(static_cast<Kind>(kind));
        expansions = 0;
        open("attempt {");
        scoped([&] { work(); });
        close("} handle (e) { say exact(e); }");
        show(place.variables);
        show(place.fileVariables);
        line("say exact(caught);");
    }

    void unitFunction() {
        unit = fresh("unit");
        parameters.clear();
        std::string names;
        std::vector<Kind> locals;
        scoped([&] {
            for (const char letter : std::string(place.kinds)) {
                const auto kind = static_cast<Kind>(letter);
                const bool isScalar = kind == Kind::Whole || kind == Kind::Number || kind == Kind::Boolean;
                if (!isScalar && std::ranges::count(place.fileVariables, kind, &Variable::kind) > 0)
                    continue;
                if (kind == Kind::Function || chance(isScalar ? 55 : 12)) {
                    locals.push_back(kind);
                } else {
                    names += (names.empty() ? "" : ", ") + introduce(kind);
                    parameters.push_back(kind);
                }
            }
            open("forge " + unit + "(" + names + ") {");
            // A constant costs nothing to compile.
            for (const Kind kind : locals) {
                const size_t before = expansions;
                declareLocal(kind);
                expansions = std::max(before, expansions - 2);
            }
            place.mayYield = true;
            work();
            std::string results;
            for (const Variable& variable : usedOf(place.variables))
                results += (results.empty() ? "" : ", ") + variable.name;
            close("yield [" + results + "]; }");
        });
    }

    // Without a loop, so that no engine specialises them.
    void calls() {
        const std::vector<Variable> shared = usedOf(std::exchange(place.fileVariables, {}));
        focus = 0;
        for (int round = 0; round <= kCalls; ++round) {
            std::string arguments;
            for (const Kind kind : parameters)
                arguments += (arguments.empty() ? "" : ", ") + expression(kind, 0);
            const std::string call = "say exact(" + unit + "(" + arguments + "));";
            if (round == kCalls)
                return line("round = 1; " + call);
            line("round = " + std::to_string(round) + "; attempt { " + call +
                 " } handle (e) { say exact(e); }");
            show(shared);
            if (isHazardous())
                line("say exact(caught);");
        }
    }

    uint64_t seed;
    bool isOnTopic = false; // the code uses the last of its kinds
    std::string unit;
    std::vector<Kind> parameters;
};

} // namespace

Script generateSmall(uint64_t seed) {
    if (seed % 4 == 0)
        return generateArrayLoop(seed);
    return seed % 32 == 1 ? generateQueue(seed) : SmallGenerator(seed).program();
}

} // namespace fuzz
