// Calls the builtins in this process, on files in a scratch folder. Nothing is collected meanwhile.
#pragma once

#include "stdlib/builtins.h"
#include "stdlib/data/formats.h"
#include "tests/support/scratch.h"
#include "vm/text.h"

#include <catch2/catch.hpp>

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
        return vm.findBuiltin(builtin)->function(vm, arguments);
    }

    // As `exact` gives it, or the error without the folder's path.
    std::string show(Value value) {
        std::string text;
        ash::appendText(text, value.isFailed() ? vm.failure.value : value, ash::NumberStyle::Exact);
        if (const size_t folder = text.find(path().string()); value.isFailed() && folder != std::string::npos)
            text.erase(folder, path().string().size() + 1);
        return text;
    }

    std::string load(const char* reader, const std::string& bytes, const std::string& options = "{}") {
        return show(call(reader, {vm.string(write("f", bytes)), json(options)}));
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
        CHECK(desk.load(reader, bytes, options) == expected);
    }
}

// The error says where and why, and the advice is what it names. With that, the file reads as `settled`.
struct Doubt {
    std::string bytes;
    std::string error;
    std::string advice{};
    std::string settled{};
};

inline void checkRefuses(const char* reader, const std::vector<Doubt>& doubts) {
    Desk desk;
    for (const auto& [bytes, error, advice, settled] : doubts) {
        CAPTURE(bytes.substr(0, 200));
        const std::string message = desk.load(reader, bytes);
        CHECK_THAT(message, StartsWith(reader + std::string(": f")) && Contains(error));
        if (advice.empty())
            continue;
        CHECK_THAT(message, Contains(advice.substr(1, advice.find(':') - 1)));
        CHECK(desk.load(reader, bytes, advice) == settled);
    }
}

} // namespace test
