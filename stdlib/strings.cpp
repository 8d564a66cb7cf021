#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "vm/call_hints.h"
#include "vm/limits.h"
#include "vm/text.h"

#include <algorithm>

namespace ash {

namespace {

constexpr size_t kNowhere = std::string_view::npos;

// memmem is linear in the worst case, and string_view::find is not.
size_t findText(std::string_view text, std::string_view part, size_t from = 0) {
    if (part.size() == 1)
        return text.find(part[0], from);
    const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
    return found ? static_cast<size_t>(static_cast<const char*>(found) - text.data()) : kNowhere;
}

// Visits the pieces between the occurrences of a separator that is not empty.
template <typename Visit>
void forEachPiece(std::string_view text, std::string_view separator, Visit visit) {
    size_t start = 0;
    for (size_t end = findText(text, separator); end != kNowhere; end = findText(text, separator, start)) {
        visit(text.substr(start, end - start));
        start = end + separator.size();
    }
    visit(text.substr(start));
}

char* put(char* out, std::string_view text) {
    return std::copy(text.begin(), text.end(), out);
}

Value chr(const BuiltinCall& call) {
    if (!matches<kNumber>(call.args))
        return call.misuse("chr() expects a number");
    const double code = call.args[0].number();
    if (!(code >= 0 && code <= 255))
        return call.misuse("chr() expects a number from 0 to 255");
    if (!call.hasNoFraction("the number", call.args[0]))
        return Value::failed();
    return call.vm.character(static_cast<char>(static_cast<int>(code)));
}

Value ord(const BuiltinCall& call) {
    if (!matches<kString>(call.args))
        return call.misuse("ord() expects a string");
    const std::string_view text = textOf(call.args[0]);
    return text.empty() ? call.vm.raise("ord() expects a non-empty string")
                        : Value::count(static_cast<uint8_t>(text[0]));
}

Value split(const BuiltinCall& call) {
    if (!matches<kString, kString>(call.args))
        return call.misuse("split(str, delim) expected");
    Array* pieces = newArray(call.vm.heap, 0);
    if (textOf(call.args[1]).empty()) {
        reserve(call.vm.heap, pieces, textOf(call.args[0]).size());
        for (const char byte : textOf(call.args[0]))
            push(call.vm.heap, pieces, call.vm.character(byte));
    } else {
        forEachPiece(textOf(call.args[0]), textOf(call.args[1]),
                     [&](std::string_view piece) { push(call.vm.heap, pieces, call.vm.string(piece)); });
    }
    return Value(pieces);
}

Value join(const BuiltinCall& call) {
    if (!matches<kArray, kString>(call.args))
        return call.misuse("join(array, delim) expected");
    const std::span<Value> pieces = call.args[0].array()->elements();
    const std::string_view separator = textOf(call.args[1]);
    size_t length = pieces.empty() ? 0 : separator.size() * (pieces.size() - 1);
    for (const Value piece : pieces) {
        if (!piece.isString()) {
            const auto explain = [](const Failure& failure) {
                return "the array holds " + describe(failure.culprits[0]) +
                       "; map(array, str) converts every element";
            };
            return call.vm.raise("join() expects an array of strings", explain, {piece});
        }
        length += piece.string()->length;
    }
    String* joined = newBlankString(call.vm.heap, length);
    char* out = joined->bytes;
    for (size_t i = 0; i < pieces.size(); ++i)
        out = put(i > 0 ? put(out, separator) : out, textOf(pieces[i]));
    return Value(joined);
}

Value substring(const BuiltinCall& call) {
    if (!matches<kString, kNumber, kNumber>(call.args))
        return call.misuse("substring(str, start, end) expected");
    if (std::isnan(call.args[1].number()) || std::isnan(call.args[2].number()))
        return call.misuse("substring() positions must not be nan");
    if (!call.hasNoFraction("start", call.args[1]) || !call.hasNoFraction("end", call.args[2]))
        return Value::failed();
    const std::string_view text = textOf(call.args[0]);
    const auto clamped = [&](Value position) {
        return position.number() > 0
                   ? static_cast<size_t>(std::min(position.number(), static_cast<double>(text.size())))
                   : 0;
    };
    const size_t start = clamped(call.args[1]);
    return call.vm.string(text.substr(start, std::max(clamped(call.args[2]), start) - start));
}

Value indexOf(const BuiltinCall& call) {
    if (!matches<kString, kString>(call.args))
        return call.misuse("indexOf(str, search) expected");
    const size_t position = findText(textOf(call.args[0]), textOf(call.args[1]));
    return position == kNowhere ? Value(-1.0) : Value::count(position);
}

Value contains(const BuiltinCall& call) {
    if (!matches<kString, kString>(call.args))
        return call.misuse("contains(str, search) expected");
    return Value::boolean(findText(textOf(call.args[0]), textOf(call.args[1])) != kNowhere);
}

Value startsWith(const BuiltinCall& call) {
    if (!matches<kString, kString>(call.args))
        return call.misuse("starts_with(str, prefix) expected");
    return Value::boolean(textOf(call.args[0]).starts_with(textOf(call.args[1])));
}

Value endsWith(const BuiltinCall& call) {
    if (!matches<kString, kString>(call.args))
        return call.misuse("ends_with(str, suffix) expected");
    return Value::boolean(textOf(call.args[0]).ends_with(textOf(call.args[1])));
}

Value replace(const BuiltinCall& call) {
    if (!matches<kString, kString, kString>(call.args))
        return call.misuse("replace(str, search, replacement) expected");
    const std::string_view text = textOf(call.args[0]);
    const std::string_view search = textOf(call.args[1]);
    const std::string_view replacement = textOf(call.args[2]);
    size_t pieces = 0;
    if (!search.empty())
        forEachPiece(text, search, [&](std::string_view) { ++pieces; });
    if (pieces <= 1)
        return call.args[0];
    String* result = newBlankString(call.vm.heap, text.size() + (pieces - 1) * replacement.size() -
                                                      (pieces - 1) * search.size());
    char* out = result->bytes;
    forEachPiece(text, search, [&](std::string_view piece) {
        out = put(out, piece);
        if (--pieces > 0)
            out = put(out, replacement);
    });
    return Value(result);
}

Value repeat(const BuiltinCall& call) {
    if (!matches<kString, kNumber>(call.args))
        return call.misuse("repeat(str, count) expected");
    if (!(call.args[1].number() >= 0))
        return call.misuse("repeat() count must not be negative");
    if (!call.hasNoFraction("the count", call.args[1]))
        return Value::failed();
    const std::string_view text = textOf(call.args[0]);
    // Any count past the limit is as impossible as the next one.
    const size_t length =
        text.size() * static_cast<size_t>(std::min(call.args[1].number(), kMaxStringBytes + 1.0));
    String* result = newBlankString(call.vm.heap, length);
    for (size_t done = text.copy(result->bytes, length); done < length; done *= 2)
        std::memcpy(result->bytes + done, result->bytes, std::min(done, length - done));
    return Value(result);
}

// Flips the case of the letters from `first` on.
Value flipCase(Vm& vm, std::string_view text, char first) {
    String* result = newBlankString(vm.heap, text.size());
    std::transform(text.begin(), text.end(), result->bytes, [first](char byte) {
        return static_cast<char>(static_cast<uint8_t>(byte - first) < 26 ? byte ^ 0x20 : byte);
    });
    return Value(result);
}

Value upper(const BuiltinCall& call) {
    return matches<kString>(call.args) ? flipCase(call.vm, textOf(call.args[0]), 'a')
                                       : call.misuse("upper() expects a string");
}

Value lower(const BuiltinCall& call) {
    return matches<kString>(call.args) ? flipCase(call.vm, textOf(call.args[0]), 'A')
                                       : call.misuse("lower() expects a string");
}

Value trim(const BuiltinCall& call) {
    if (!matches<kString>(call.args))
        return call.misuse("trim() expects a string");
    const auto isSpace = [](char byte) {
        return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
    };
    std::string_view text = textOf(call.args[0]);
    while (!text.empty() && isSpace(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && isSpace(text.back()))
        text.remove_suffix(1);
    return text.size() == call.args[0].string()->length ? call.args[0] : call.vm.string(text);
}

constexpr Builtin kBuiltins[] = {
    {"chr(number)", "The string of one byte, from 0 to 255.", chr, 1, kStrings},
    {"ord(text)", "The first byte, as a number.", ord, 1, kNumbers, {.opcode = Opcode::Ord}},
    {"split(text, separator)",
     "The pieces between the separators, empty ones included. An empty separator gives the bytes.",
     split,
     2,
     kArrays,
     {.hints = hints::strings}},
    {"join(array, separator)", "The array's strings with the separator between them.", join, 2, kStrings},
    {"substring(text, start, end)", "The bytes from `start` up to `end`. Both are clamped to the text.",
     substring, 3, kStrings},
    {"indexOf(text, search)", "The first position of `search`, or -1.", indexOf, 2, kNumbers},
    {"contains(text, search)", "Whether `search` occurs in the text.", contains, 2, kBooleans},
    {"starts_with(text, prefix)", "Whether the text starts so.", startsWith, 2, kBooleans},
    {"ends_with(text, suffix)", "Whether the text ends so.", endsWith, 2, kBooleans},
    {"replace(text, search, replacement)",
     "Replaces every occurrence, from left to right. An empty `search` changes nothing.", replace, 3,
     kStrings},
    {"repeat(text, count)", "The text so many times.", repeat, 2, kStrings},
    {"upper(text)", "With ASCII letters in upper case.", upper, 1, kStrings},
    {"lower(text)", "With ASCII letters in lower case.", lower, 1, kStrings},
    {"trim(text)", "Without spaces, tabs and line ends at either end.", trim, 1, kStrings},
};

} // namespace

BuiltinGroup stringBuiltins() {
    return {"Strings", kBuiltins};
}

} // namespace ash
