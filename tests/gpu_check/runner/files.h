#pragma once

#include "text.h"

namespace gpu_check {

// Empty if it cannot be read.
std::string readFile(const std::string& path);

// Sorted, and empty if there is no such folder.
Words namesIn(const std::string& folder);

void removeAll(const std::string& path);

// These throw std::runtime_error. The folders are given as absolute paths.
void writeFile(const std::string& path, const std::string& contents);
std::string makeFolder(const std::string& path);
std::string folderOfThisProgram();

} // namespace gpu_check
