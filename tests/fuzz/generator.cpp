#include "generator.h"

#include "expander.h"

#include <array>

namespace fuzz {

namespace {

constexpr double kUnitBudget = 3000;
constexpr double kHelperBudget = 60;
constexpr int kMostDepth = 5;

// File variables. Hazardous code has a set of its own, so that the types of the other stay predictable.
struct Shared {
    std::vector<Variable> variables;
    std::string reset; // a call
};

class Generator : Expander {
public:
    using Expander::Expander;

    Script program() {
        // In a small program, each piece runs for long enough that the JIT gets to it.
        const bool isSmall = chance(50);
        const size_t units = isSmall ? 3 : 12;
        line(isSmall ? "local rounds = 10 * num(argv()[1]);" : "local rounds = num(argv()[1]);");
        line("local round = 0;");
        line("local caught = none;");
        hazardsSpread = chance(30);
        mostlyRegular = chance(70);
        for (Shared& set : shared)
            declareShared(set);
        for (size_t i = 0; i < units + 3; ++i)
            helper();

        // Some top levels are too long to be compiled in one piece.
        const size_t atTopLevel = chance(15) ? units : units / 4;
        std::vector<std::pair<Place, std::string>> calls(units - atTopLevel);
        for (auto& [where, call] : calls) {
            call = unitFunction();
            where = place;
        }
        open("during round < rounds {");
        for (const auto& unit : calls) {
            place = unit.first;
            guarded([&] { line(unit.second); });
        }
        for (size_t i = 0; i < atTopLevel; ++i) {
            enter(kUnitBudget);
            guarded([&] { unitBody(); });
        }
        line("given 40 * round % rounds == 0 { input(); }");
        close("round++; }");
        line("say \"" + std::string(kLastLine.substr(0, kLastLine.size() - 1)) + "\";");
        hotTopLevelLoop();
        if (chance(40))
            fatalEnding();
        return std::move(script);
    }

private:
    std::string fresh(const char* stem) { return stem + std::to_string(++names); }
    void line(std::string text) { script.push_back({depth, std::move(text)}); }
    void open(std::string text) { script.push_back({depth++, std::move(text)}); }
    void close(std::string text) { script.push_back({--depth, std::move(text), true}); }
    void reopen(std::string text) { script.push_back({depth - 1, std::move(text), true}); }

    // Whatever `write` changes about the place ends with it.
    template <typename Write>
    void scoped(Write write) {
        const Place outer = place;
        write();
        place = outer;
    }

    bool isHazardous() const { return place.hazardPercent > 0; }

    const Shared& sharedHere() const { return shared[isHazardous() ? 1 : 0]; }

    void declareShared(Shared& set) {
        place = {.reshapes = !mostlyRegular};
        std::vector<std::string> starts;
        for (const char letter : std::string_view("innbsaargl")) {
            const auto kind = static_cast<Kind>(letter);
            const std::string name = fresh("shared");
            starts.push_back(name + " = " + expandOne(literals(kind), 0) + ";");
            line("local " + starts.back());
            place.fileVariables.push_back({name, kind});
        }
        set = {place.fileVariables, fresh("reset") + "()"};
        open("forge " + set.reset + " {");
        for (const std::string& start : starts)
            line(start);
        close("}");
    }

    void enter(double budget) {
        constexpr int kHazardPercents[] = {0, 0, 0, 4, 10, 25};
        place = {.kinds = "innb", .hazardPercent = kHazardPercents[below(6)], .budget = budget};
        place.reshapes = chance(mostlyRegular ? 0 : 60) || (isHazardous() && chance(30));
        place.fileVariables = sharedHere().variables;
        for (const char* group : {"a", "a", "r", "s", "f", "ag", "rl"})
            place.kinds += chance(35) ? group : "";
        cost = 0;
    }

    std::string introduce(Kind kind) {
        place.variables.push_back({fresh("v"), kind});
        return place.variables.back().name;
    }

    void declare(Kind kind) {
        const std::string value = chance(50) ? expression(kind) : expand(literals(kind).front().text, 1);
        line("local " + introduce(kind) + " = " + value + ";");
    }

    void show(const std::vector<Variable>& variables) {
        for (const Variable& variable : variables)
            line("say exact(" + variable.name + ");");
    }

    void block(size_t most) {
        scoped([&] {
            for (size_t count = 1 + below(most); count > 0; --count)
                statement();
        });
    }

    void statement() {
        const size_t choice = depth < kMostDepth ? below(100) : 35 + below(65);
        if (choice < 12)
            branch();
        else if (choice < 28)
            affords(kTypicalLength) ? loop() : line(expandOne(statements()));
        else if (choice < 31)
            attempt([&] { block(3); });
        else if (choice < 35 && place.kinds.find('f') != std::string::npos && !place.inLambda)
            lambda();
        else if (chance(place.hazardPercent))
            hazard();
        else if (choice < 46)
            declare(anyKind());
        else if (choice < 53)
            jump();
        else if (const std::string called = choice < 59 ? call(anyKind(), 1) : ""; !called.empty())
            line(called + ";");
        else
            line(expandOne(statements()));
    }

