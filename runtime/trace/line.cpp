#include "runtime/trace/line.h"

#include <algorithm>
#include <charconv>

namespace pyre {

namespace {

constexpr size_t kUsualLineBytes = 400;

// Of the character that `words` begins with, which is not ASCII. Zero if it is not well-formed UTF-8.
size_t characterLength(std::string_view words) {
    const auto byte = [&](size_t index) {
        return index < words.size() ? static_cast<uint8_t>(words[index]) : 0;
    };
    const unsigned lead = byte(0);
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    uint32_t point = lead & (0x7FU >> length);
    for (size_t index = 1; index < length; ++index) {
        if ((byte(index) & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (byte(index) & 0x3F);
    }
    constexpr uint32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
    const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point >= kLeast[length] && point <= 0x10FFFF && !surrogate ? length : 0;
}

void appendEscaped(std::string& out, uint8_t byte) {
    constexpr const char* kDigits = "0123456789abcdef";
    if (byte >= 0x80)
        out += "\\ufffd";
    else if (byte == '\n' || byte == '\t')
        out += byte == '\n' ? "\\n" : "\\t";
    else if (byte >= ' ')
        (out += '\\') += static_cast<char>(byte);
    else
        ((out += "\\u00") += kDigits[byte >> 4]) += kDigits[byte & 15];
}

} // namespace

void appendJsonString(std::string& out, std::string_view words) {
    out += '"';
    size_t copied = 0;
    for (size_t at = 0; at < words.size();) {
        const auto byte = static_cast<uint8_t>(words[at]);
        const size_t plain = byte >= 0x80 ? characterLength(words.substr(at))
                                          : static_cast<size_t>(byte >= ' ' && byte != '"' && byte != '\\');
        at += plain;
        if (plain == 0) {
            appendEscaped(out.append(words, copied, at - copied), byte);
            copied = ++at;
        }
    }
    out.append(words, copied) += '"';
}

std::string jsonString(std::string_view words) {
    std::string out;
    appendJsonString(out, words);
    return out;
}

void appendNumber(std::string& out, uint64_t number) {
    char digits[20];
    out.append(digits, std::to_chars(digits, digits + sizeof digits, number).ptr - digits);
}

TraceLine::TraceLine(std::string_view event) {
    out.reserve(kUsualLineBytes);
    ((out += R"({"event":")") += event) += '"';
}

std::string& TraceLine::field(std::string_view name) {
    return ((out += ",\"") += name) += "\":";
}

TraceLine& TraceLine::string(std::string_view name, std::string_view value) {
    appendJsonString(field(name), value);
    return *this;
}

TraceLine& TraceLine::number(std::string_view name, uint64_t value) {
    appendNumber(field(name), value);
    return *this;
}

TraceLine& TraceLine::numbers(std::string_view name, std::span<const uint32_t> values) {
    field(name) += '[';
    for (const uint32_t value : values)
        appendNumber(out += out.back() == '[' ? "" : ",", value);
    out += ']';
    return *this;
}

TraceLine& TraceLine::object(std::string_view name, std::string_view members) {
    ((field(name) += '{') += members) += '}';
    return *this;
}

void CodeListing::add(std::string_view line, SourcePlace origin) {
    const size_t begin = text.size();
    text += line;
    std::replace(text.begin() + static_cast<ptrdiff_t>(begin), text.end(), '\n', ' ');
    text += '\n';
    files.push_back(origin.line == 0 ? 0 : origin.file + 1);
    lines.push_back(origin.line);
}

TraceLine CodeListing::event(std::string_view unit) const {
    TraceLine line("code");
    line.string("unit", unit).string("stage", stage).string("text", text);
    return std::move(line.numbers("lines", lines).numbers("files", files));
}

} // namespace pyre
