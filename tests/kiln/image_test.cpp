#include "compiler/bytecode/compiler.h"
#include "stdlib/builtins.h"
#include "tests/support/scratch.h"
#include "tools/kiln/runtime/image.h"
#include "tools/kiln/runtime/image_loader.h"
#include "tools/kiln/runtime/image_writer.h"
#include "vm/disassemble.h"
#include "vm/failure_report.h"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace ash;

namespace {

struct Original {
    explicit Original(Source source) {
        const CompiledUnit unit = compiler.compile(std::move(source));
        topLevels = unit.imports;
        topLevels.push_back(unit.entry);
        image = writeImage(vm.program, topLevels, true).bytes;
    }

    Vm vm{standardBuiltins()};
    Compiler compiler{vm, Compiler::Mode::Script};
    std::vector<Prototype*> topLevels;
    std::string image;
};

// Without machine code, so it runs interpreted.
struct LoadedCopy {
    LoadedCopy(const Original& original, std::string_view image) {
        for (const Prototype* function : original.vm.program.compiledFunctions()) {
            room.resize(room.size() + function->code.size());
            entries.push_back(nullptr);
        }
        topLevels = loadImage(vm, {image.data(), image.size(), room.data(), entries.data()});
    }

    std::vector<Instruction> room;
    std::vector<NativeFunction> entries;
    Vm vm{standardBuiltins()};
    std::vector<Prototype*> topLevels;
};

std::string reportOf(Vm& vm, Prototype& topLevel) {
    REQUIRE(vm.run(topLevel).isFailed());
    return render(diagnose(vm), false);
}

std::string refusalOf(const Original& original, std::string_view image) {
    try {
        const LoadedCopy copy(original, image);
    } catch (const BadImage& bad) {
        return bad.reason;
    }
    return "";
}

const Source kSample{"sample.ash", R"(
    local shared = {"a": "x", "b": [str, -0]};
    forge pair(left, right) { yield shared.a; }
    forge apply(f) { attempt { raise 1; } handle (e) { yield map([e], forge(x) { yield f(x); }); } }
    apply(pair);
)"};

} // namespace

TEST_CASE("every script case comes back from its image with the same bytecode and the same image") {
    size_t checked = 0;
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(test::sourceDir() / "tests/cases")) {
        if (entry.path().extension() != ".ash" || !entry.is_regular_file())
            continue;
        INFO(entry.path());
        try {
            const Original original(readSource(entry.path()));
            const LoadedCopy copy(original, original.image);
            CHECK(disassemble(copy.vm.program) == disassemble(original.vm.program));
            CHECK((writeImage(copy.vm.program, copy.topLevels, true).bytes == original.image));
            ++checked;
        } catch (const CompileError&) {
            continue;
        }
    }
    CHECK(checked > 50);
}

TEST_CASE("loaded code lies in the room given, one function after another, with shared constants") {
    const Original original(kSample);
    LoadedCopy copy(original, original.image);
    const Instruction* next = copy.room.data();
    for (const Prototype* function : copy.vm.program.compiledFunctions()) {
        CHECK(function->entry == next);
        next += function->code.size();
    }
    CHECK(next == copy.room.data() + copy.room.size());

    const auto field =
        std::ranges::find_if(copy.room, [](const Instruction& in) { return in.opcode == Opcode::GetField; });
    REQUIRE(field != copy.room.end());
    CHECK(field->k.value.string() == copy.vm.character('a').string());
}

TEST_CASE("a loaded program reports an error as the compiled one does") {
    Original original(kSample);
    LoadedCopy copy(original, original.image);
    const std::string report = reportOf(copy.vm, *copy.topLevels.back());
    CHECK(report == reportOf(original.vm, *original.topLevels.back()));
    CHECK_THAT(report, Catch::Contains("pair(left, right)") && Catch::Contains("sample.ash:4"));
}

TEST_CASE("an image that is cut short or of another release is refused") {
    const Original original(kSample);
    for (size_t bytes = 0; bytes < original.image.size(); bytes += 7)
        CHECK(refusalOf(original, std::string_view(original.image).substr(0, bytes)) ==
              "its image is damaged");

    std::string newer = original.image;
    ++newer[kImageSignature.size()];
    CHECK_THAT(refusalOf(original, newer), Catch::StartsWith("its image has version"));

    std::string renamed = original.image;
    renamed.replace(renamed.find("map"), 3, "mop");
    CHECK(refusalOf(original, renamed) == "libashrt.a has no builtin 'mop'");
}
