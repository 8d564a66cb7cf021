// JSON as RFC 8259 has it. The elements of open containers wait on one stack, so each container is made once,
// at its final size.
#include "stdlib/data/encoding.h"
#include "stdlib/data/formats.h"
#include "stdlib/data/numeral.h"
#include "stdlib/data/records.h"
#include "stdlib/utf8.h"
#include "vm/limits.h"
#include "vm/text.h"
#include "vm/vm.h"

#include <algorithm>
#include <charconv>
#include <locale>

namespace ash::data {

namespace {

// Remembers recent keys and recent sets of keys, so that the objects of a list share both.
class RecordMaker {
public:
    RecordMaker(Vm& vm, size_t fileBytes) : vm(vm), recentKeys(fileBytes) {}

    String* key(std::string_view text) {
        return recentKeys.get(text, [&] { return keyFor(vm, text); });
    }

    Value make(std::span<String* const> keys, const Value* values) {
        if (keys.size() > kMostSharedKeys)
            return newLooseRecord(vm, keys, values);
        size_t hash = 0;
        for (String* key : keys)
            hash = hash * 31 + key->hash();
        KeyTable*& known = recentTables[hash % recentTables.size()];
        if (!known || !std::ranges::equal(keys, std::span(known->keys(), known->count), sameText)) {
            for (size_t i = 0; i < keys.size(); ++i)
                if (std::ranges::any_of(keys.first(i),
                                        [&](String* other) { return sameText(other, keys[i]); }))
                    return newLooseRecord(vm, keys, values);
            known = newSharedKeyTable(vm.heap, keys);
        }
        return Value(newMap(vm.heap, known, values));
    }

private:
    Vm& vm;
    RecentStrings recentKeys;
    std::array<KeyTable*, 127> recentTables{};
};

class JsonParser {
public:
    JsonParser(Vm& vm, std::string_view text, const JsonOptions& options)
        : vm(vm), options(options), text(text), at(text.data()), end(at + text.size()),
          records(vm, text.size()), strings(text.size()) {}

    Value parse() {
        do {
            while (!startValue()) {
            }
        } while (continueContainer());
        skipSpace();
        if (at != end)
            refuseToken("the end of the text");
        return values.back();
    }

private:
    struct Open {
        size_t firstValue;
        bool isObject;
    };

    [[noreturn]] void refuse(const std::string& reason) const {
        const std::string_view before(text.data(), at);
        const size_t column = countCharacters(before.substr(before.find_last_of("\r\n") + 1)) + 1;
        throw Refusal{"line " + std::to_string(lineAt(text, at)) + ", column " + std::to_string(column) +
                      ": " + reason};
    }

    [[noreturn]] void refuseToken(const char* wanted) const {
        const std::string_view rest(at, end);
        const std::string_view token =
            firstCharacters(rest.substr(0, rest.find_first_of(" \r\n,:]}", 1)), 20);
        refuse(std::string("expected ") + wanted + ", found " +
               (at == end ? "the end of the text" : inQuotes(token)));
    }

