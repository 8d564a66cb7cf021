#include "tools/ashvm/assist.h"

#include "compiler/bytecode/constants.h"
#include "compiler/syntax/foreign_words.h"
#include "compiler/syntax/lexer.h"
#include "vm/suggest.h"
#include "vm/text.h"

#include <algorithm>

namespace ash {

namespace {

struct KeywordHelp {
    std::string_view keywords; // each between spaces
    const char* text;
};

constexpr KeywordHelp kKeywordHelp[] = {
    {" local ", "local name = value;\n  Declares a variable, or assigns to one that is in scope already."},
    {" say ", "say value;\n  Prints the value and a line feed."},
    {" given otherwise ",
     "given condition { ... } otherwise given other { ... } otherwise { ... }\n  Runs one branch."},
    {" during ", "during condition { ... }\n  Repeats while the condition is true."},
    {" each in ",
     "each item in sequence { ... }\n  Visits an array's elements, a map's keys or a string's bytes."},
    {" stop next ", "stop; next;\n  Leaves the innermost loop, or starts its next round."},
    {" forge yield ",
     "forge name(a, b) { yield a + b; }\n  Declares a function. Without a name it is a lambda, which "
     "copies the variables that it uses."},
    {" attempt handle raise ",
     "attempt { raise value; } handle (error) { ... }\n  Throws any value, and catches it."},
    {" and or not ",
     "a and b, a or b, not a\n  Logic, giving a boolean. The right side runs only if it matters."},
    {" yes no none ",
     "yes, no, none\n  The booleans, and no value. In a condition, no, none and 0 are false."},
};

std::string_view trimmed(std::string_view text, std::string_view junk) {
    text.remove_prefix(std::min(text.find_first_not_of(junk), text.size()));
    return text.substr(0, text.find_last_not_of(junk) + 1);
}

void addNames(std::vector<std::string_view>& names, const Module& module) {
    for (const SymbolTable* table : {&module.variables, &module.functions})
        for (const auto& [name, symbol] : *table)
            names.push_back(name);
}

std::string wrapped(std::string text, const std::vector<std::string_view>& words) {
    size_t width = text.size();
    for (const std::string_view word : words) {
        if (width + word.size() >= 78) {
            text += "\n ";
            width = 1;
        }
        text.append(" ").append(word);
        width += word.size() + 1;
    }
    return text;
}

} // namespace

std::optional<std::string> Assistant::helpTopic(std::string_view entry) const {
    entry = trimmed(entry, " \t\r\n;");
    if (!entry.starts_with("help") || findSymbol("help"))
        return std::nullopt;
    const std::string_view rest = trimmed(entry.substr(4), " \t");
    if (rest.empty())
        return "";
    if (!rest.starts_with('(') || !rest.ends_with(')'))
        return std::nullopt;
    return std::string(trimmed(rest.substr(1, rest.size() - 2), " \t\""));
}

bool Assistant::asksToLeave(std::string_view entry) const {
    return trimmed(entry, " \t\r\n;") == "exit" && !findSymbol("exit");
}

// Takes `name` or `namespace.name`.
const Symbol* Assistant::findSymbol(std::string_view name) const {
    const Module* module = &compiler.entryModule();
    if (const size_t dot = name.find('.'); dot != std::string_view::npos) {
        const auto space = compiler.namespaces().find(name.substr(0, dot));
        if (space == compiler.namespaces().end())
            return nullptr;
        module = space->second;
        name.remove_prefix(dot + 1);
    }
    const Symbol* variable = lookUp(module->variables, name);
    return variable ? variable : lookUp(module->functions, name);
}

std::vector<std::string_view> Assistant::namesInScope() const {
    std::vector<std::string_view> names(std::begin(kKeywords), std::end(kKeywords));
    names.emplace_back("help");
    addNames(names, compiler.entryModule());
    for (const auto& [name, module] : compiler.namespaces())
        names.push_back(name);
    for (const BuiltinTopic& topic : topicsOf(vm.builtins))
        for (const Builtin* builtin : topic.builtins)
            names.push_back(builtin->name());
    for (const NamedConstant& constant : kNamedConstants)
        names.push_back(constant.name);
    return names;
}

std::vector<std::string_view> Assistant::membersOf(std::string_view owner) const {
    std::vector<std::string_view> names;
    const Symbol* symbol = findSymbol(owner);
    if (symbol && symbol->cell && symbol->cell->isMap()) {
        symbol->cell->map()->forEach([&](String* key, Value) {
            if (std::ranges::all_of(key->view(), isNameCharacter))
                names.push_back(key->view());
        });
    } else if (const auto space = compiler.namespaces().find(owner); space != compiler.namespaces().end()) {
        addNames(names, *space->second);
    }
    std::ranges::sort(names);
    return names;
}

std::vector<std::string> Assistant::completions(std::string_view word) const {
    const size_t start = word.rfind('.') + 1;
    std::vector<std::string> found;
    for (const std::string_view name : start == 0 ? namesInScope() : membersOf(word.substr(0, start - 1)))
        if (name.starts_with(word.substr(start)))
            found.push_back(std::string(word.substr(0, start)).append(name));
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

std::string Assistant::overview() const {
    std::string text =
        "Type a statement, or an expression to see its value. Tab completes a name, Ctrl-C stops\n"
        "what is running, and Ctrl-D leaves. help(name) explains any of these, or a name of yours.\n\n";
    text += wrapped("Keywords:", {std::begin(kKeywords), std::end(kKeywords)});
    for (const BuiltinTopic& topic : topicsOf(vm.builtins)) {
        std::vector<std::string_view> names(topic.builtins.size());
        std::ranges::transform(topic.builtins, names.begin(), &Builtin::name);
        text += "\n" + wrapped(std::string(topic.title) + ":", names);
    }
    text += "\nConstants:";
    for (const NamedConstant& constant : kNamedConstants)
        text.append(" ").append(constant.name);
    return text;
}

std::string Assistant::help(std::string_view topic) const {
    const std::string name(topic);
    if (topic.empty() || topic == "help")
        return overview();
    if (const Symbol* symbol = findSymbol(topic)) {
        if (const Prototype* function = symbol->prototype)
            return signatureOf(*function) + "\n  Declared at " +
                   placeOf(*function->file, function->declaration) + ".";
        return name + " is a variable that holds " + describe(*symbol->cell) + ".";
    }
    if (compiler.namespaces().contains(topic))
        return wrapped(name + " is a namespace with:", membersOf(topic));
    if (const Builtin* builtin = vm.findBuiltin(topic))
        return std::string(builtin->signature) + "\n  " + builtin->summary;
    if (const NamedConstant* constant = findConstant(topic))
        return name + "\n  " + constant->summary;
    for (const KeywordHelp& entry : kKeywordHelp)
        if (entry.keywords.find(" " + name + " ") != std::string_view::npos)
            return entry.text;

    Suggester suggester(topic);
    for (const std::string_view known : namesInScope())
        suggester.consider(known);
    const ForeignWord* foreign = findForeignWord(topic);
    const std::string_view meant = foreign ? foreign->inAsh : suggester.best();
    return "Nothing is called '" + name + "'. " +
           (meant.empty() ? "help lists what there is." : "Did you mean '" + std::string(meant) + "'?");
}

} // namespace ash
