#pragma once

#include <string>
#include <vector>

namespace faults {

// A file whose name starts with "old" is there already, with other contents. One that starts with "log" grows
// piece by piece.
struct Scenario {
    std::string name;
    std::string script; // in scripts/; it defines work(), and becomes a main.ash that tries that twice
    std::vector<std::string> environment{};
    std::vector<std::string> command{"ashvm", "--jit=off", "main.ash"};
    std::vector<std::string> preparation{}; // run once; what it leaves in ../ is there for the command
    std::string input{};
    std::string needs{};    // a part of the build that is optional
    bool remembers = false; // it starts with the profile and the kernel cache of an earlier run
    bool varies = false;    // in what it prints, and in all but the ends of its files
    bool forgets = false;   // it is meant to remove Pyre's files
    bool outdated = false;  // the profile is a later release's, so it must refuse and keep that
    bool onlyFiles = false; // it promises nothing about memory
    bool slow = false;      // it opens a compiler or a driver
};

std::vector<Scenario> scenarios();

} // namespace faults
