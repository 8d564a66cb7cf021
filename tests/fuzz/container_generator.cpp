#include "container_generator.h"

#include <algorithm>
#include <random>

namespace fuzz {

namespace {

using Choices = std::initializer_list<const char*>;

// In its patterns, `@` stands for the suffix that keeps the names of one program apart from another's.
class PatternWriter {
public:
    explicit PatternWriter(uint64_t seed) : random(seed), suffix("_" + std::to_string(seed)) {}

protected:
    size_t below(size_t limit) { return random() % limit; }
    bool chance(size_t percent) { return below(100) < percent; }
    std::string oneOf(Choices choices) { return choices.begin()[below(choices.size())]; }

    void line(std::string text, bool continues = false) {
        for (size_t at = 0; (at = text.find('@', at)) != std::string::npos;)
            text.replace(at, 1, suffix);
        script.push_back({depth, std::move(text), continues});
    }
    void open(const std::string& text) { line(text), ++depth; }
    void close(const std::string& text) { --depth, line(text, true); }
    void reopen(const std::string& text) { close(text), ++depth; }

    Script script;

private:
    std::mt19937_64 random;
    std::string suffix;
    int depth = 0;
};

class ArrayLoopWriter : PatternWriter {
public:
    using PatternWriter::PatternWriter;

    Script program() {
        line("forge row@(n, k) { yield map(range(n), forge(j) { yield (j * k % 11 - 4) / 2; }); }");
        line("forge clamp@(x, most) { given x > most { yield most; } yield x < -most ? -most : x; }");
        line("local scale@ = 1.5; local total@ = 0; local spot@ = 0; local shared@ = row@(70, 3);");
        const bool atTopLevel = chance(15);
        if (atTopLevel) {
            open("given yes {");
            inputs();
        } else {
            open("forge unit@(a, b, c, g, p, k, n, s) {");
        }
        line("total@ = s; spot@ = 1; local sum = s; local top = s; local count = k; local j = 1;");
        const bool catches = atTopLevel || chance(30);
        if (catches)
            open("attempt {");
        loop();
        if (catches)
            close("} handle (e) { say exact(e); }");
        const std::string results = "[sum, top, count, j, total@, spot@]";
        close(atTopLevel ? "say exact(" + results + "); " + kShowArrays + " }" : "yield " + results + "; }");
        for (int call = 0; call < (atTopLevel ? 0 : 6); ++call) {
            open("given yes {");
            inputs();
            line("attempt { say exact(unit@(a, b, c, g, p, k, n, s)); } handle (e) { say exact(e); }");
            close(std::string(kShowArrays) + " }");
        }
        line("say exact([total@, spot@]);");
        return std::move(script);
    }

private:
    static constexpr const char* kShowArrays = "say exact([a, b, c, g, p, shared@]);";

    // `$v` is a value, `$t` a test, `$e` an element, `$w` one that follows the counter, `$A` an array and
    // `$I` an index; `$(x|y)` is x or y.
    std::string expand(std::string_view pattern, int room = 2) {
        std::string text;
        for (size_t at = 0; at < pattern.size(); ++at) {
            if (pattern[at] != '$') {
                text += pattern[at];
            } else if (pattern[++at] != '(') {
                text += expand(patternFor(pattern[at], room), room - 1);
            } else {
                std::string_view rest = pattern.substr(at + 1, pattern.find(')', at) - at - 1);
                at += rest.size() + 1;
                for (size_t skipped = below(std::ranges::count(rest, '|') + 1); skipped > 0; --skipped)
                    rest.remove_prefix(rest.find('|') + 1);
                text += rest.substr(0, rest.find('|'));
            }
        }
        return text;
    }

    std::string patternFor(char kind, int room) {
        switch (kind) {
        case 'A': return oneOf({"a", "a", "b", "b", "c", "c", "g[k]", "g[k + 1]", "p.xs", "shared@"});
        case 'I': return counter + oneOf({"", "", "", "", "", "", " + 1", " - 1", " + k", " + $(3|4|7|8)"});
        case 'w': return "$A[$I]";
        case 'e':
            return chance(88) ? "$w"
                              : oneOf({"$A[($I) % $(n|7|k)]", "$A[n - i]", "$A[2 * i]", "$A[max(i - 1, 0)]",
                                       "$A[abs(floor(b[i]))]", "$A[i > 0 ? i - 1 : n]", "$A[i / 2]"});
        case 't':
            return room <= 0 || chance(70)
                       ? oneOf({"$v $(<|<=|>|>=) $v", "$e $(<|>|==|!=) $(0|1|s)", "$I > $(1|20)", "$e", "k"})
                       : oneOf({"($t $(and|or) $t)", "not ($t)"});
        default: break;
        }
        if (room > 0 && chance(75))
            return oneOf({"($v $(+|-) $v)", "($v $(+|-) $v)", "($v * $v)", "($v / $(3|s))", "($t ? $v : $v)",
                          "$(min|max)($v, $v)", "$(abs|floor|-)($v)", "sqrt(abs($v))", "clamp@($v, 2)",
                          "($v * $v + $v)"});
        if (!locals.empty() && chance(30))
            return locals[below(locals.size())];
        return chance(65) ? "$e"
                          : oneOf({"s", "scale@", "0.1", "0", "($I)", "$A[$(k|20)]", "p.dt", "len($A)",
                                   "$(sin|sqrt)(n)", "(k % 2)", "((i - 20) % $(3|k|s))", "pow(s, k)",
                                   "(1 / $e)", "sqrt($e)"});
    }

