// Makes the packages once, looks into the .deb, installs the wheel, and follows the tutorial with the
// tarball.
#include "tests/install/elsewhere.h"
#include "tests/support/python.h"

using namespace test;

namespace {

constexpr std::string_view kStepEnd = "-- end of step\n";

struct Step {
    std::string commands;
    std::string output;
};

// An Ash block goes to the file that its first line names, a shell block is run, and a text block is what the
// block before it prints.
std::vector<Step> stepsOf(const std::string& page) {
    std::vector<Step> steps;
    for (const auto& [language, block, followsSample] : samplesIn(page)) {
        if (language == "ash")
            steps.push_back(
                {"cat >>" + block.substr(3, block.find(".ash") + 1) + " <<'END'\n" + block + "END\n", ""});
        else if (language == "sh")
            steps.push_back({block, ""});
        else if (language == "text")
            steps.back().output = block;
    }
    return steps;
}

void followTutorial(const Elsewhere& home) {
    std::string script;
    std::string expected;
    for (const Step& step : stepsOf("docs/tutorial.md")) {
        script.append(step.commands).append("printf %s '").append(kStepEnd).append("'\n");
        expected.append(step.output).append(kStepEnd);
    }
    REQUIRE(home.mustAlone("exec 2>&1\n" + script) == expected);
    REQUIRE_THAT(expected, Contains("value at risk"));
    REQUIRE_THAT(readFile(home.path() / "risk/losses.svg"), Contains("value at risk</text>"));
}

void checkDeb(const Elsewhere& home) {
    const std::string depends = home.must("dpkg-deb --field ash-lang_" ASH_VERSION "_*.deb Depends");
    CHECK_THAT(depends, Contains("libgomp1") && Contains("g++") && Contains("libicu") && !Contains("-dev") &&
                            !Contains("llvm") && !Contains("mpi"));
    CHECK(home.must(R"(dpkg-deb --contents *.deb | grep -v -e ' root/root ' || true)").empty());
    CHECK_THAT(
        home.mustAlone(R"(dpkg-deb --raw-extract *.deb root; cd root; md5sum --quiet --check DEBIAN/md5sums
                                 ls usr/share/man/man1/kiln.1.gz usr/share/zsh/vendor-completions/_pyre >&2
                                 usr/bin/ashvm -e 'say matrix_mul([[1, 2]], [30, 6]);')"),
        StartsWith("[42]"));
    CHECK_THAT(home.must("cat root/DEBIAN/shlibs; ls root/usr/include/ash.h root/usr/lib/pkgconfig/ash.pc"),
               StartsWith("libash 1 ash-lang") && Contains("\nlibpyre 1 ash-lang"));
    home.must(R"(diff -r "$BUILD/share/pyre/notices" root/usr/share/pyre/notices)");
    // Each library that a file asks for is ours, or belongs to a package that the .deb depends on or
    // suggests.
    const std::string strays = home.must(R"(
        owned=$(dpkg -L $(for field in Depends Suggests; do dpkg-deb --field *.deb $field; done |
                          sed 's/libcuda1//; s/([^)]*)//g; s/|[^,]*//g; s/,/ /g'); find root)
        for library in $(readelf -d root/usr/bin/* $(find root -name '*.so*') | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | sort -u); do
            [[ $owned == */$library* ]] || echo "$library"
        done)");
    CAPTURE(depends, strays);
    CHECK(strays.empty());
}

// With no compiler on PATH, it compiles a model and a loop by its own plugins.
void checkWheel(const Elsewhere& home) {
    const std::string python = pythonWith("numpy, ensurepip");
    if (python.empty() || !fs::exists(buildDir() / "python/ash_lang/_core.abi3.so"))
        skip("the wheel needs Python with its headers, NumPy and venv");
    home.write("use.py", R"py(import ash_lang, os, time
script = ash_lang.run("""forge twice(xs) { yield parallel_map(xs, forge(x) { yield 2 * x; }); }
                         forge busy() { local i = 0; during i < 1e7 { i += 1; } }""")
os.chdir("/")
print(script.twice([1, 21]))
deadline = time.time() + 60
while "libash-native" not in (maps := open("/proc/self/maps").read()) and time.time() < deadline:
    script.busy()
print(maps))py");
    const std::string output = home.mustAlone(python + R"( -m venv --system-site-packages venv
        venv/bin/pip install --quiet --no-index ash_lang-*-cp310-abi3-*.whl >&2
        diff -r venv/lib/*/site-packages/ash_lang/lib/notices root/usr/share/pyre/notices
        PATH= PYRE_KERNELS=require venv/bin/python use.py)");
    CHECK_THAT(output, StartsWith("[ 2. 42.]\n"));
    for (const char* library :
         {"libash.so.1", "libpyre.so.1", "libgomp.so.1", "pyre/libpyre-llvm.so", "ash/libash-native.so"})
        CHECK_THAT(output, Contains(std::string("site-packages/ash_lang/lib/") + library));
}

} // namespace

TEST_CASE("the .deb names what it needs, the wheel works alone, and the tutorial can be followed from the "
          "tarball") {
    requireKiln();
    requirePlainBuild();
    const Elsewhere home;
    home.must(R"("$SOURCE/tools/packaging/package.sh" "$BUILD" . --quick)");
    CHECK_THAT(home.must("tar -tf *.tar.gz"), Contains("/share/pyre/notices/"));
    followTutorial(home);
    requireTool("dpkg-shlibdeps");
    checkDeb(home);
    checkWheel(home);
}
