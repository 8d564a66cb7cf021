// Calls the builtins in this process, on files in a scratch folder. Nothing is collected meanwhile.
#pragma once

#include "stdlib/builtins.h"
#include "stdlib/data/formats.h"
#include "tests/support/scratch.h"
#include "vm/text.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cmath>

namespace test {

using ash::Value;
using Catch::Matchers::Contains;
using Catch::Matchers::StartsWith;

struct Desk : ScratchDir {
    ash::Vm vm{ash::standardBuiltins()};

    Value json(const std::string& text) { return ash::data::parseJson(vm, text); }
    Value array(const std::vector<Value>& elements) { return Value(ash::newArray(vm.heap, elements)); }
    Value file(const std::string& name) { return vm.string((path() / name).string()); }
    std::string read(const std::string& name) const { return readFile(path() / name); }

    Value call(const char* builtin, const std::vector<Value>& arguments) {
        return vm.callBuiltin(*vm.findBuiltin(builtin), arguments);
    }

    // As `exact` gives it, or the error without the folder's path.
    std::string show(Value value) {
        std::string text;
        ash::appendText(text, value.isFailed() ? vm.failure.value : value, ash::NumberStyle::Exact);
        if (const size_t folder = text.find(path().string()); value.isFailed() && folder != std::string::npos)
            text.erase(folder, path().string().size() + 1);
        return text;
    }

    // Records as `a,b / 1,"x"`, if that is the form of `like`.
    std::string showLike(const std::string& like, Value value) {
        if (like.starts_with('[') || value.isFailed() || value.array()->count == 0)
            return show(value);
        std::string text;
        value.array()->items[0].map()->forEach(
            [&](ash::String* key, Value) { text.append(key->view()).append(","); });
        for (const Value row : value.array()->elements()) {
            text.back() = ' ';
            text += "/ ";
            row.map()->forEach([&](ash::String*, Value cell) {
                text += cell.isString() ? '"' + show(cell) + "\"," : show(cell) + ",";
            });
        }
        text.pop_back();
        return text;
    }

    std::string load(const char* reader, const std::string& bytes, const std::string& options = "{}") {
        return show(call(reader, {vm.string(write("f", bytes)), json(options)}));
    }

    // Options in JSON, and on top of them advice, which is in Ash.
    Value joined(const std::string& options, std::string advice) {
        const std::pair<std::string, const char*> words[] = {
            {": yes", ": true"}, {": no", ": false"}, {": 0 / 0", ": null"}};
        const bool hasNan = advice.find(": 0 / 0") != std::string::npos;
        for (const auto& [ours, theirs] : words)
            for (size_t at = 0; (at = advice.find(ours, at)) != std::string::npos; at += 3)
                advice.replace(at, ours.size(), theirs);
        const Value map = json(options);
        json(advice).map()->forEach([&](ash::String* key, Value value) {
            ash::store(vm.heap, map.map(), key, hasNan && value.isNone() ? Value::foreign(NAN) : value);
        });
        return map;
    }

    // The file's bytes, or the error.
    std::string save(const char* writer, const std::string& name, Value data,
                     const std::string& options = "{}") {
        const Value result = call(writer, {file(name), data, json(options)});
        return result.isFailed() ? show(result) : read(name);
    }
};

inline std::string inUtf16(std::u16string_view text, bool bigEndian) {
    std::string bytes;
    for (const char16_t unit : text)
        bytes += {static_cast<char>(bigEndian ? unit >> 8 : unit),
                  static_cast<char>(bigEndian ? unit : unit >> 8)};
    return bytes;
}

inline std::string repeated(const std::string& text, size_t count) {
    std::string all;
    while (count-- > 0)
        all += text;
    return all;
}

// A file, the options, and what reading gives or the error holds.
struct Example {
    std::string bytes;
    std::string expected;
    std::string options = "{}";
};

inline void checkReads(const char* reader, const std::vector<Example>& examples) {
    Desk desk;
    for (const auto& [bytes, expected, options] : examples) {
        CAPTURE(bytes.substr(0, 200), options);
        CHECK(desk.showLike(expected, desk.call(reader, {desk.vm.string(desk.write("f", bytes)),
                                                         desk.json(options)})) == expected);
    }
}

// The maps of options that a message recommends, in their order.
inline std::vector<std::string> adviceIn(const std::string& message) {
    std::vector<std::string> found;
    for (size_t start = 0; (start = message.find("{\"", start)) != std::string::npos; ++start)
        found.push_back(message.substr(start, message.find('}', start) + 1 - start));
    return found;
}

// The error says where and why. Following each piece of its advice gives what `readings` has in that place.
struct Doubt {
    std::string bytes;
    std::string error;
    std::vector<std::string> readings{};
    std::string options = "{}";
};

inline void checkRefuses(const char* reader, const std::vector<Doubt>& doubts) {
    Desk desk;
    for (const auto& [bytes, error, readings, options] : doubts) {
        const std::string message = desk.load(reader, bytes, options);
        CAPTURE(bytes.substr(0, 200), options, message);
        CHECK_THAT(message, StartsWith(reader + std::string(": f")) && Contains(error));
        const std::vector<std::string> advice = adviceIn(message);
        CHECK(advice.size() >= readings.size());
        for (size_t i = 0; i < std::min(readings.size(), advice.size()); ++i)
            CHECK(desk.showLike(readings[i],
                                desk.call(reader, {desk.file("f"), desk.joined(options, advice[i])})) ==
                  readings[i]);
    }
}

} // namespace test