    void statement(int room) {
        const size_t choice = below(100);
        if (choice < 50) {
            line(expand(chance(88)   ? "$w $(=|=|=|+=|*=) $v;"
                        : chance(50) ? "$w = $t;"
                                     : "a[i] = min(a[i], a[$(k|20)] + $e);"));
        } else if (choice < 62) {
            const std::string name = "t" + std::to_string(++names);
            line(expand("local " + name + " = $v;"));
            locals.push_back(name);
        } else if (choice < 76 && room > 0) {
            open(expand("given $t {", 1));
            block(2, room - 1);
            if (chance(40)) {
                reopen("} otherwise {");
                block(2, room - 1);
            }
            close("}");
        } else if (choice < 80) {
            line(expand("given $t { " + step + "next; }", 1));
        } else {
            line(expand(oneOf({"sum $(+=|-=) $v;", "total@ += $v;", "top = $(min|max)(top, $v);",
                               "given a[i] $(<|>|<=|>=) top { top = a[i]; }", "given $t { count$(++|--); }",
                               "top = top $(<|>) b[i] ? top : b[i];"}),
                        1));
        }
    }

    void block(size_t most, int room) {
        const size_t outer = locals.size();
        for (size_t count = 1 + below(most); count > 0; --count)
            statement(room);
        locals.resize(outer);
    }

    void loop() {
        const size_t form = below(10);
        if (form < 4) {
            open(oneOf({"each i in range(n) {", "each i in range(1, n) {", "each i in range(k, len(a) - 1) {",
                        "each i in range(1, 30) {", "each i in range(n, 0, -1) {"}));
        } else if (form < 7) {
            step = "i++; ";
            open(expand("local i = $(0|1|1|k); during i $(<|<=) " + oneOf({"n", "len(b) - 2", "n / 2 + 12"}) +
                        " {"));
        } else if (form < 9) {
            step = "i--; ";
            open(expand("local i = n; during i $(>|>=) $(0|1|k|1.5) {"));
        } else {
            step = "i++; ";
            locals.emplace_back("x");
            open(expand("local i = 1; each x in $(a|b) {"));
        }
        if (chance(15) && step != "i--; ") {
            counter = oneOf({"j", "spot@"});
            step += counter + "++; ";
        }
        block(3, 2);
        close(step + "}");
    }

    void inputs() {
        const auto row = [&] {
            return expand(chance(93) ? "row@($(56|61|70), $(1|2|3|5|7))" : "row@($(0|19|30), 4)");
        };
        line("local a = " + row() + ";");
        line("local b = " + (chance(45) ? "a" : row()) + ";");
        line("local c = " + (chance(40) ? "b" : row()) + ";");
        line("local g = [];");
        for (int i = 0; i < 4; ++i)
            line("push(g, " + (chance(30) ? oneOf({"a", "c"}) : row()) + ");");
        line("local p = {\"dt\": 0.25, \"xs\": " + (chance(30) ? "a" : row()) + "};");
        line(expand("local k = $(0|1|1|2); local n = $(5|17|18|24|31|40|47);"));
        line(expand("local s = $(0|-0|1|-2.5|0.3|1e308);"));
        while (chance(35))
            line(expand(
                "attempt { $A[$(3|9|16|17|22|30)] = $(0 / 0|1 / 0|-1 / 0|-0|-0|yes|no|none|\"\"|[2]); } "
                "handle (e) {}"));
        if (chance(8))
            line(expand("$(k|s|s|c|p.dt|g[1]) = $(0.5|none|yes|\"\"|0 / 0|-1);"));
    }

    std::string counter = "i"; // that the indexes follow
    std::string step;          // what ends a round
    std::vector<std::string> locals;
    int names = 0;
};

class QueueWriter : PatternWriter {
public:
    using PatternWriter::PatternWriter;

    Script program() {
        line("forge oldest@(m) { each key in m { yield key; } yield \"\"; }");
        open("forge unit@(q, m, rounds) { local seen = [];");
        open("each i in range(rounds) {");
        for (size_t count = 3 + below(4); count > 0; --count)
            line(oneOf(
                {"push(q, i);", "push(q, [i]); push(q, str(i));", "insert(q, 0, i / 2);",
                 "insert(q, floor(len(q) / 3), i);", "given len(q) > 0 { push(seen, q[0]); delete(q, 0); }",
                 "given len(q) > 2 { delete(q, 2); }", "given len(q) > 0 { insert(q, 0, pop(q)); }",
                 "given i % 16 == 0 { each x in q { push(seen, x); delete(q, 0); } }",
                 "m[str(i * 7 % 90)] = [i];", "delete(m, str(i % 50)); m[str(i % 50)] = i;",
                 "delete(m, str(i * 3 % 70));", "given i % 2 == 0 { delete(m, oldest@(m)); }",
                 "given len(m) > 35 { delete(m, keys(m)[0]); }",
                 "each key in m { given len(m) <= 40 { stop; } delete(m, key); }",
                 "given i % 32 == 1 { each key in m { push(seen, key); delete(m, str(len(seen) % 70)); } }",
                 "given i % 32 == 2 { each key in m { delete(m, key); m[key] = len(m); } }"}));
        close("}");
        close("yield [q, m, seen]; }");
        for (int call = 0; call < 3; ++call) {
            const std::string name = "cache" + std::to_string(call) + "@";
            line("local " + name + " = {}; map(range(" + oneOf({"3", "33", "70"}) + "), forge(i) { " + name +
                 "[str(i)] = i; });");
            line("say exact(unit@(range(" + oneOf({"0", "17", "60"}) + "), " + name + ", 70));");
        }
        return std::move(script);
    }
};

} // namespace

Script generateArrayLoop(uint64_t seed) {
    return ArrayLoopWriter(seed).program();
}

Script generateQueue(uint64_t seed) {
    return QueueWriter(seed).program();
}

} // namespace fuzz
