#include "compiler/bytecode/stale_captures.h"

#include "compiler/bytecode/slot_syntax.h"
#include "compiler/syntax/compile_error.h"
#include "vm/code_collector.h"

#include <algorithm>
#include <set>

namespace ash {

namespace {

constexpr size_t kMostWarnings = 20;

// These bound the time for one lambda and for one call.
constexpr size_t kMostCopies = 32;
constexpr int kMostEffectsPerCall = 64;

using Entry = StoredLambdas::Entry;

// At a prompt, a function's cell stays when it is redefined.
const void* identityOf(const Symbol& function) {
    return function.cell ? static_cast<const void*>(function.cell) : &function;
}

Diagnostic warningFor(const Entry& stale, const Mention& use) {
    const Mention& lambda = stale.store->copyOf(stale.changed)->lambda;
    const std::string name(stale.assignment.name);
    return {.message = (use.name.empty() ? "this lambda" : std::string(use.name)) +
                       " still has the old value of " + name,
            .file = use.file,
            .span = use.span,
            .notes = "the lambda at " + placeOf(*lambda.file, lambda.span) + " copied " + name +
                     ", so it does not see the assignment at " +
                     placeOf(*stale.assignment.file, stale.assignment.span) + "\npass " + name +
                     " as a parameter, or use a named function, which shares the file's variables\n"
                     "to keep the old value, copy it first: local old = " +
                     name + ";",
            .isWarning = true};
}

} // namespace

// Of one function, or of top-level code.
class StaleCaptures::Walk {
public:
    Walk(StaleCaptures& all, const SourceFile& file, std::vector<Diagnostic>& warnings,
         std::vector<Effect>* effects)
        : all(all), file(file), warnings(warnings), effects(effects) {}

    void block(Block statements, bool endsScope = true) {
        for (const Stmt* stmt : statements)
            statement(*stmt);
        for (const Stmt* stmt : statements)
            if (endsScope && stmt->declares && !now.slotsOf(stmt->variable.symbol).empty())
                std::erase_if(now.entries, [&](const Entry& entry) {
                    return entry.slot.variable == stmt->variable.symbol;
                });
    }

    StoredLambdas now;

private:
    struct LoopExits {
        StoredLambdas next{false, {}};
        StoredLambdas stop{false, {}};
    };

    Mention mention(std::string_view name, Span span) const { return {name, &file, span}; }

    // From the source, since the text of `namespace.member` goes with the tree.
    Mention mention(const Expr& name) const {
        const bool isMember = name.text.find('.') != std::string_view::npos;
        return mention(isMember ? "" : name.text, name.span);
    }

    void statement(const Stmt& stmt) {
        requireStack(file, stmt.span);
        switch (stmt.kind) {
        case Stmt::Kind::Local:
            assign(stmt.variable.symbol, mention(stmt.variable.name, stmt.variable.span), *stmt.value,
                   stmt.declares);
            break;
        case Stmt::Kind::Assign:
        case Stmt::Kind::Update:
            if (!isVariable(*stmt.target))
                return storeInto(*stmt.target, *stmt.value);
            if (stmt.kind == Stmt::Kind::Update)
                read(*stmt.target);
            assign(stmt.target->symbol, mention(*stmt.target), *stmt.value, false);
            break;
        case Stmt::Kind::Stop:
        case Stmt::Kind::Next:
            (stmt.kind == Stmt::Kind::Stop ? loops.back().stop : loops.back().next).join(now);
            now.reachable = false;
            break;
        case Stmt::Kind::Given: given(stmt); break;
        case Stmt::Kind::During:
        case Stmt::Kind::Each: loop(stmt); break;
        case Stmt::Kind::Attempt: attempt(stmt); break;
        default:
            if (stmt.value)
                expression(*stmt.value);
            if (stmt.kind == Stmt::Kind::Yield || stmt.kind == Stmt::Kind::Raise ||
                builtinCalledBy(*stmt.value) == "exit")
                now.reachable = false;
        }
    }

