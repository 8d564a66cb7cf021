// From the bytes of a text file to UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace ash::data {

enum class Encoding { Utf8, Utf16, Utf16Little, Utf16Big, Windows1252, Unknown };

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr char kDosEnd = '\x1A'; // how DOS programs end a file
constexpr size_t kLongestSignature = 6;

// Null unless the first bytes are those of another kind of file.
const char* whyNotText(std::string_view bytes);

// Throws that as a Refusal.
void refuseOtherFormats(std::string_view bytes);

// Converts the bytes in place if it has to, and gives them less any byte order mark. Throws a Refusal.
std::string_view decodeText(std::string& bytes, Encoding encoding);

// The line that `place`, which points into the text, is on. LF, CRLF and CR each end one.
size_t lineAt(std::string_view text, const char* place);

} // namespace ash::data
