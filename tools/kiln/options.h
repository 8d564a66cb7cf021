#pragma once

#include <string>

namespace kiln {

struct Options {
    enum class Product { Executable, Bytecode, LlvmIr, Assembly, Object };

    std::string script; // "-" is standard input
    std::string output; // "-" is standard output; in a bundle, the executable's name
    std::string bundle;
    Product product = Product::Executable;
    int level = 2;
    std::string cpu;
    bool debugInfo = false;
    bool linksStatically = false;

    // If either is set, nothing is to be built.
    std::string answer; // to --help or --version
    std::string mistake;
};

Options parseOptions(int argc, char** argv);

} // namespace kiln