    void given(const Stmt& stmt) {
        StoredLambdas after{false, {}};
        for (const Branch& arm : stmt.branches) {
            if (arm.condition)
                expression(*arm.condition);
            StoredLambdas skipped = arm.condition ? now : StoredLambdas{false, {}};
            block(arm.body);
            after.join(now);
            now = std::move(skipped);
        }
        now.join(after);
    }

    void loop(const Stmt& stmt) {
        if (stmt.kind == Stmt::Kind::Each) {
            expression(*stmt.value);
            useContents(*stmt.value, true);
        }
        const uint64_t began = ++all.time;
        if (stmt.kind == Stmt::Kind::During)
            expression(*stmt.value);
        const StoredLambdas skipped = now;
        loops.emplace_back();
        block(stmt.body);
        now.join(loops.back().next);
        // The next round repeats the uses of this one.
        for (const Entry& entry : now.entries)
            if (entry.store->time < began && entry.store->usedAt > began)
                warnIfStale(entry, entry.store->latestUse);
        now.join(loops.back().stop);
        loops.pop_back();
        // A lambda that each round makes anew is meant to keep that round's values.
        for (Entry& entry : now.entries)
            if (entry.changed && entry.store->time > began)
                entry = newEntry(entry.slot, {});
        now.join(skipped);
    }

    void attempt(const Stmt& stmt) {
        const StoredLambdas before = now;
        block(stmt.body);
        const StoredLambdas unharmed = now;
        now.reachable = before.reachable;
        now.join(before);
        block(stmt.handler);
        now.join(unharmed);
    }

    // Gives the copies in the value, if it is known to be a lambda.
    std::vector<Copy> expression(const Expr& expr) {
        requireStack(file, expr.span);
        if (expr.kind == Expr::Kind::Lambda)
            return lambda(expr);
        if (expr.kind == Expr::Kind::Name) {
            read(expr);
        } else {
            for (const Expr* part : {expr.left, expr.right})
                if (part && expr.kind == Expr::Kind::Compare && isVariable(*part))
                    read(*part); // as in `f == none`, which calls nothing
                else if (part)
                    expression(*part);
            std::vector<Copy> chosen;
            const Expr* added = valueAddedBy(expr);
            for (const Expr* item : expr.items)
                addCopies(chosen, expression(*item), expr.kind == Expr::Kind::Choice || item == added);
            if (expr.kind == Expr::Kind::Choice)
                return chosen;
            if (added && isVariable(*expr.items[0]))
                now.put(newEntry({expr.items[0]->symbol, Slot::Kind::Added, all.time}, std::move(chosen)));
            else if (expr.kind == Expr::Kind::Call && mayCallContents(expr))
                std::ranges::for_each(expr.items, [&](const Expr* item) { useContents(*item, false); });
        }
        if (expr.kind == Expr::Kind::Call && expr.left->kind == Expr::Kind::Name && !now.entries.empty()) {
            int budget = kMostEffectsPerCall;
            applyEffects(*expr.left->symbol, expr.left->span, budget);
        }
        const Slot slot = now.entries.empty() ? Slot{} : slotOf(expr);
        if (expr.kind == Expr::Kind::Index && (!slot.variable || !now.find(slot)))
            useContents(*expr.left, false, slot.variable != nullptr);
        return slot.variable ? use(slot, isVariable(expr) ? mention(expr) : mention("", expr.span))
                             : std::vector<Copy>{};
    }

    static void addCopies(std::vector<Copy>& copies, const std::vector<Copy>& more, bool wanted = true) {
        for (const Copy& copy : more)
            if (wanted && copies.size() < kMostCopies &&
                std::ranges::find(copies, copy.variable, &Copy::variable) == copies.end())
                copies.push_back(copy);
    }

