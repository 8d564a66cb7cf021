#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace gpu_check {

using Words = std::vector<std::string>;

template <typename Value>
Value printable(Value value) {
    return value;
}

inline const char* printable(const std::string& value) {
    return value.c_str();
}

// As sprintf, and %s also takes a std::string.
template <typename... Values>
std::string text(const char* pattern, const Values&... values) {
    std::string made(std::snprintf(nullptr, 0, pattern, printable(values)...), '\0');
    std::snprintf(made.data(), made.size() + 1, pattern, printable(values)...);
    return made;
}

inline std::string durationText(double seconds) {
    return seconds < 0.9995 ? text("%.3g ms", seconds * 1e3) : text("%.3g s", seconds);
}

inline bool contains(const std::string& whole, const std::string& part) {
    return whole.find(part) != std::string::npos;
}

inline bool has(const Words& words, const std::string& wanted) {
    for (const std::string& word : words) {
        if (word == wanted)
            return true;
    }
    return false;
}

inline std::string join(const Words& words, const char* separator) {
    std::string joined;
    for (const std::string& word : words)
        joined.append(joined.empty() ? "" : separator).append(word);
    return joined;
}

inline Words split(const std::string& whole, char separator) {
    Words words;
    for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
        end = whole.find(separator, start);
        words.push_back(whole.substr(start, end - start));
    }
    return words;
}

} // namespace gpu_check
