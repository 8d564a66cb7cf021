#include "statement_writer.h"

#include <algorithm>

namespace fuzz {

namespace {

constexpr int kMostDepth = 5;

} // namespace

std::string StatementWriter::introduce(Kind kind) {
    place.variables.push_back({fresh("v"), kind});
    return place.variables.back().name;
}

void StatementWriter::declare(Kind kind) {
    const std::string value = chance(50) ? expression(kind) : expand(literals(kind).front().text, 1);
    line("local " + introduce(kind) + " = " + value + ";");
}

void StatementWriter::show(const std::vector<Variable>& variables) {
    for (const Variable& variable : variables)
        line("say exact(" + variable.name + ");");
}

void StatementWriter::block(size_t most) {
    scoped([&] {
        for (size_t count = 1 + below(std::min(most, mostInBlock)); count > 0; --count)
            statement();
    });
}

void StatementWriter::statement() {
    if (probePercent > 0 && chance(probePercent))
        return line("say exact(" + expression(anyKind(), 3) + ");");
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

void StatementWriter::hazard() {
    const auto write = [&] { line(expandOne(hazards(), 1)); };
    chance(40) ? attempt(write) : write();
}

void StatementWriter::jump() {
    if (place.inLoop && chance(75))
        line(chance(40) ? expand("given $t { stop; }") : expand("given $b { " + place.step + "next; }"));
    else if (place.mayYield)
        line(expand("given $t { yield $" + std::string(1, static_cast<char>(place.result)) + "; }"));
    else
        line(expandOne(statements()));
}

void StatementWriter::branch() {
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

void StatementWriter::attempt(const std::function<void()>& write) {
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
bool StatementWriter::affords(double rounds) const {
    return place.repeats * rounds * 12 <= place.budget;
}

void StatementWriter::loop() {
    const auto has = [&](char kind) { return place.kinds.find(kind) != std::string::npos; };
    scoped([&] {
        place.inLoop = true;
        place.step.clear();
        if (has('a') && canAssign(Kind::Array) && chance(25))
            indexLoop();
        else if (has('g') && chance(25))
            eachLoop("$g", Kind::Array);
        else if (has('l') && chance(40))
            eachLoop("$l", Kind::Record);
        else if (has('a') && canAssign(Kind::Array) && chance(35))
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

void StatementWriter::eachLoop(std::string_view source, Kind item) {
    const std::string walked = expand(source, 1);
    open("each " + introduce(item) + " in " + walked + " {");
    place.repeats *= kTypicalLength;
    if (source == "$A" && chance(30))
        line(chance(50) ? expand("given len(" + walked + ") < 20 and $b { push(" + walked + ", $n); }", 1)
                        : expand("given len(" + walked + ") > 3 and $b { pop(" + walked + "); }", 1));
    block(4);
    close("}");
}

void StatementWriter::duringLoop(const Variable& counter, const std::string& start, const std::string& test,
                                 const std::string& step, double rounds) {
    open("local " + counter.name + " = " + start + "; during " + counter.name + test + " {");
    place.variables.push_back(counter);
    place.step = counter.name + step + "; ";
    place.repeats *= rounds;
    block(5);
    close(place.step + "}");
}

void StatementWriter::indexLoop() {
    const std::string array = variable(Kind::Array, false);
    const Variable counter{fresh("i"), Kind::Whole, true, array};
    if (chance(75))
        duringLoop(counter, "0", " < len(" + array + ")", "++", kTypicalLength);
    else
        duringLoop(counter, "len(" + array + ") - 1", " >= 0", "--", kTypicalLength);
}

void StatementWriter::countedLoop() {
    size_t rounds = 3 + below(40);
    while (rounds > 3 && !affords(static_cast<double>(rounds)))
        rounds /= 2;
    const std::string count = std::to_string(rounds);
    const auto from = [&](const std::string& start, const std::string& test, const std::string& step,
                          Kind kind = Kind::Whole) {
        duringLoop({fresh("i"), kind, true}, start, test, step, static_cast<double>(rounds));
    };
    const std::string edge = expand("$(2147483645 4294967294 17592186044413 -2147483651 9007199254740900)");
    switch (below(14)) {
    case 0: return from(count, " > 0", "--");
    case 1: return from("-3", " <= " + count, " += 2");
    case 2: return from("0", expand(" < ($w & 7)", 1), "++");
    case 3: return from("0", " < " + count + " / 4", " += 0.25", Kind::Number);
    case 4: return from(edge, " < " + edge + " + " + count, "++", Kind::Number);
    case 5: return from(expand("$(1 7)"), expand(" < $(1e10 1e17 1e20)"), expand(" *= $(4097 65536 99991)"));
    // Adding 3 rounds once it is past 2^53.
    case 6: return from("9007199254740985", " < 9007199254741004", " += 3", Kind::Number);
    case 7: return from("0", " != " + count, "++");
    case 8: return from("-17592186044413", " > -17592186044413 - " + count, "--", Kind::Number);
    default: return from("0", " < " + count, "++");
    }
}

void StatementWriter::body(Kind result, size_t statementCount) {
    place.mayYield = true;
    place.result = result;
    for (; statementCount > 0; --statementCount)
        statement();
}

void StatementWriter::lambda() {
    const std::string name = fresh("v");
    scoped([&] {
        place.inLambda = true;
        place.inLoop = false;
        place.budget = kLambdaCost * place.repeats;
        // In an array, so that the compiler does not notice when its copies go stale.
        std::string copies;
        for (const Variable& outer : place.variables)
            copies += outer.isCounter || outer.kind == Kind::Function
                          ? ""
                          : " local " + outer.name + " = " + outer.name + ";";
        place.fileVariables.clear();
        open("local " + name + " = [forge(" + introduce(Kind::Number) + ") { local caught = none;" + copies);
        body(Kind::Number, 1 + below(3));
        close(expand("yield $n; }][0];"));
    });
    place.variables.push_back({name, Kind::Function});
}

void StatementWriter::addParameters(std::string& names, std::string& arguments) {
    for (size_t count = 1 + below(3); count > 0; --count) {
        const Kind kind = anyKind();
        const char* comma = names.empty() ? "" : ", ";
        names += comma + introduce(kind);
        arguments += comma + std::string{'$', static_cast<char>(kind)};
    }
}

void StatementWriter::helper() {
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

void StatementWriter::recursiveHelper() {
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
        {name + "(($w & 3)" + arguments + ")", Kind::Number, cost * (forks ? 6 : 2), isHazardous()});
    if (!forks)
        helpers.push_back({name + "(25" + arguments + ")", Kind::Number, cost * 25, isHazardous()});
}

} // namespace fuzz
