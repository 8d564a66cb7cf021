#include "tests/kiln/workshop.h"

#include <csignal>
#include <sys/stat.h>
#include <unistd.h>

using namespace test;

namespace {

constexpr const char* kLoop = R"(forge total(values) {
    local sum = 0;
    each value in values { sum += value * 3 + 1; }
    yield sum;
}
say total([1, 2, len(argv())]);
)";

// Puts a shell script in the place of `cc`. It finds the path that it is to write in $out.
void replaceLinker(Workshop& shop, const ScratchDir& tools, const std::string& script) {
    const std::string cc =
        tools.write("cc", "#!/bin/sh\nPATH=/usr/bin:/bin\n"
                          "for word; do [ \"$last\" = -o ] && out=$word; last=$word; done\n" +
                              script);
    fs::permissions(cc, fs::perms::owner_all);
    shop.environment.push_back("PATH=" + tools.path().string());
}

} // namespace

TEST_CASE("a wrong command line exits 2 and says what is wrong") {
    const Workshop shop;
    shop.write("a.ash", "say 1;");
    const std::pair<Arguments, std::string> mistakes[] = {
        {{}, "FILE is required"},
        {{"a.ash", "b.ash"}, "b.ash"},
        {{"a.ash", "--fast"}, "--fast"},
        {{"a.ash", "-O4"}, "-O"},
        {{"a.ash", "-o"}, "--output"},
        {{"a.ash", "-o", ""}, "empty"},
        {{"a.ash", "--emit", "ast"}, "bytecode"},
        {{"a.ash", "--link=dynamic"}, "static"},
        {{"a.ash", "--emit=obj", "--link=static"}, "excludes"},
        {{"a.ash", "--emit=obj", "--bundle", "b"}, "excludes"},
        {{"a.ash", "--bundle", "b", "-o", "c/d"}, "not a path"},
        {{"a.ash", "-o", "-"}, "standard output"},
        {{"script"}, "-o is needed"},
        {{"-"}, "-o is needed"},
    };
    for (const auto& [arguments, message] : mistakes)
        checkFails(shop.kiln(arguments), message, 2);
    CHECK(shop.names() == Names{"a.ash"});
    CHECK_THAT(shop.build({"--help"}), StartsWith("Usage: kiln"));
    CHECK_THAT(shop.build({"--version"}), StartsWith("kiln 0."));
}

TEST_CASE("a compile error or an unreadable script is reported as ashvm does, and the old output stays") {
    const Workshop shop;
    shop.write("a.ash", "@import <./b.ash>;");
    shop.write("b.ash", "forge f() { yield lenn(1); }");
    shop.write("a", "old");
    for (const char* script : {"a.ash", "absent.ash"}) {
        const Outcome outcome = shop.kiln({script});
        checkFails(outcome, "error: ");
        CHECK(outcome.err == shop.run({program("ashvm"), script}).err);
    }
    CHECK(shop.read("a") == "old");
    CHECK(shop.names() == Names{"a", "a.ash", "b.ash"});
}

TEST_CASE("no source is overwritten, under any name") {
    const Workshop shop;
    const std::string main = "@import <./lib/b.ash>;";
    shop.write("a.ash", main);
    shop.write("lib/b.ash", "local x = 1;");
    fs::create_symlink("a.ash", shop.path() / "a");
    fs::create_hard_link(shop.path() / "lib/b.ash", shop.path() / "hard");
    fs::create_directory_symlink("lib", shop.path() / "other");
    const Arguments attempts[] = {
        {"a.ash"},
        {"a.ash", "-o", "a.ash"},
        {"a.ash", "-o", "lib/../a.ash", "--emit=bytecode"},
        {"a.ash", "-o", "hard"},
        {"a.ash", "-o", "other/b.ash", "--emit=obj"},
        {"a.ash", "--bundle", "other", "-o", "b.ash"},
    };
    for (const Arguments& arguments : attempts)
        checkFails(shop.kiln(arguments), "would overwrite the source");
    CHECK(shop.read("a.ash") == main);
    CHECK(shop.read("lib/b.ash") == "local x = 1;");
}

TEST_CASE("an output that cannot be written is an error, and leaves nothing") {
    const Workshop shop;
    shop.write("a.ash", "say 1;");
    shop.write("folder/kept", "");
    checkFails(shop.kiln({"a.ash", "-o", "folder"}), "it is a folder");
    checkFails(shop.kiln({"a.ash", "-o", "absent/a"}), "cannot write absent/a: No such file");
    checkFails(shop.kiln({"a.ash", "--emit=bytecode", "-o", "absent/"}), "cannot write absent/");
    checkFails(shop.kiln({"a.ash", "--bundle", "folder/kept/b"}), "Not a directory");
    checkFails(shop.kiln({"a.ash", "--cpu", "abacus"}), "abacus");
    checkFails(shop.run({"bash", "-c", "\"$0\" a.ash --emit=bytecode >&-", shop.kilnProgram}),
               "standard output");

    shop.write("a.ash", "say \"" + std::string(5000, 'x') + "\";");
    checkFails(shop.run({"bash", "-c", "ulimit -f 1; \"$0\" a.ash", shop.kilnProgram}), "File too large");
    CHECK(shop.names() == Names{"a.ash", "folder"});
    CHECK(shop.names("folder") == Names{"kept"});
}