    std::vector<Copy> lambda(const Expr& expr) {
        std::vector<Effect> whenCalled; // which making it does not have
        Walk inner(all, file, warnings, effects ? &whenCalled : nullptr);
        for (const Capture& capture : expr.function->captures)
            inner.unmentioned.insert(capture.inner);
        inner.block(expr.function->body);
        std::vector<Copy> copies;
        for (const Capture& capture : expr.function->captures) {
            const auto first = inner.copiesRead.find(capture.inner);
            if (first == inner.copiesRead.end())
                continue;
            noteMention(capture.outer, first->second, false);
            addCopies(copies, {{capture.outer, mention("", expr.span)}},
                      capture.outer->assigned || capture.outer->cell);
            addCopies(copies, use({capture.outer}, first->second));
        }
        return copies;
    }

    void noteMention(const Symbol* symbol, const Mention& where, bool assigns) {
        if (unmentioned.erase(symbol))
            copiesRead.emplace(symbol, where);
        if (!effects || !(symbol->cell || symbol->prototype))
            return;
        if (noted.emplace(symbol, assigns).second)
            effects->push_back({symbol, assigns, where});
        if (assigns)
            all.assignedByFunctions.insert(symbol);
    }

    void read(const Expr& name) { noteMention(name.symbol, mention(name), false); }

    void applyEffects(const Symbol& function, Span call, int& budget) {
        const auto found = all.effects.find(identityOf(function));
        if (!function.prototype || effects || found == all.effects.end())
            return;
        for (const Effect& effect : found->second) {
            if (--budget < 0)
                return;
            if (effect.symbol->prototype)
                applyEffects(*effect.symbol, call, budget);
            else if (effect.assigns)
                now.noteAssignment(effect.symbol, effect.where);
            else
                use({effect.symbol}, mention(effect.where.name, call));
        }
    }

    std::vector<Copy> use(const Slot& slot, const Mention& where) {
        const Entry* entry = now.reachable ? now.find(slot) : nullptr;
        if (!entry)
            return {};
        entry->store->usedAt = ++all.time;
        entry->store->latestUse = where;
        warnIfStale(*entry, where);
        return entry->store->copies;
    }

    // Of the builtins, only those that take a function call what they are handed.
    static bool mayCallContents(const Expr& call) {
        const std::string_view name = builtinCalledBy(call);
        return name.empty() || name == "map" || name == "filter" || name == "reduce" ||
               name == "parallel_map";
    }

    void useContents(const Expr& container, bool onlyElements, bool onlyAdded = false) {
        for (const Entry& entry : now.slotsOf(isVariable(container) ? container.symbol : nullptr))
            if (entry.slot.kind == Slot::Kind::Added ||
                (!onlyAdded && (!onlyElements || entry.slot.kind == Slot::Kind::Element)))
                use(entry.slot, mention("", container.span));
    }

    Entry newEntry(const Slot& slot, std::vector<Copy> copies) {
        // A lambda that takes the place of a variable that it copied wants the old value.
        std::erase_if(copies, [&](const Copy& copy) { return copy.variable == slot.variable; });
        return {slot, std::make_shared<Store>(Store{std::move(copies), ++all.time})};
    }

    void forgetContents(const Symbol* variable) {
        for (Entry& entry : now.slotsOf(variable))
            entry = newEntry(entry.slot, {});
    }

