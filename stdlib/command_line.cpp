// `parse_options`: a script's own command line.
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "vm/call_hints.h"
#include "vm/suggest.h"
#include "vm/text.h"

#include <algorithm>
#include <cmath>
#include <unistd.h>

namespace ash {

namespace {

constexpr int kUsageStatus = 2;

// A mistake of the script's user, and not of its author.
struct UsageError {
    std::string problem;
};

std::string withDashes(std::string_view name) {
    std::string dashed(name);
    std::ranges::replace(dashed, '_', '-');
    return dashed;
}

bool isListOfStrings(Value list) {
    return list.array()->count == 0 || list.array()->items[0].isString();
}

struct Option {
    String* key;
    std::string name; // as it is typed
    Value fallback;

    std::string synopsis() const {
        if (fallback.isBoolean())
            return name + ", --no-" + name.substr(2);
        const bool isNumeric = fallback.isNumber() || (fallback.isArray() && !isListOfStrings(fallback));
        return name + (isNumeric ? " NUMBER" : " TEXT") + (fallback.isArray() ? ",..." : "");
    }
};

class Parser {
public:
    Parser(Vm& vm, const Map& defaults) : vm(vm), result(vm.emptyMap()) {
        defaults.forEach([&](String* key, Value fallback) {
            const auto isLikeFirst = [&](Value item) {
                return isListOfStrings(fallback) ? item.isString() : item.isNumber();
            };
            if (fallback.isMap() || fallback.isFunction() ||
                (fallback.isArray() && !std::ranges::all_of(fallback.array()->elements(), isLikeFirst)))
                throw Refusal{
                    "the default of " + inQuotes(key->view()) + " is " + describe(fallback) +
                    ", not a number, a string, a boolean, none, or an array of numbers or of strings"};
            const std::string name = "--" + withDashes(key->view());
            if (find(name) || name == "--help" || name == "--")
                throw Refusal{"the option " + inQuotes(name) + " is taken"};
            options.push_back({key, name, fallback});
            store(vm.heap, result, key,
                  fallback.isArray() ? Value(newArray(vm.heap, fallback.array()->elements())) : fallback);
        });
    }

    Value parse(std::span<const std::string> words) {
        for (size_t next = 0; next < words.size();) {
            const std::string& word = words[next++];
            if (!word.starts_with("--"))
                throw UsageError{inQuotes(word) + " is not an option"};
            const size_t equals = word.find('=');
            const std::string name = withDashes(word.substr(0, equals));
            const Option* option = find(name);
            const Option* negated = name.starts_with("--no-") ? find("--" + name.substr(5)) : nullptr;
            const bool turnsOff = !option && negated && negated->fallback.isBoolean();
            option = turnsOff ? negated : option;
            if (!option)
                refuseName(name);
            if (option->fallback.isBoolean() && equals != std::string::npos)
                throw UsageError{name + " takes no value; there are " + option->synopsis()};
            if (option->fallback.isBoolean())
                store(vm.heap, result, option->key, Value::boolean(!turnsOff));
            else if (equals != std::string::npos)
                store(vm.heap, result, option->key, valueFor(*option, word.substr(equals + 1)));
            else if (next < words.size() && !words[next].starts_with("--"))
                store(vm.heap, result, option->key, valueFor(*option, words[next++]));
            else
                throw UsageError{name + " needs a value"};
        }
        return Value(result);
    }

    std::string help(const std::string& program) const {
        size_t width = 0;
        for (const Option& option : options)
            width = std::max(width, option.synopsis().size());
        std::string text = "Usage: " + program + " [OPTIONS]\n";
        for (const Option& option : options) {
            text += "\n  " + option.synopsis() + std::string(width + 2 - option.synopsis().size(), ' ') +
                    "default: ";
            appendText(text, option.fallback, NumberStyle::Exact);
        }
        return text;
    }

private:
    const Option* find(const std::string& name) const {
        const auto found = std::ranges::find(options, name, &Option::name);
        return found == options.end() ? nullptr : &*found;
    }

    [[noreturn]] void refuseName(const std::string& name) const {
        Suggester suggester(name);
        for (const Option& option : options)
            suggester.consider(option.name);
        throw UsageError{
            "there is no option " + inQuotes(name) +
            (suggester.best().empty() ? "" : "; did you mean " + std::string(suggester.best()) + "?")};
    }

    Value itemFor(const Option& option, std::string_view text, bool isNumeric) const {
        if (!isNumeric)
            return vm.string(text);
        const double number = tryParseNumber(text).value_or(NAN);
        if (std::isnan(number))
            throw UsageError{option.name + " takes a number, such as 20000 or 2e4, and not " +
                             inQuotes(text)};
        return Value(number);
    }

    Value valueFor(const Option& option, std::string_view text) const {
        if (!option.fallback.isArray())
            return itemFor(option, text, option.fallback.isNumber());
        Array* items = newArray(vm.heap, 0);
        for (size_t start = 0; start <= text.size() && !text.empty();) {
            const size_t end = std::min(text.find(',', start), text.size());
            push(vm.heap, items,
                 itemFor(option, text.substr(start, end - start), !isListOfStrings(option.fallback)));
            start = end + 1;
        }
        return Value(items);
    }

    Vm& vm;
    Map* result;
    std::vector<Option> options;
};

Value parseOptions(const BuiltinCall& call) {
    Vm& vm = call.vm;
    if (!call.checkArity())
        return Value::failed();
    if (!call.args[0].isMap())
        return call.failType("defaults", call.args[0], "a map");
    const std::string program = vm.scriptArguments.empty() ? "ash" : vm.scriptArguments[0];
    const auto words = std::span(vm.scriptArguments).subspan(vm.scriptArguments.empty() ? 0 : 1);
    return call.catching("", [&] {
        Parser parser(vm, *call.args[0].map());
        if (std::ranges::count(words, "--help") > 0) {
            const int error = vm.output.writeLine(parser.help(program));
            return error == 0 ? vm.stop(Failure::Kind::Exit, 0) : vm.stopForOutput(error);
        }
        try {
            return parser.parse(words);
        } catch (const UsageError& mistake) {
            if (const int error = vm.output.flush())
                return vm.stopForOutput(error);
            vm.output.writeError(program + ": " + mistake.problem + "\n--help lists the options\n");
            return vm.stop(Failure::Kind::Exit, kUsageStatus);
        }
    });
}

Guess optionHints(CallHints& call) {
    return call[0].only(kMaps);
}

constexpr Builtin kBuiltins[] = {
    {"parse_options(defaults)",
     "A copy of the map, changed by the script's `--name value` and `--flag`. `--help` lists them, and a "
     "mistake exits with status 2.",
     parseOptions,
     1,
     kMaps,
     {.hints = optionHints}},
};

} // namespace

BuiltinGroup commandLineBuiltins() {
    return {"The process", kBuiltins};
}

} // namespace ash