TEST_CASE("a linker that is missing or fails leaves the old output") {
    Workshop shop;
    const ScratchDir tools;
    shop.write("a.ash", "say 1;");
    shop.write("a", "old");
    replaceLinker(shop, tools, "echo half >\"$out\"; echo 'ld: no room' >&2; exit 3");
    checkFails(shop.kiln({"a.ash"}), "ld: no room");
    checkFails(shop.kiln({"a.ash", "--bundle", "new/bundle"}), "cc exited with status 3");
    fs::remove(tools.path() / "cc");
    checkFails(shop.kiln({"a.ash"}), "cannot run cc");
    CHECK(shop.read("a") == "old");
    CHECK(shop.names() == Names{"a", "a.ash"});
}

TEST_CASE("an interrupted build ends its linker and leaves the old output") {
    const int signal = GENERATE(SIGINT, SIGTERM);
    Workshop shop;
    const ScratchDir tools;
    shop.write("a.ash", "say 1;");
    shop.write("a", "old");
    // The sleeper holds kiln's pipe, so kiln can end only once it has.
    replaceLinker(shop, tools,
                  R"(echo half >"$out"; (touch "$0.started"; exec sleep 280); touch "$0.ended")");
    Process kiln(shop.command({shop.kilnProgram, "a.ash"}));
    for (int tries = 0; tries < 12000 && !fs::exists(tools.path() / "cc.started"); ++tries)
        usleep(5000);
    REQUIRE(fs::exists(tools.path() / "cc.started"));
    kiln.signal(signal);
    CHECK(kiln.wait().status == 128 + signal);
    CHECK_FALSE(fs::exists(tools.path() / "cc.ended"));
    CHECK(shop.read("a") == "old");
    CHECK(shop.names() == Names{"a", "a.ash"});
}

TEST_CASE("an output that is a link or a pipe stays one") {
    const Workshop shop;
    shop.write("a.ash", "say 1;");
    shop.write("real/listing", "old");
    fs::create_symlink("real/listing", shop.path() / "link");
    shop.build({"a.ash", "--emit=bytecode", "-o", "link"});
    CHECK(fs::is_symlink(shop.path() / "link"));
    CHECK_THAT(shop.read("real/listing"), StartsWith("top level in a.ash"));

    REQUIRE(mkfifo((shop.path() / "pipe").c_str(), 0600) == 0);
    Process reader(shop.command({"cat", "pipe"}));
    shop.build({"a.ash", "-o", "pipe"});
    REQUIRE(fs::is_fifo(shop.path() / "pipe"));
    CHECK(reader.wait().out.starts_with("\177ELF"));
}

TEST_CASE("it emits bytecode, LLVM's code, assembly or an object") {
    const Workshop shop;
    shop.write("sub/a.ash", kLoop);
    const std::string listing = shop.run({program("ashvm"), "--disassemble", "sub/a.ash"}).out;
    CHECK(shop.build({"sub/a.ash", "--emit", "bytecode"}) == listing);
    CHECK_THAT(run({{shop.kilnProgram, "-", "--emit=bytecode"}, {}, "say 1;"}).out, Contains("<stdin>"));
    CHECK_THAT(shop.build({"sub/a.ash", "--emit", "llvm"}), Contains("define") && Contains("@main("));
    CHECK(shop.build({"sub/a.ash", "--emit", "asm", "-o", "a.s"}).empty());
    CHECK_THAT(shop.read("a.s"), Contains("main:"));
    shop.build({"sub/a.ash", "--emit", "obj"});
    CHECK(shop.names() == Names{"a.o", "a.s", "sub"});

    // As the manual has it.
    if (std::string_view(ASH_SANITIZE).empty()) {
        CHECK(shop.run({"cc", "a.o", buildDir() / "lib/libashrt.a", "-lstdc++", "-lm", "-o", "a"}).status ==
              0);
        CHECK(shop.run({"./a"}).out == "15\n");
    }
}

TEST_CASE("the level and the processor change the code and not the answer") {
    const Workshop shop;
    shop.write("a.ash", kLoop);
    for (const char* option : {"-O0", "-O1", "-O3", "--cpu=native"}) {
        INFO(option);
        shop.build({"a.ash", option});
        CHECK(shop.run({"./a"}).out == "15\n");
    }
    const std::string usual = shop.build({"a.ash", "--emit=asm"});
    CHECK((usual == shop.build({"a.ash", "--emit=asm", "-O0", "-O2"})));
    CHECK((usual != shop.build({"a.ash", "--emit=asm", "-O0"})));
#ifdef __x86_64__
    CHECK_THAT(usual, Contains("\taddsd") && !Contains("\tvaddsd"));
    CHECK_THAT(shop.build({"a.ash", "--emit=asm", "--cpu", "haswell"}),
               Contains("\tvaddsd") && !Contains("vfmadd"));
#endif
}

TEST_CASE("gdb sees Ash files and lines after -g") {
    const Workshop shop;
    shop.write("sum.ash", kLoop);
    const Arguments query = {"gdb", "-nx", "-batch", "-ex", "info line sum.ash:3", "./sum"};
    shop.build({"sum.ash"});
    CHECK_THAT(shop.toolOutput(query), !Contains("Line 3"));
    shop.build({"sum.ash", "-g"});
    CHECK_THAT(shop.toolOutput(query), Contains("Line 3 of") && Contains("address 0x"));
    CHECK(shop.run({"./sum"}).out == "15\n");
}
