// The manual's pages, and the samples in them.
#pragma once

#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <sstream>
#include <stdexcept>

namespace test {

struct Sample {
    std::string language;
    std::string text;
    bool followsSample = false; // with no prose in between
};

inline std::vector<Sample> samplesIn(const std::string& page) {
    std::vector<Sample> samples;
    std::istringstream lines(readFile(sourceDir() / page));
    bool followsSample = false;
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with("```")) {
            followsSample = followsSample && line.empty();
            continue;
        }
        Sample& sample = samples.emplace_back(Sample{line.substr(3), "", followsSample});
        while (std::getline(lines, line) && line != "```")
            sample.text += line + "\n";
        followsSample = true;
    }
    return samples;
}

// The first that has those words.
inline std::string sampleWith(const std::string& page, const std::string& words) {
    for (const Sample& sample : samplesIn(page))
        if (sample.text.find(words) != std::string::npos)
            return sample.text;
    throw std::runtime_error(page + " has no sample with " + words);
}

// As paths from the root.
inline std::vector<std::string> manualPages() {
    std::vector<std::string> pages = {"README.md", "CONTRIBUTING.md"};
    for (const auto& entry : std::filesystem::recursive_directory_iterator(sourceDir() / "docs"))
        if (entry.path().extension() == ".md")
            pages.push_back(entry.path().lexically_relative(sourceDir()));
    return pages;
}

} // namespace test
