// Writes random statements and helper functions, of which the generators make programs.
#pragma once

#include "expander.h"
#include "script.h"

#include <cstdint>

namespace fuzz {

class StatementWriter : protected Expander {
public:
    using Expander::Expander;

protected:
    static constexpr double kHelperBudget = 60;

    std::string fresh(const char* stem) { return stem + std::to_string(++names) + suffix; }
    void line(std::string text) { script.push_back({depth, std::move(text)}); }
    void open(std::string text) { script.push_back({depth++, std::move(text)}); }
    void close(std::string text) { script.push_back({--depth, std::move(text), true}); }

    // Whatever `write` changes about the place ends with it.
    void scoped(const std::function<void()>& write) {
        const Place outer = place;
        write();
        place = outer;
    }

    bool isHazardous() const { return place.hazardPercent > 0; }

    std::string introduce(Kind kind);
    void declare(Kind kind);
    void show(const std::vector<Variable>& variables);
    void statement();
    void attempt(const std::function<void()>& write);
    void loop();
    void duringLoop(const Variable& counter, const std::string& start, const std::string& test,
                    const std::string& step, double rounds);

    // A named function, in a place that has no variables of its own yet.
    void helper();

    Script script;
    std::string suffix; // of every name
    size_t mostInBlock = SIZE_MAX;
    int probePercent = 0; // of statements that print a value, which a variable might soon lose

private:
    void reopen(std::string text) { script.push_back({depth - 1, std::move(text), true}); }
    void block(size_t most);
    void hazard();
    void jump();
    void branch();
    bool affords(double rounds) const;
    void eachLoop(std::string_view source, Kind item);
    void indexLoop();
    void countedLoop();
    void lambda();
    void recursiveHelper();

    // Fills in a function's body, after its first line.
    void body(Kind result, size_t statementCount);

    // Adds to a list of parameters and to the pattern of a call's arguments.
    void addParameters(std::string& names, std::string& arguments);

    int depth = 0;
    int names = 0;
};

} // namespace fuzz
