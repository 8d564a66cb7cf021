#include "tools/kiln/options.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <map>

namespace kiln {

namespace {

using Product = Options::Product;

constexpr const char* kUsage = R"(Usage: kiln [OPTIONS] FILE

Compiles an Ash script and its imports into a native executable.

  -o, --output OUT      where to write; the default is FILE's name without .ash, in this folder
  -O0, -O1, -O2, -O3    how hard to optimise (-O2)
  --cpu NAME            'native', or a processor as LLVM names it; the default runs on any
  -g                    add Ash line numbers for gdb and perf, and the source text for errors
  --link=shared|static  load libpyre.so if the script needs it (the default), or be one self-contained file
  --bundle DIR          put the executable and the libraries that it needs in a folder that can be moved
  --emit bytecode|llvm|asm|obj
                        write bytecode, llvm or asm (to standard output, without -o) or obj, and do not link
  -h, --help
  --version
)";

std::string defaultOutput(const Options& options) {
    if (options.product != Product::Executable && options.product != Product::Object)
        return "-";
    constexpr std::string_view kEnding = ".ash";
    std::string name = options.script.substr(options.script.rfind('/') + 1);
    if (name.size() <= kEnding.size() || !name.ends_with(kEnding))
        throw CLI::ValidationError("-o is needed, since '" + options.script + "' is not named NAME.ash");
    name.resize(name.size() - kEnding.size());
    if (options.product == Product::Object)
        return name + ".o";
    return name == "-" && options.bundle.empty() ? "./-" : name;
}

void checkOutput(const Options& options) {
    const std::string& output = options.output;
    if (!options.bundle.empty()) {
        if (output.find('/') != std::string::npos || output == "." || output == "..")
            throw CLI::ValidationError(
                "with --bundle, -o is the executable's name in the folder, not a path");
    } else if (output == "-" && options.product == Product::Executable) {
        throw CLI::ValidationError("an executable cannot go to standard output");
    }
}

void parseInto(Options& options, int argc, char** argv) {
    const std::map<std::string, Product> products = {{"bytecode", Product::Bytecode},
                                                     {"llvm", Product::LlvmIr},
                                                     {"asm", Product::Assembly},
                                                     {"obj", Product::Object}};
    const auto notEmpty = [](const std::string& value) { return value.empty() ? "it cannot be empty" : ""; };
    std::string level = "2";
    std::string emit;
    std::string link;

    CLI::App app("", "kiln");
    app.set_version_flag("--version", "kiln " ASH_VERSION);
    app.add_option("FILE", options.script)->required()->check(notEmpty);
    app.add_option("-o,--output", options.output)->check(notEmpty);
    app.add_option("-O", level)->check(CLI::IsMember({"0", "1", "2", "3"}))->take_last();
    app.add_option("--cpu", options.cpu)->check(notEmpty);
    app.add_flag("-g", options.debugInfo);
    CLI::Option* emitting = app.add_option("--emit", emit)->check(CLI::IsMember(products));
    app.add_option("--link", link)->check(CLI::IsMember({"shared", "static"}))->excludes(emitting);
    app.add_option("--bundle", options.bundle)->check(notEmpty)->excludes(emitting);
    app.parse(argc, argv);

    options.level = level[0] - '0';
    options.product = emit.empty() ? Product::Executable : products.at(emit);
    options.linksStatically = link == "static";
    if (options.output.empty())
        options.output = defaultOutput(options);
    checkOutput(options);
}

} // namespace

Options parseOptions(int argc, char** argv) {
    Options options;
    try {
        parseInto(options, argc, argv);
    } catch (const CLI::CallForHelp&) {
        options.answer = kUsage;
    } catch (const CLI::CallForVersion& version) {
        options.answer = std::string(version.what()) + "\n";
    } catch (const CLI::ParseError& error) {
        options.mistake = error.what();
    }
    return options;
}

} // namespace kiln
