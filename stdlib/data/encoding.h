// From the bytes of a text file to UTF-8, by ICU.
#pragma once

#include <string>
#include <string_view>

namespace ash::data {

constexpr std::string_view kUtf8 = "utf-8"; // the one encoding that is read without ICU
constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr char kDosEnd = '\x1A'; // how DOS programs end a file
constexpr size_t kLongestSignature = 6;

// Null unless the first bytes are those of another kind of file.
const char* whyNotText(std::string_view bytes);

// These two throw a Refusal if ICU cannot be opened.
bool isEncoding(const std::string& name);

// An empty `encoding` is detected. What cannot be converted is a Refusal too.
std::string decodeText(std::string_view bytes, const std::string& encoding);

// The line that `place`, which points into the text, is on. LF, CRLF and CR each end one.
size_t lineAt(std::string_view text, const char* place);

} // namespace ash::data