    void assign(const Symbol* variable, const Mention& where, const Expr& value, bool declares) {
        std::vector<std::pair<Slot, std::vector<Copy>>> stored;
        const auto evaluate = [&](const Slot& slot, const Expr& part) {
            if (std::vector<Copy> copies = expression(part); !copies.empty())
                stored.emplace_back(slot, std::move(copies));
        };
        if (value.kind == Expr::Kind::Map) {
            for (size_t i = 0; i < value.items.size(); i += 2)
                evaluate(fieldOf(variable, value.items[i]->text), *value.items[i + 1]);
        } else if (value.kind == Expr::Kind::Array) {
            for (size_t i = 0; i < value.items.size(); ++i)
                evaluate({variable, Slot::Kind::Element, i}, *value.items[i]);
        } else {
            evaluate({variable}, value);
        }
        if (givesBack(value, variable))
            return;
        noteMention(variable, where, true);
        if (!declares)
            now.noteAssignment(variable, where);
        forgetContents(variable);
        for (auto& [slot, copies] : stored)
            now.put(newEntry(slot, std::move(copies)));
    }

    void storeInto(const Expr& target, const Expr& value) {
        expression(*target.left);
        if (target.right)
            expression(*target.right);
        std::vector<Copy> copies = expression(value);
        if (!isVariable(*target.left))
            return;
        if (effects && target.left->symbol->cell)
            all.assignedByFunctions.insert(target.left->symbol);
        if (const Slot slot = slotOf(target); !slot.variable)
            forgetContents(target.left->symbol);
        else if (!copies.empty() || now.find(slot))
            now.put(newEntry(slot, std::move(copies)));
    }

    void warnIfStale(const Entry& entry, const Mention& use) {
        // Any call might have put a new lambda in a variable that named functions assign to.
        if (!entry.changed || !now.reachable || entry.store->reported || warnings.size() == kMostWarnings ||
            all.assignedByFunctions.contains(entry.slot.variable))
            return;
        entry.store->reported = true;
        warnings.push_back(warningFor(entry, use));
    }

    StaleCaptures& all;
    const SourceFile& file;
    std::vector<Diagnostic>& warnings;
    std::vector<LoopExits> loops;

    // In a named function and the lambdas inside it.
    std::vector<Effect>* effects;
    std::set<std::pair<const Symbol*, bool>> noted;

    // A lambda's copies.
    std::unordered_set<const Symbol*> unmentioned;
    std::unordered_map<const Symbol*, Mention> copiesRead;
};

void StaleCaptures::check(const SyntaxTree& tree, std::vector<Diagnostic>& warnings) try {
    for (const FunctionNode* function : tree.functions) {
        std::vector<Effect>& own = effects[identityOf(*function->declaration.symbol)] = {};
        Walk(*this, *tree.file, warnings, &own).block(function->body);
    }
    Walk walk(*this, *tree.file, warnings, nullptr);
    walk.now.entries = atTopLevel.entries;
    walk.block(tree.statements, false);
    atTopLevel = std::move(walk.now);

    // The symbols of other variables go with the tree.
    std::erase_if(atTopLevel.entries, [](const Entry& entry) {
        return !entry.slot.variable->cell || (entry.changed && !entry.changed->cell);
    });
    for (const Entry& entry : atTopLevel.entries)
        std::erase_if(entry.store->copies, [](const Copy& copy) { return !copy.variable->cell; });
} catch (const CompileError&) {
    atTopLevel = {}; // code that is too deep for this walk still runs
}

void StaleCaptures::hold(CodeCollector& collector) {
    std::erase_if(effects, [&](const auto& function) { return !collector.holds(function.first); });
    const auto holdMention = [&](const Symbol* symbol, const Mention& where) {
        if (symbol)
            holdSymbol(collector, *symbol);
        collector.hold(where.file);
        collector.hold(where.name.data());
    };
    for (const auto& [function, own] : effects)
        for (const Effect& effect : own)
            holdMention(effect.symbol, effect.where);
    for (const Entry& entry : atTopLevel.entries) {
        holdMention(entry.slot.variable, entry.store->latestUse);
        holdMention(entry.changed, entry.assignment);
        for (const Copy& copy : entry.store->copies)
            holdMention(copy.variable, copy.lambda);
    }
    std::erase_if(assignedByFunctions, [&](const Symbol* symbol) { return !collector.holds(symbol); });
}

} // namespace ash