    void hazard() {
        const auto write = [&] { line(expandOne(hazards(), 1)); };
        chance(40) ? attempt(write) : write();
    }

    void jump() {
        if (place.inLoop && chance(75))
            line(chance(40) ? expand("given $t { stop; }") : expand("given $b { " + place.step + "next; }"));
        else if (place.mayYield)
            line(expand("given $t { yield $" + std::string(1, static_cast<char>(place.result)) + "; }"));
        else
            line(expandOne(statements()));
    }

    void branch() {
        open(expand("given $b {"));
        block(3);
        for (; chance(20); block(2))
            reopen(expand("} otherwise given $b {"));
        if (chance(40)) {
            reopen("} otherwise {");
            block(2);
        }
        close("}");
    }

    template <typename Write>
    void attempt(Write write) {
        open("attempt {");
        scoped(write);
        if (chance(30))
            line(expand("given $t { raise $i; }", 1));
        reopen("} handle (e) { caught = e;");
        block(2);
        if (chance(place.hazardPercent))
            line("raise [type(e)];");
        close("}");
    }

    // A body costs about this much in each round.
    bool affords(double rounds) const { return place.repeats * rounds * 12 <= place.budget; }

    void loop() {
        const auto has = [&](char kind) { return place.kinds.find(kind) != std::string::npos; };
        scoped([&] {
            place.inLoop = true;
            place.step.clear();
            if (has('a') && chance(25))
                indexLoop();
            else if (has('g') && chance(25))
                eachLoop("$g", Kind::Array);
            else if (has('l') && chance(40))
                eachLoop("$l", Kind::Record);
            else if (has('a') && chance(35))
                eachLoop("$A", Kind::Number);
            else if (has('r') && chance(10))
                eachLoop("$r", Kind::String);
            else if (has('s') && chance(15))
                eachLoop("substring($s, 0, 8)", Kind::String);
            else if (chance(15))
                eachLoop(chance(50) ? "range($i % 12)" : "range($i % 9, $i % 5, -2)", Kind::Whole);
            else if (chance(10))
                eachLoop(chance(50) ? "range($i % 3, $i % 12)" : "range($i % 3 / 4, 3, $i % 2 + 0.3)",
                         Kind::Number);
            else
                countedLoop();
        });
    }

    void eachLoop(std::string_view source, Kind item) {
        const std::string walked = expand(source, 1);
        open("each " + introduce(item) + " in " + walked + " {");
        place.repeats *= kTypicalLength;
        if (source == "$A" && chance(30))
            line(chance(50) ? expand("given len(" + walked + ") < 20 and $b { push(" + walked + ", $n); }", 1)
                            : expand("given len(" + walked + ") > 3 and $b { pop(" + walked + "); }", 1));
        block(4);
        close("}");
    }

    void duringLoop(const Variable& counter, const std::string& start, const std::string& test,
                    const std::string& step, double rounds) {
        open("local " + counter.name + " = " + start + "; during " + counter.name + test + " {");
        place.variables.push_back(counter);
        place.step = counter.name + step + "; ";
        place.repeats *= rounds;
        block(5);
        close(place.step + "}");
    }

    void indexLoop() {
        const std::string array = variable(Kind::Array, false);
        const Variable counter{fresh("i"), Kind::Whole, true, array};
        if (chance(75))
            duringLoop(counter, "0", " < len(" + array + ")", "++", kTypicalLength);
        else
            duringLoop(counter, "len(" + array + ") - 1", " >= 0", "--", kTypicalLength);
    }

    void countedLoop() {
        size_t rounds = 3 + below(40);
        while (rounds > 3 && !affords(static_cast<double>(rounds)))
            rounds /= 2;
        const std::string count = std::to_string(rounds);
        const auto from = [&](const std::string& start, const std::string& test, const std::string& step,
                              Kind kind = Kind::Whole) {
            duringLoop({fresh("i"), kind, true}, start, test, step, static_cast<double>(rounds));
        };
        const std::string edge =
            expand("$(2147483645 4294967294 17592186044413 -2147483651 9007199254740900)");
        switch (below(14)) {
        case 0: return from(count, " > 0", "--");
        case 1: return from("-3", " <= " + count, " += 2");
        case 2: return from("0", " < (" + expression(Kind::Whole, 1) + " & 7)", "++");
        case 3: return from("0", " < " + count + " / 4", " += 0.25", Kind::Number);
        case 4: return from(edge, " < " + edge + " + " + count, "++", Kind::Number);
        case 5:
            return from(expand("$(1 7)"), expand(" < $(1e10 1e17 1e20)"), expand(" *= $(4097 65536 99991)"));
        // Adding 3 rounds once it is past 2^53.
        case 6: return from("9007199254740985", " < 9007199254741004", " += 3", Kind::Number);
        case 7: return from("0", " != " + count, "++");
        case 8: return from("-17592186044413", " > -17592186044413 - " + count, "--", Kind::Number);
        default: return from("0", " < " + count, "++");
        }
    }

    // Fills in a function's body, after its first line.
    void body(Kind result, size_t statementCount) {
        place.mayYield = true;
        place.result = result;
        for (; statementCount > 0; --statementCount)
            statement();
    }

