// Turns patterns into code that fits its place in a program.
#pragma once

#include "grammar.h"

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace fuzz {

struct Variable {
    std::string name;
    Kind kind;
    bool isCounter = false; // never assigned by a pattern, so that its loop ends
    std::string indexes{};  // the array whose length bounds this counter
};

// A named function that later code may call.
struct Helper {
    std::string call; // a pattern
    Kind result;
    double cost;
    bool isHazardous; // called only from code that is so too
};

// Where code is being written.
struct Place {
    std::vector<Variable> variables{};
    std::vector<Variable> fileVariables{}; // of every kind but Function
    std::string kinds{kAllKinds}; // few of them give the plain loops that a compiler speculates on most
    int hazardPercent = 0;
    bool reshapes = false; // its records differ in their keys
    double repeats = 1;    // how often this code runs in one call of its function
    double budget = 0;     // the most that a call or a loop here may cost, repeats included
    bool mayYield = false;
    Kind result = Kind::Number;
    bool inLoop = false;
    std::string step{}; // what `next` must do first
    bool inLambda = false;
};

// Costs are rough counts of patterns that are run.
class Expander {
public:
    static constexpr double kTypicalLength = 6; // of an array
    static constexpr double kLambdaCost = 30;

    explicit Expander(uint64_t seed) : random(seed) {}

    // By the engine's own bits, since distributions differ between C++ libraries.
    size_t below(size_t limit) { return random() % limit; }
    bool chance(int percent) { return static_cast<int>(below(100)) < percent; }
    Kind anyKind() { return static_cast<Kind>(place.kinds[below(place.kinds.size())]); }

    // `depth` bounds how deeply expressions nest.
    std::string expand(std::string_view pattern, int depth = 2);
    std::string expandOne(Patterns patterns, int depth = 2);
    std::string expression(Kind kind, int depth = 2);

    // Empty if no helper is cheap enough here.
    std::string call(Kind result, int depth);

    std::string variable(Kind kind, bool assignable);
    bool canAssign(Kind kind) const;

    Place place;
    bool hazardsSpread = false; // hazardous code calls the other helpers too
    std::vector<Helper> helpers;
    double cost = 0;
    size_t expansions = 0; // a measure of the code's size
    uint64_t focus = 0;    // unless zero, picks a few patterns to be far likelier than the rest

private:
    bool fits(std::string_view pattern) const;
    size_t weightOf(const Pattern& pattern) const;
    const Variable* pick(const std::vector<Variable>& variables, Kind kind, bool assignable);
    const Variable* counter();
    std::string word(std::string_view words);
    std::string index(const std::string& container, int depth);
    std::string bitOperand(int depth);
    std::string rareCondition();
    std::string lambdaResult(std::string_view kinds, int depth);

    std::mt19937_64 random;
};

} // namespace fuzz
