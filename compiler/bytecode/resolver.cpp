#include "compiler/bytecode/resolver.h"

#include "compiler/bytecode/constants.h"
#include "compiler/bytecode/scope.h"
#include "compiler/syntax/compile_error.h"
#include "compiler/syntax/foreign_words.h"
#include "vm/operators.h"
#include "vm/suggest.h"
#include "vm/text.h"

#include <utility>

namespace ash {

namespace {

enum class Use { Read, Call, Assign };

bool isNumberConstant(const Expr* expr) {
    return expr->kind == Expr::Kind::Constant && expr->value.isNumber();
}

void becomeNumber(Expr& expr, double number) {
    expr.kind = Expr::Kind::Constant;
    expr.value = Value(number);
}

std::string didYouMean(std::string_view name) {
    return name.empty() ? "" : "did you mean '" + std::string(name) + "'?";
}

void considerAll(Suggester& suggester, const SymbolTable& table) {
    for (const auto& [name, symbol] : table)
        suggester.consider(name);
}

class Resolver {
public:
    Resolver(Vm& vm, SyntaxTree& tree, Module& module, const Namespaces& namespaces)
        : vm(vm), tree(tree), file(*tree.file), module(module), namespaces(namespaces) {}

    // In the order of the text as far as can be, so that the first fault is the one reported.
    std::vector<const Builtin*> resolveFile() {
        Scope topLevel(tree, &module, nullptr);
        auto function = tree.functions.begin();
        for (Stmt* statement : tree.statements) {
            for (; function != tree.functions.end() &&
                   (*function)->declaration.span.offset < statement->span.offset;
                 ++function)
                resolveFunction(**function, nullptr);
            scope = &topLevel;
            if (statement->kind == Stmt::Kind::Local)
                resolveFileVariable(*statement);
            else
                resolveStatement(*statement);
            scope = nullptr;
        }
        for (; function != tree.functions.end(); ++function)
            resolveFunction(**function, nullptr);
        return std::move(ashBuiltins);
    }

private:
    void resolveFileVariable(Stmt& statement) {
        resolveInitialiser(statement);
        Symbol* variable = lookUp(module.variables, statement.variable.name);
        statement.variable.symbol = variable;
        statement.declares = !std::exchange(variable->inScope, true);
        variable->assigned = variable->assigned || !statement.declares;
    }

    void resolveInitialiser(Stmt& statement) {
        const std::string_view outer = std::exchange(initialising, statement.variable.name);
        resolveExpr(*statement.value);
        initialising = outer;
    }

    void resolveFunction(FunctionNode& function, Scope* enclosing) {
        Scope own(tree, nullptr, enclosing);
        scope = &own;
        own.openBlock(); // which the parameters share with the body
        SymbolTable parameters;
        std::vector<Symbol*> hidden;
        for (Declaration& parameter : function.parameters) {
            hidden.push_back(visibleVariable(parameter.name));
            parameter.symbol = own.declare(parameter.name);
            if (!parameters.emplace(parameter.name, parameter.symbol).second)
                failAt(file, parameter.span, "duplicate parameter: " + std::string(parameter.name));
        }
        resolveStatements(function.body);
        scope = enclosing;
        function.hidden = tree.keep<Symbol*>(hidden);
        function.captures = tree.keep<Capture>(own.captures);
    }

    void resolveBlock(Block block, Declaration* variable = nullptr) {
        const size_t opened = scope->openBlock();
        if (variable)
            variable->symbol = scope->declare(variable->name);
        resolveStatements(block);
        scope->closeBlock(opened);
    }

    void resolveStatements(Block block) {
        const size_t before = updatedCopies.size();
        for (Stmt* statement : block)
            resolveStatement(*statement);
        for (; updatedCopies.size() > before; updatedCopies.pop_back())
            if (const Declaration& variable = *updatedCopies.back(); variable.symbol->mentions == 0)
                failOnCopy(variable.name, variable.span);
    }

    // It assigns to a variable of the same block, or to one of this function that its value mentions.
    [[gnu::noinline]] void resolveLocal(Stmt& statement) {
        Declaration& variable = statement.variable;
        Symbol* outer = visibleVariable(variable.name);
        const uint32_t before = outer ? outer->mentions : 0;
        resolveInitialiser(statement);
        const bool mentioned = outer && outer->mentions != before;
        Symbol* own = scope->findOwn(variable.name);
        statement.declares = !own || (own->depth != scope->depth && !mentioned);
        if (!statement.declares) {
            variable.symbol = own;
            own->assigned = true;
            return;
        }
        if (mentioned && statement.value->symbol == nullptr && scope->findVisible(variable.name))
            updatedCopies.push_back(&variable);
        statement.hidden = outer;
        variable.symbol = scope->declare(variable.name);
    }

    Symbol* visibleVariable(std::string_view name) const {
        Symbol* local = scope->findVisible(name);
        return local ? local : sharedFileVariable(name);
    }

