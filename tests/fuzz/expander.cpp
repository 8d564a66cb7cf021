#include "expander.h"

#include <algorithm>

namespace fuzz {

namespace {

bool isUpper(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

char lower(char letter) {
    return isUpper(letter) ? static_cast<char>(letter - 'A' + 'a') : letter;
}

// The position of the bracket that closes the one at `open`.
size_t closing(std::string_view text, size_t open) {
    for (int nesting = 0;; ++open) {
        nesting += (text.at(open) == '(' ? 1 : 0) - (text[open] == ')' ? 1 : 0);
        if (nesting == 0)
            return open;
    }
}

} // namespace

std::string Expander::expand(std::string_view pattern, int depth) {
    cost += place.repeats;
    ++expansions;
    std::string code;
    std::string subject;
    for (size_t at = 0; at < pattern.size(); ++at) {
        if (pattern[at] != '$') {
            code += pattern[at];
            continue;
        }
        const char letter = pattern[++at];
        if (letter == '(' || letter == '<') {
            const size_t end = letter == '(' ? closing(pattern, at) : pattern.find('>', at);
            const std::string_view inside = pattern.substr(at + 1, end - at - 1);
            code += letter == '(' ? word(inside) : lambdaResult(inside, depth);
            at = end;
        } else if (isUpper(letter)) {
            const std::string name = variable(static_cast<Kind>(lower(letter)), true);
            subject = subject.empty() || pattern.substr(at + 1).starts_with('[') ? name : subject;
            code += name;
        } else {
            switch (letter) {
            case '~': break;
            case '_': code += subject; break;
            case '#': code += index(subject, depth); break;
            case 'k': code += std::to_string(below(10)); break;
            case 'e': code += expandOne(edgeNumbers()); break;
            case 'o': code += expandOne(oddValues()); break;
            case 'w': code += bitOperand(depth); break;
            case 't': code += rareCondition(); break;
            default: code += expression(static_cast<Kind>(letter), depth);
            }
        }
    }
    return code;
}

bool Expander::canAssign(Kind kind) const {
    const auto suits = [&](const Variable& variable) { return variable.kind == kind && !variable.isCounter; };
    return std::ranges::any_of(place.variables, suits) || std::ranges::any_of(place.fileVariables, suits);
}

bool Expander::fits(std::string_view pattern) const {
    if (pattern.starts_with("$~") && !place.reshapes)
        return false;
    // A lambda that called a variable could be stored in it, again and again, and cost more each time.
    if (pattern.find("$F") != std::string_view::npos && place.inLambda)
        return false;
    for (size_t at = pattern.find('$'); at != std::string_view::npos; at = pattern.find('$', at + 1)) {
        const char letter = lower(pattern[at + 1]);
        if (kAllKinds.find(letter) != std::string_view::npos && place.kinds.find(letter) == std::string::npos)
            return false;
        if (isUpper(pattern[at + 1]) && !canAssign(static_cast<Kind>(letter)))
            return false;
    }
    return true;
}

size_t Expander::weightOf(const Pattern& pattern) const {
    if (focus == 0)
        return pattern.weight;
    uint64_t hash = focus;
    for (const char letter : pattern.text)
        hash = (hash ^ static_cast<uint8_t>(letter)) * 0x9E3779B97F4A7C15;
    return (hash >> 32) % 8 == 0 ? 20 + 10 * pattern.weight : pattern.weight;
}

std::string Expander::expandOne(Patterns patterns, int depth) {
    const Pattern* chosen = nullptr;
    size_t total = 0;
    for (const Pattern& pattern : patterns) {
        if (!fits(pattern.text))
            continue;
        const size_t weight = weightOf(pattern);
        total += weight;
        if (below(total) < weight)
            chosen = &pattern;
    }
    return chosen ? expand(chosen->text, depth) : "";
}

std::string Expander::expression(Kind kind, int depth) {
    const bool isScalar = kind == Kind::Whole || kind == Kind::Number || kind == Kind::Boolean;
    std::string code;
    if (depth > 0 && chance(10))
        code = call(kind, depth - 1);
    else if (depth > 0 && chance(isScalar ? 75 : 30))
        code = expandOne(expressions(kind), depth - 1);
    if (code.empty() && chance(70))
        code = variable(kind, false);
    if (code.empty())
        code = expandOne(literals(kind), std::max(depth - 1, 0));
    if (code.empty())
        code = expand(literals(kind).front().text, 0);
    if (isScalar && below(1000) < static_cast<size_t>(place.hazardPercent))
        return expand("($t ? $o : ") + code + ")";
    // A sign binds less tightly than `**`.
    return code.starts_with('-') ? "(" + code + ")" : code;
}

std::string Expander::call(Kind result, int depth) {
    std::vector<const Helper*> candidates;
    for (const Helper& helper : helpers)
        if (helper.result == result && helper.cost * place.repeats <= place.budget && fits(helper.call) &&
            (place.hazardPercent > 0 ? helper.isHazardous || hazardsSpread : !helper.isHazardous))
            candidates.push_back(&helper);
    if (candidates.empty())
        return "";
    const Helper& helper = *candidates[below(candidates.size())];
    cost += helper.cost * place.repeats;
    return expand(helper.call, depth);
}

const Variable* Expander::pick(const std::vector<Variable>& variables, Kind kind, bool assignable) {
    // Newer variables are likelier, so that loops use their own.
    const Variable* chosen = nullptr;
    for (const Variable& variable : variables)
        if (variable.kind == kind && !(assignable && variable.isCounter) && (!chosen || chance(45)))
            chosen = &variable;
    return chosen;
}

std::string Expander::variable(Kind kind, bool assignable) {
    if (kind == Kind::Function) {
        cost += kLambdaCost * place.repeats;
        if (place.inLambda)
            return "";
    }
    const Variable* own = pick(place.variables, kind, assignable);
    const Variable* shared = !own || chance(6) ? pick(place.fileVariables, kind, assignable) : nullptr;
    return shared ? shared->name : own ? own->name : "";
}

const Variable* Expander::counter() {
    const Variable* chosen = nullptr;
    for (const Variable& variable : place.variables)
        if (variable.isCounter && (!chosen || chance(70)))
            chosen = &variable;
    return chosen;
}

std::string Expander::word(std::string_view words) {
    for (size_t skipped = below(std::ranges::count(words, ' ') + 1); skipped > 0; --skipped)
        words.remove_prefix(words.find(' ') + 1);
    return std::string(words.substr(0, words.find(' ')));
}

std::string Expander::index(const std::string& container, int depth) {
    for (const Variable& variable : place.variables)
        if (variable.indexes == container && chance(85))
            return variable.name;
    const std::string length = "len(" + container + ")";
    switch (below(5)) {
    case 0: return "0";
    case 1: return length + " - 1";
    default: return "abs(" + expression(Kind::Whole, std::min(depth, 1)) + ") % " + length;
    }
}

std::string Expander::bitOperand(int depth) {
    const std::string name = chance(40) ? variable(Kind::Number, false) : "";
    if (!name.empty())
        return "(abs(" + name + ") < 2 ** 63 ? floor(" + name + ") : 7)";
    // Hazardous code may take the rare number that is too large.
    return "(" + expression(Kind::Whole, depth) + (place.hazardPercent > 0 ? " + 0)" : " % 4e18)");
}

// Some hold from the first rounds on, and some only once the JIT has had time to make its guesses.
std::string Expander::rareCondition() {
    const Variable* loop = counter();
    if (!loop)
        return expand("round % $(3 7 40 90) == $(1 2)");
    const std::string inMidLoop = loop->name + expand(" == $(1 2 3 5 9)");
    return chance(40) ? inMidLoop : inMidLoop + expand(" and round % $(2 5 60 150) == 1");
}

std::string Expander::lambdaResult(std::string_view kinds, int depth) {
    const Place outer = place;
    std::erase_if(place.variables,
                  [](const Variable& variable) { return variable.name == "p" || variable.name == "q"; });
    for (size_t i = 0; i + 1 < kinds.size(); ++i)
        place.variables.push_back({i == 0 ? "p" : "q", static_cast<Kind>(kinds[i])});
    place.inLambda = true;
    place.repeats *= kTypicalLength;
    place.budget = std::min(place.budget, kLambdaCost * place.repeats);
    const auto result = static_cast<Kind>(kinds.back());
    std::string code = expression(result, depth);
    if (result == Kind::Number && kinds[0] == 'n')
        code = expand("p $(+ - *) ") + code;
    place = outer;
    return code;
}

} // namespace fuzz
