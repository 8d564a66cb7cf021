#include "generator.h"

#include "statement_writer.h"

#include <array>

namespace fuzz {

namespace {

constexpr double kUnitBudget = 3000;

// File variables. Hazardous code has a set of its own, so that the types of the other stay predictable.
struct Shared {
    std::vector<Variable> variables;
    std::string reset; // a call
};

class Generator : StatementWriter {
public:
    using StatementWriter::StatementWriter;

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
        for (size_t i = 0; i < units + 3; ++i) {
            enter(kHelperBudget);
            helper();
        }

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

    std::array<Shared, 2> shared;
    bool mostlyRegular = false;
};

} // namespace

Script generate(uint64_t seed) {
    return Generator(seed).program();
}

} // namespace fuzz