    [[noreturn, gnu::noinline]] void failOnCopy(std::string_view variable, Span span) const {
        const std::string name(variable);
        failAt(file, span, "a lambda cannot assign to " + name + ", which it copied",
               "to change it for all, keep it in a map, as in state." + name +
                   ", or use a loop or reduce()\n" +
                   "for a variable of the lambda's own, start with 'local " + name + " = " + name + ";'");
    }

    void resolveStatement(Stmt& statement) {
        requireStack(file, statement.span);
        switch (statement.kind) {
        case Stmt::Kind::Local: resolveLocal(statement); break;
        case Stmt::Kind::Assign:
        case Stmt::Kind::Update:
            resolveExpr(*statement.target, Use::Assign);
            resolveExpr(*statement.value);
            break;
        case Stmt::Kind::Yield:
            if (scope->isTopLevel())
                failAt(file, statement.span, "'yield' outside a function", "exit(0) ends a script early");
            if (statement.value)
                resolveExpr(*statement.value);
            break;
        case Stmt::Kind::Stop:
        case Stmt::Kind::Next:
            if (scope->loopDepth == 0)
                failAt(file, statement.span,
                       statement.kind == Stmt::Kind::Stop ? "'stop' outside a loop" : "'next' outside a loop",
                       scope->isTopLevel() ? "" : "only a loop of the same function counts");
            break;
        case Stmt::Kind::Given:
            for (const Branch& branch : statement.branches) {
                if (branch.condition)
                    resolveExpr(*branch.condition);
                resolveBlock(branch.body);
            }
            break;
        case Stmt::Kind::During:
        case Stmt::Kind::Each:
            resolveExpr(*statement.value);
            if (statement.kind == Stmt::Kind::Each)
                statement.hidden = visibleVariable(statement.variable.name);
            ++scope->loopDepth;
            resolveBlock(statement.body, statement.kind == Stmt::Kind::Each ? &statement.variable : nullptr);
            --scope->loopDepth;
            break;
        case Stmt::Kind::Attempt:
            resolveBlock(statement.body);
            resolveBlock(statement.handler, &statement.variable);
            break;
        default: resolveExpr(*statement.value);
        }
    }

    void resolveExpr(Expr& expr, Use use = Use::Read) {
        requireStack(file, expr.span);
        if (expr.kind == Expr::Kind::Name) {
            expr.symbol = findName(expr, use);
            if (expr.symbol)
                return noteMention(expr, use);
            const NamedConstant* constant = use == Use::Read ? findConstant(expr.text) : nullptr;
            if (!constant)
                failUndefined(expr, use);
            becomeNumber(expr, constant->value);
            return;
        }
        if (expr.kind == Expr::Kind::Field && resolveMember(expr, use))
            return;
        if (expr.left)
            resolveExpr(*expr.left, expr.kind == Expr::Kind::Call ? Use::Call : Use::Read);
        if (expr.right)
            resolveExpr(*expr.right);
        for (Expr* item : expr.items)
            resolveExpr(*item);

        if (expr.kind == Expr::Kind::Lambda)
            resolveFunction(*expr.function, scope);
        else if (expr.kind == Expr::Kind::Call)
            checkArity(expr);
        else if (expr.kind == Expr::Kind::Unary && expr.op == TokenKind::Minus && isNumberConstant(expr.left))
            becomeNumber(expr, -expr.left->value.number());
        else if (expr.kind == Expr::Kind::Binary && isNumberConstant(expr.left) &&
                 isNumberConstant(expr.right) &&
                 suitsOperator(static_cast<Operator>(expr.op), expr.left->value.number(),
                               expr.right->value.number()))
            becomeNumber(expr, calculate(static_cast<Operator>(expr.op), expr.left->value.number(),
                                         expr.right->value.number()));
    }

    void noteMention(const Expr& name, Use use) const {
        Symbol& symbol = *name.symbol;
        if (use == Use::Assign && symbol.original)
            failOnCopy(name.text, name.span);
        symbol.assigned = symbol.assigned || use == Use::Assign;
        ++(symbol.original ? *symbol.original : symbol).mentions;
    }

    Symbol* sharedFileVariable(std::string_view name) const {
        return scope->sharesFileVariables() ? lookUp(module.variables, name) : nullptr;
    }

    Symbol* findName(const Expr& name, Use use) {
        if (Symbol* local = scope->find(name.text, name.span))
            return local;
        if (Symbol* function = lookUp(module.functions, name.text); function && use != Use::Assign)
            return function;
        if (Symbol* variable = sharedFileVariable(name.text)) {
            if (!variable->cell)
                variable->cell = vm.program.addCell();
            return variable;
        }
        const Builtin* builtin =
            use == Use::Assign ? nullptr : vm.findBuiltin(name.text, file.builtin != nullptr);
        if (builtin && builtin->traits.source)
            ashBuiltins.push_back(builtin);
        return builtin ? tree.add(Symbol{.kind = Symbol::Kind::Builtin, .builtin = builtin}) : nullptr;
    }