    void skipSpace() {
        while (at != end && *at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
            ++at;
    }

    bool accept(char token) {
        skipSpace();
        const bool found = at != end && *at == token;
        at += found;
        return found;
    }

    bool acceptWord(std::string_view word) {
        const bool found = std::string_view(at, end).starts_with(word);
        at += found ? word.size() : 0;
        return found;
    }

    // False if it opened a container, whose first element comes next.
    bool startValue() {
        skipSpace();
        const char first = at == end ? '\0' : *at;
        if (first != '[' && first != '{') {
            values.push_back(scalar(first));
            return true;
        }
        if (open.size() == kMaxJsonDepth)
            refuse("arrays and objects are nested more than " + std::to_string(kMaxJsonDepth) + " deep");
        ++at;
        open.push_back({values.size(), first == '{'});
        if (accept(first == '{' ? '}' : ']')) {
            close();
            return true;
        }
        if (first == '{')
            readKey();
        return false;
    }

    // Closes what ends here. False once nothing is open.
    bool continueContainer() {
        throwIfInterrupted();
        for (; !open.empty(); close()) {
            const bool inObject = open.back().isObject;
            if (accept(',')) {
                if (inObject)
                    readKey();
                return true;
            }
            if (!accept(inObject ? '}' : ']'))
                refuseToken(inObject ? "',' or '}'" : "',' or ']'");
        }
        return false;
    }

    void close() {
        const auto [first, isObject] = open.back();
        const std::span<const Value> elements = std::span(values).subspan(first);
        const Value container = isObject
                                    ? records.make(std::span(keys).last(elements.size()), elements.data())
                                    : Value(newArray(vm.heap, elements));
        if (isObject && container.map()->count() < elements.size())
            settleRepeatedKeys(*container.map(), elements);
        keys.resize(keys.size() - (isObject ? elements.size() : 0));
        values.resize(first);
        values.push_back(container);
        open.pop_back();
    }

    // The map has the last value of each.
    [[gnu::noinline]] void settleRepeatedKeys(Map& map, std::span<const Value> elements) {
        const std::span<String* const> own = std::span(keys).last(elements.size());
        for (size_t i = elements.size(); i-- > 0 && options.repeated != JsonOptions::Repeated::Last;) {
            const Value kept = *map.find(own[i]);
            if (options.repeated)
                store(vm.heap, &map, own[i], elements[i]);
            else if (kept.bits() != elements[i].bits() && !(kept.isString() && elements[i].isString() &&
                                                            sameText(kept.string(), elements[i].string()))) {
                --at;
                refuse("the object that ends here has two values for the key " + inQuotes(own[i]->view()) +
                       R"(; give {"repeated": "first"} or {"repeated": "last"})");
            }
        }
    }

    void readKey() {
        if (!accept('"'))
            refuseToken("a key in double quotes");
        keys.push_back(records.key(restOfString()));
        if (!accept(':'))
            refuseToken("':'");
    }

    Value scalar(char first) {
        if (first == '"') {
            ++at;
            const std::string_view words = restOfString();
            return Value(strings.get(words, [&] { return newString(vm.heap, words); }));
        }
        if (first == '-' || (first >= '0' && first <= '9'))
            return number();
        if (acceptWord("true") || acceptWord("false"))
            return Value::boolean(first == 't');
        if (!acceptWord("null"))
            refuseToken("a value");
        return Value::none();
    }

    void skipDigits() {
        const char* const first = at;
        while (at != end && *at >= '0' && *at <= '9')
            ++at;
        if (at == first)
            refuseToken("a digit");
    }

    Value number() {
        const char* const first = at;
        acceptWord("-");
        if (!acceptWord("0"))
            skipDigits();
        if (acceptWord("."))
            skipDigits();
        if (acceptWord("e") || acceptWord("E")) {
            if (!acceptWord("-"))
                acceptWord("+");
            skipDigits();
        }
        const Numeral numeral = readNumeral({first, at});
        if (!numeral.isNumber()) {
            at = first;
            refuse("the number is too large");
        }
        return numeral.isIdentifier ? bigNumber({first, at}, numeral.value) : Value(numeral.value);
    }

    // JavaScript writes a large number as its shortest digits and then zeros, which loses nothing either.
    [[gnu::noinline]] Value bigNumber(std::string_view written, double nearest) {
        if (options.big == JsonOptions::Big::Round || written.find_first_of(".eE") != written.npos)
            return Value(nearest);
        if (options.big)
            return vm.string(written);
        char digits[320];
        const std::string exact(
            digits, std::to_chars(digits, std::end(digits), nearest, std::chars_format::fixed, 0).ptr);
        std::string shortest(
            digits,
            std::find(digits,
                      std::to_chars(digits, std::end(digits), nearest, std::chars_format::scientific).ptr,
                      'e'));
        std::erase(shortest, '.');
        shortest.resize(std::max(shortest.size(), written.size()), '0');
        if (written == exact || written == shortest)
            return Value(nearest);
        at = written.data();
        refuse(
            "the integer " + inQuotes(written) +
            R"( has more digits than a number holds; give {"big": "text"} for a string, or {"big": "round"} for the nearest)");
    }

    // It lies in the text, or in `unescaped`.
    std::string_view restOfString() {
        const char* const opening = at - 1;
        const char* plain = at;
        unescaped.clear();
        for (;;) {
            while (at != end && static_cast<signed char>(*at) >= ' ' && *at != '"' && *at != '\\')
                ++at;
            if (at == end) {
                at = opening;
                refuse("this string is never closed");
            }
            if (*at == '"')
                break;
            if (*at == '\\') {
                unescaped.append(plain, at);
                unescape();
                plain = at;
                continue;
            }
            const Character character = firstCharacter({at, end});
            if (character.code < ' ')
                refuse(character.length == 0 ? "a byte is not UTF-8"
                                             : "a control character in a string needs an escape");
            at += character.length;
        }
        const std::string_view last(plain, at++);
        return unescaped.empty() ? last : std::string_view(unescaped.append(last));
    }

    void unescape() {
        constexpr std::string_view kLetters = "\"\\/bfnrt";
        if (const size_t which = at + 1 == end ? kLetters.npos : kLetters.find(at[1]);
            which != kLetters.npos) {
            unescaped += "\"\\/\b\f\n\r\t"[which];
            at += 2;
            return;
        }
        const char* const start = at;
        char32_t code = codeUnit();
        const bool isHalf = isSurrogate(code);
        if (isHalf)
            code = std::string_view(at, end).starts_with("\\u") ? joinSurrogates(code, codeUnit()) : 0;
        if (isHalf && code == 0) {
            at = start;
            refuse("half of a surrogate pair stands alone");
        }
        appendUtf8(unescaped, code);
    }

    char32_t codeUnit() {
        uint16_t unit = 0;
        if (end - at < 6 || at[1] != 'u' || std::from_chars(at + 2, at + 6, unit, 16).ptr != at + 6)
            refuseToken(R"(an escape such as \n or \u00e9)");
        at += 6;
        return unit;
    }

    Vm& vm;
    const JsonOptions& options;
    std::string_view text;
    const char* at;
    const char* end;
    RecordMaker records;
    RecentStrings strings;
    std::vector<Open> open;
    std::vector<Value> values;
    std::vector<String*> keys;
    std::string unescaped;
};

// By the C++ library, since ICU would add 30 MB to a static executable that reads no table.
std::string fromMarkedUtf16(std::string_view bytes) {
    struct Converter : std::codecvt<char16_t, char8_t, std::mbstate_t> {};
    std::u16string units(bytes.size() / 2 - 1, 0);
    std::memcpy(units.data(), bytes.data() + 2, 2 * units.size());
    if (loadBytes<char16_t>(bytes.data()) != u'\uFEFF')
        std::ranges::transform(units, units.begin(), [](uint16_t unit) { return std::rotl(unit, 8); });
    std::string text(3 * units.size(), 0);
    auto* const first = reinterpret_cast<char8_t*>(text.data());
    const char16_t* const end = units.data() + units.size();
    std::mbstate_t state{};
    const char16_t* read = nullptr;
    char8_t* written = nullptr;
    Converter().out(state, units.data(), end, read, first, first + text.size(), written);
    text.resize(written - first);
    if (read != end || bytes.size() % 2 != 0)
        throw Refusal{"half of a UTF-16 character is missing", lineAt(text, text.data() + text.size())};
    return text;
}

} // namespace

Value parseJson(Vm& vm, std::string_view text, const JsonOptions& options) {
    if (!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF"))
        return JsonParser(vm, text.substr(text.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0), options)
            .parse();
    return JsonParser(vm, fromMarkedUtf16(text), options).parse();
}

} // namespace ash::data
