#include "compiler/bytecode/hidden_variables.h"

#include "compiler/bytecode/later_reads.h"
#include "compiler/bytecode/slot_syntax.h"
#include "compiler/syntax/compile_error.h"

#include <algorithm>
#include <utility>

namespace ash {

namespace {

using Node = ReaderGraph::Node;

// A declaration in whose scope no reader of the hidden variable may be named.
struct Hiding {
    const Declaration* variable;
    const char* role;
    size_t first; // of the names in its scope
    size_t end = 0;
};

// The code of one function, or the top level, with the variables that its own `local`s hide.
struct Body {
    Block statements;
    bool isTopLevel = false;
    bool sharesFile = false;
    std::vector<const Symbol*> hidden{};
};

class Survey {
public:
    explicit Survey(const SyntaxTree& tree) : file(*tree.file) {
        for (const FunctionNode* named : tree.functions)
            function(*named, true);
        Body topLevel{tree.statements, true};
        body = &topLevel;
        block(tree.statements);
        finish(nullptr);
    }

    std::vector<const Expr*> names; // each that is read, in the order of the walk
    std::vector<std::pair<const Symbol*, const Expr*>> stores;
    std::vector<std::pair<const Symbol*, Hiding>> hidings;
    std::vector<const FunctionNode*> lambdas;
    std::vector<Body> bodies;

private:
    void finish(Body* outer) {
        if (!body->hidden.empty())
            bodies.push_back(std::move(*body));
        body = outer;
    }

    void function(const FunctionNode& node, bool sharesFile) {
        Body own{node.body, false, sharesFile};
        Body* outer = std::exchange(body, &own);
        const size_t first = names.size();
        block(node.body);
        for (size_t i = 0; i < node.parameters.size(); ++i)
            if (node.hidden[i] && node.parameters[i].symbol->mentions == 0)
                hidings.push_back({node.hidden[i], {&node.parameters[i], "parameter", first, names.size()}});
        finish(outer);
    }

    void block(Block statements) {
        std::vector<size_t> open;
        for (const Stmt* stmt : statements) {
            statement(*stmt);
            if (stmt->kind != Stmt::Kind::Local || !stmt->hidden)
                continue;
            // In a named function, `local` has nothing to do with the file's variables.
            if (!body->sharesFile || !stmt->hidden->cell)
                body->hidden.push_back(stmt->hidden);
            if (stmt->variable.symbol->mentions == 0) {
                open.push_back(hidings.size());
                hidings.push_back({stmt->hidden, {&stmt->variable, "local variable", names.size()}});
            }
        }
        for (const size_t index : open)
            hidings[index].second.end = names.size();
    }

    void statement(const Stmt& stmt) {
        requireStack(file, stmt.span);
        if (stmt.target && !(stmt.kind == Stmt::Kind::Assign && isVariable(*stmt.target)))
            expression(*stmt.target);
        if (stmt.value)
            expression(*stmt.value);
        if (stmt.kind == Stmt::Kind::Assign)
            noteStore(*stmt.target, *stmt.value);
        else if (stmt.kind == Stmt::Kind::Local || stmt.kind == Stmt::Kind::Each)
            stores.emplace_back(stmt.variable.symbol, stmt.value);
        for (const Branch& arm : stmt.branches) {
            if (arm.condition)
                expression(*arm.condition);
            block(arm.body);
        }
        const size_t first = names.size();
        block(stmt.body);
        if (stmt.kind == Stmt::Kind::Each && stmt.hidden)
            hidings.push_back({stmt.hidden, {&stmt.variable, "loop variable", first, names.size()}});
        block(stmt.handler);
    }

    void noteStore(const Expr& target, const Expr& value) {
        const Expr* root = &target;
        while (root->kind == Expr::Kind::Index || root->kind == Expr::Kind::Field)
            root = root->left;
        if (isVariable(*root))
            stores.emplace_back(root->symbol, &value);
    }

    void expression(const Expr& expr) {
        requireStack(file, expr.span);
        if (expr.kind == Expr::Kind::Name)
            return names.push_back(&expr);
        if (expr.kind == Expr::Kind::Lambda) {
            lambdas.push_back(expr.function);
            return function(*expr.function, body->sharesFile);
        }
        if (const Expr* added = valueAddedBy(expr))
            noteStore(*expr.items[0], *added);
        for (const Expr* part : {expr.left, expr.right})
            if (part)
                expression(*part);
        for (const Expr* item : expr.items)
            expression(*item);
    }

    const SourceFile& file;
    Body* body = nullptr;
};

[[noreturn]] void failOnReader(const SourceFile& file, const Hiding& hiding, const Expr& reader) {
    const std::string name(hiding.variable->name);
    const std::string function(reader.text);
    failAt(file, hiding.variable->span,
           "the " + std::string(hiding.role) + " " + name + " hides the " + name + " that " + function +
               " reads",
           function + ", used at " + placeOf(file, reader.span) + ", would not see this " + name + "\ngive " +
               function + " a parameter for it, or give this variable another name");
}

void checkReaders(const SourceFile& file, const Survey& survey, const ReaderGraph& graph) {
    std::unordered_map<Node, std::vector<size_t>> placesOf;
    for (size_t place = 0; place < survey.names.size(); ++place)
        placesOf[ReaderGraph::nodeOf(*survey.names[place]->symbol)].push_back(place);
    std::unordered_map<Node, std::vector<size_t>> readersPlaces; // by hidden variable, in order
    for (const auto& [hidden, hiding] : survey.hidings) {
        const auto [entry, isNew] = readersPlaces.try_emplace(ReaderGraph::nodeOf(*hidden));
        std::vector<size_t>& places = entry->second;
        if (isNew) {
            for (const Node reader : graph.readersOf(entry->first))
                places.insert(places.end(), placesOf[reader].begin(), placesOf[reader].end());
            std::ranges::sort(places);
        }
        if (const auto next = std::ranges::lower_bound(places, hiding.first);
            next != places.end() && *next < hiding.end)
            failOnReader(file, hiding, *survey.names[*next]);
    }
}

} // namespace

void checkHiddenVariables(const SyntaxTree& tree, const Module& module, bool goesOn) {
    const Survey survey(tree);
    if (survey.hidings.empty() && survey.bodies.empty())
        return;
    ReaderGraph graph;
    graph.addFunctions(module);
    for (const FunctionNode* lambda : survey.lambdas)
        graph.addLambda(*lambda);
    for (const auto& [holder, value] : survey.stores)
        graph.addStore(*holder, *value);
    for (const Body& body : survey.bodies)
        checkLaterReads(*tree.file, body.statements, body.hidden, body.isTopLevel ? &graph : nullptr,
                        body.isTopLevel && goesOn);
    checkReaders(*tree.file, survey, graph);
}

} // namespace ash