    // False if the field is an ordinary one.
    [[gnu::noinline]] bool resolveMember(Expr& field, Use use) {
        const Expr& owner = *field.left;
        if (owner.kind != Expr::Kind::Name || owner.parenthesised)
            return false;
        const auto space = namespaces.find(owner.text);
        if (space == namespaces.end() || scope->find(owner.text, owner.span))
            return false;
        const Module& other = *space->second;
        Symbol* member = lookUp(other.functions, field.text);
        if (!member)
            member = lookUp(other.variables, field.text);
        if (!member && sharedFileVariable(owner.text))
            return false;

        const std::string written = std::string(owner.text) + "." + std::string(field.text);
        if (use == Use::Assign)
            failAt(file, field.span, "cannot assign to a namespace member",
                   "only the code in " + other.name + " can change its variables");
        if (!member) {
            Suggester suggester(field.text);
            considerAll(suggester, other.functions);
            considerAll(suggester, other.variables);
            failAt(file, field.span, "undefined member: " + written, didYouMean(suggester.best()));
        }
        field.kind = Expr::Kind::Name;
        field.text = {tree.keep<char>(written).data(), written.size()};
        field.symbol = member;
        return true;
    }

    [[gnu::noinline]] void checkArity(const Expr& call) const {
        const Expr& callee = *call.left;
        if (callee.kind != Expr::Kind::Name || callee.parenthesised ||
            callee.symbol->kind != Symbol::Kind::Function)
            return;
        const Prototype& prototype = *callee.symbol->prototype;
        if (prototype.arity != call.items.size())
            failAt(file, call.span,
                   "function " + std::string(callee.text) + " expected " + std::to_string(prototype.arity) +
                       " args, got " + std::to_string(call.items.size()),
                   "it is declared as " + signatureOf(prototype) + " at " +
                       placeOf(*prototype.file, prototype.declaration));
    }

    std::string hintForUndefined(std::string_view name, Use use) const {
        const std::string text(name);
        if (namespaces.contains(name))
            return text + " is a namespace, not a value; write " + text + ".member";
        if (use == Use::Assign && (lookUp(module.functions, name) || vm.findBuiltin(name)))
            return text + " is a function; 'local " + text + " = ...' declares a variable that hides it";
        if (findConstant(name))
            return text + (use == Use::Call ? " is a constant; write it without brackets"
                                            : " is a constant; 'local " + text + " = ...' hides it");
        if (name == initialising)
            return "a variable is not in scope in its own first value; for recursion, use a named function";
        if (lookUp(module.variables, name))
            return text + " is declared further down; top-level code sees it only from there on";
        if (const ForeignWord* foreign = findForeignWord(name); foreign && use != Use::Assign)
            return didYouMean(foreign->inAsh);

        Suggester suggester(name);
        scope->forEachName([&](std::string_view local) { suggester.consider(local); });
        if (scope->sharesFileVariables())
            considerAll(suggester, module.variables);
        if (use == Use::Assign)
            return suggester.best().empty() ? "to declare it, write 'local " + text + " = ...'"
                                            : didYouMean(suggester.best());
        considerAll(suggester, module.functions);
        for (const auto& [space, other] : namespaces) {
            if (lookUp(other->functions, name) || lookUp(other->variables, name))
                return didYouMean(std::string(space).append(".").append(name));
            suggester.consider(space);
        }
        for (const BuiltinTopic& topic : topicsOf(vm.builtins))
            for (const Builtin* builtin : topic.builtins)
                suggester.consider(builtin->name());
        for (const NamedConstant& constant : kNamedConstants)
            suggester.consider(constant.name);
        for (const std::string_view keyword : kKeywords)
            suggester.consider(keyword);
        return didYouMean(suggester.best());
    }

    [[noreturn, gnu::noinline]] void failUndefined(const Expr& name, Use use) const {
        failAt(file, name.span,
               (use == Use::Call ? "undefined function: " : "undefined variable: ") + std::string(name.text),
               hintForUndefined(name.text, use));
    }

    Vm& vm;
    SyntaxTree& tree;
    const SourceFile& file;
    Module& module;
    const Namespaces& namespaces;
    Scope* scope = nullptr;
    std::string_view initialising;
    std::vector<const Builtin*> ashBuiltins;

    // Each `local total = total + x` of a lambda. If nothing uses it, it was meant to assign.
    std::vector<const Declaration*> updatedCopies;
};

} // namespace

std::vector<const Builtin*> resolve(Vm& vm, SyntaxTree& tree, Module& module, const Namespaces& namespaces) {
    return Resolver(vm, tree, module, namespaces).resolveFile();
}

} // namespace ash
