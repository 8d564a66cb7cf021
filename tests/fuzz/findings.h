// Comparing two runs of a program, and keeping one on which they differ.
#pragma once

#include "script.h"
#include "tests/support/process.h"

#include <filesystem>

namespace fuzz {

// The build folder that this program stands in. A long run may use a copy, while the original is rebuilt.
std::filesystem::path ourTree();

// "ashvm" or "kiln", in that folder.
std::string besideUs(const std::string& program);

std::vector<std::string> withTimeLimit(std::vector<std::string> command);

// Empty if status, output and error report are the same.
std::string differenceBetween(const test::Outcome& wanted, const test::Outcome& got);

// Losing a declaration gives a compile error, which no engine need look at.
bool compiles(const test::Outcome& outcome);

// In build/fuzz-failures.
void keep(const std::string& name, const Script& script);

// Keeps the script, and beside it the shortest that still fails within a minute's search.
void keepReduced(const std::string& name, const Script& script,
                 const std::function<bool(const Script&)>& stillFails);

} // namespace fuzz