    void lambda() {
        const std::string name = fresh("v");
        scoped([&] {
            place.inLambda = true;
            place.inLoop = false;
            place.budget = kLambdaCost * place.repeats;
            open("local " + name + " = forge(" + introduce(Kind::Number) + ") {");
            body(Kind::Number, 1 + below(3));
            close(expand("yield $n; };"));
        });
        place.variables.push_back({name, Kind::Function});
    }

    // Adds to a list of parameters and to the pattern of a call's arguments.
    void addParameters(std::string& names, std::string& arguments) {
        for (size_t count = 1 + below(3); count > 0; --count) {
            const Kind kind = anyKind();
            const char* comma = names.empty() ? "" : ", ";
            names += comma + introduce(kind);
            arguments += comma + std::string{'$', static_cast<char>(kind)};
        }
    }

    void helper() {
        enter(kHelperBudget);
        if (chance(15))
            return recursiveHelper();
        const std::string name = fresh("helper");
        const Kind result = anyKind();
        std::string parameters;
        std::string arguments;
        addParameters(parameters, arguments);
        open("forge " + name + "(" + parameters + ") {");
        body(result, chance(45) ? 0 : 1 + below(3));
        close("yield " + expression(result) + "; }");
        helpers.push_back({name + "(" + arguments + ")", result, cost, isHazardous()});
    }

    void recursiveHelper() {
        const std::string name = fresh("helper");
        std::string parameters = "left";
        std::string arguments;
        place.variables.push_back({"left", Kind::Whole, true});
        addParameters(parameters, arguments);
        open("forge " + name + "(" + parameters + expand(") { given left <= 0 { yield $n; }", 1));
        body(Kind::Number, below(3));
        const bool forks = chance(40);
        const std::string again = name + "(left - 1" + arguments + ")";
        close(expand("yield " + again + " $(+ - *) " + (forks ? again : "$n") + "; }", 1));
        helpers.push_back(
            {name + "(($i & 3)" + arguments + ")", Kind::Number, cost * (forks ? 6 : 2), isHazardous()});
        if (!forks)
            helpers.push_back({name + "(25" + arguments + ")", Kind::Number, cost * 25, isHazardous()});
    }

    void unitBody() {
        for (const char kind : std::string(place.kinds))
            declare(static_cast<Kind>(kind));
        const auto work = [&] {
            loop();
            for (size_t count = below(3); count > 0; --count)
                chance(50) ? loop() : statement();
        };
        // What was assigned before an error must be there after it.
        isHazardous() && chance(70) ? attempt(work) : work();
        show(place.variables);
    }

    // Gives the statement that calls it.
    std::string unitFunction() {
        enter(kUnitBudget);
        const std::string name = fresh("unit");
        std::string parameters = introduce(Kind::Whole);
        parameters += ", " + introduce(Kind::Number);
        open("forge " + name + "(" + parameters + ") {");
        place.mayYield = true;
        unitBody();
        close("}");
        return expand("say exact(" + name +
                      "(round & 7, round % $(2 50 120) == 1 ? $e : round $(* / -) 2));");
    }

    // Keeps a unit's errors, and the values that it spoils, from the others.
    template <typename Write>
    void guarded(Write write) {
        open("attempt { " + sharedHere().reset + ";");
        write();
        open("given round % 25 < 3 {");
        line("say exact(caught);");
        show(place.fileVariables);
        close("}");
        close("} handle (e) { say exact(e); }");
    }

    // Loops that run for long, for the JIT to enter. Their variables are file variables.
    void hotTopLevelLoop() {
        enter(kUnitBudget / 20);
        line(sharedHere().reset + ";");
        for (const char kind : std::string(place.kinds))
            declare(static_cast<Kind>(kind));
        const auto work = [&] {
            place.inLoop = true;
            open("each lap in split(repeat(\",\", 19), \",\") { input();");
            duringLoop({fresh("i"), Kind::Whole, true}, "0", " < 2 * rounds", "++", 1);
            close("}");
        };
        isHazardous() && chance(70) ? attempt(work) : scoped(work);
        show(place.variables);
    }

    // An error that nobody catches, several calls deep, or an exit.
    void fatalEnding() {
        enter(kHelperBudget);
        place.kinds = kAllKinds;
        open("forge fall(left) {");
        line(expand(
            "given left > 0 { yield left % 2 == $(0 1 2) ? map([left - 1], fall) : 1 + fall(left - 1); }"));
        for (const Kind kind : {Kind::Whole, Kind::Number, Kind::Array, Kind::Record})
            declare(kind);
        open("each last in [no, no, yes] {");
        line(expandOne(statements()));
        line("given last { " + (chance(10) ? expand("exit($k);") : expandOne(faults(), 1)) + " }");
        close("}");
        close("}");
        line(sharedHere().reset + expand("; fall($(0 1 3 30));"));
    }

    Script script;
    std::array<Shared, 2> shared;
    bool mostlyRegular = false;
    int depth = 0;
    int names = 0;
};

} // namespace

Script generate(uint64_t seed) {
    return Generator(seed).program();
}

} // namespace fuzz
