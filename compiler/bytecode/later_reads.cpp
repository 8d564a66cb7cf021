#include "compiler/bytecode/later_reads.h"

#include "compiler/bytecode/slot_syntax.h"
#include "compiler/syntax/compile_error.h"

#include <algorithm>
#include <utility>

namespace ash {

namespace {

using Node = ReaderGraph::Node;

// A set of the hidden variables, by their numbers.
class Live {
public:
    bool has(size_t number) const { return number / 64 < words.size() && (words[number / 64] & bit(number)); }
    void add(size_t number) { word(number) |= bit(number); }
    void remove(size_t number) { word(number) &= ~bit(number); }
    void add(const Live& other) {
        words.resize(std::max(words.size(), other.words.size()));
        for (size_t i = 0; i < other.words.size(); ++i)
            words[i] |= other.words[i];
    }

private:
    static uint64_t bit(size_t number) { return uint64_t{1} << number % 64; }
    uint64_t& word(size_t number) {
        words.resize(std::max(words.size(), number / 64 + 1));
        return words[number / 64];
    }

    std::vector<uint64_t> words;
};

// Walks backwards. A loop is walked twice: once for what a round reads before it assigns it, and once to
// check. The first is remembered, so that nesting costs nothing more.
class Walk {
public:
    Walk(const SourceFile& file, std::span<const Symbol* const> hidden, const ReaderGraph* graph, bool goesOn)
        : file(file) {
        for (const Symbol* variable : hidden) {
            const auto [entry, isNew] = numbers.try_emplace(ReaderGraph::nodeOf(*variable), numbers.size());
            if (!isNew)
                continue;
            reads[entry->first].add(entry->second);
            for (const Node reader : graph ? graph->readersOf(entry->first) : std::unordered_set<Node>())
                reads[reader].add(entry->second);
            if (goesOn && variable->cell)
                live.add(entry->second);
        }
        afterError = live;
    }

    void block(Block statements) {
        for (size_t i = statements.size(); i-- > 0;) {
            live.add(afterError);
            statement(*statements[i]);
            live.add(afterError);
        }
    }

private:
    void statement(const Stmt& stmt) {
        requireStack(file, stmt.span);
        switch (stmt.kind) {
        case Stmt::Kind::Local:
            if (stmt.hidden && checking && isLive(*stmt.hidden))
                fail(stmt.variable);
            assign(*stmt.variable.symbol);
            break;
        case Stmt::Kind::Assign:
        case Stmt::Kind::Update:
            if (stmt.kind == Stmt::Kind::Assign && isVariable(*stmt.target))
                assign(*stmt.target->symbol);
            else
                expression(*stmt.target);
            break;
        case Stmt::Kind::Stop: live = afterLoop; break;
        case Stmt::Kind::Next: live = atLoopTest; break;
        case Stmt::Kind::Given: given(stmt); break;
        case Stmt::Kind::During:
        case Stmt::Kind::Each: loop(stmt); break;
        case Stmt::Kind::Attempt: attempt(stmt); break;
        default:
            if (stmt.kind == Stmt::Kind::Yield || stmt.kind == Stmt::Kind::Raise ||
                builtinCalledBy(*stmt.value) == "exit")
                live = {};
        }
        if (stmt.value)
            expression(*stmt.value);
    }

    void given(const Stmt& stmt) {
        const Live after = live;
        for (size_t i = stmt.branches.size(); i-- > 0;) {
            const Branch& arm = stmt.branches[i];
            const Live skipped = std::exchange(live, after);
            block(arm.body);
            if (arm.condition) {
                live.add(skipped);
                expression(*arm.condition);
            }
        }
    }

    void round(const Stmt& stmt, const Live& atTest, Live after) {
        const Live outerTest = std::exchange(atLoopTest, atTest);
        const Live outerAfter = std::exchange(afterLoop, std::move(after));
        live = atTest;
        block(stmt.body);
        if (stmt.kind == Stmt::Kind::Each)
            assign(*stmt.variable.symbol);
        else
            expression(*stmt.value);
        atLoopTest = outerTest;
        afterLoop = outerAfter;
    }

    void loop(const Stmt& stmt) {
        const Live after = live;
        if (!readByRound.contains(&stmt)) {
            const bool wasChecking = std::exchange(checking, false);
            round(stmt, {}, {});
            readByRound[&stmt] = live;
            checking = wasChecking;
        }
        Live atTest = after;
        atTest.add(readByRound[&stmt]);
        if (checking)
            round(stmt, atTest, after);
        live = std::move(atTest);
    }

    void attempt(const Stmt& stmt) {
        const Live after = live;
        block(stmt.handler);
        assign(*stmt.variable.symbol);
        const Live outer = afterError;
        afterError.add(live);
        live = after;
        block(stmt.body);
        afterError = outer;
    }

    void expression(const Expr& expr) {
        requireStack(file, expr.span);
        if (expr.kind == Expr::Kind::Name)
            return read(*expr.symbol);
        if (expr.kind == Expr::Kind::Lambda)
            return lambda(*expr.function);
        for (const Expr* part : {expr.left, expr.right})
            if (part)
                expression(*part);
        for (const Expr* item : expr.items)
            expression(*item);
    }

    void lambda(const FunctionNode& function) {
        for (const Capture& capture : function.captures)
            read(*capture.outer);
        read(function.prototype);
    }

    void read(const Symbol& symbol) { read(ReaderGraph::nodeOf(symbol)); }
    void read(Node node) {
        if (const auto found = reads.find(node); found != reads.end())
            live.add(found->second);
    }

    void assign(const Symbol& variable) {
        if (const auto found = numbers.find(ReaderGraph::nodeOf(variable)); found != numbers.end())
            live.remove(found->second);
    }

    bool isLive(const Symbol& variable) const {
        const auto found = numbers.find(ReaderGraph::nodeOf(variable));
        return found != numbers.end() && live.has(found->second);
    }

    [[noreturn]] void fail(const Declaration& variable) const {
        const std::string name(variable.name);
        failAt(file, variable.span, "'local " + name + "' hides an outer " + name + " that can be read later",
               "to change the outer variable, leave out 'local': " + name +
                   " = ...\nfor a new variable, choose another name");
    }

    const SourceFile& file;
    std::unordered_map<Node, size_t> numbers;
    std::unordered_map<Node, Live> reads; // what naming each reads
    std::unordered_map<const Stmt*, Live> readByRound;
    bool checking = true;
    Live live, atLoopTest, afterLoop, afterError;
};

} // namespace

void checkLaterReads(const SourceFile& file, Block body, std::span<const Symbol* const> hidden,
                     const ReaderGraph* graph, bool goesOn) {
    Walk(file, hidden, graph, goesOn).block(body);
}

} // namespace ash
