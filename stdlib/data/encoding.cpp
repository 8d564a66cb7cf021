#include "stdlib/data/encoding.h"

#include "stdlib/refusal.h"
#include "stdlib/utf8.h"

namespace ash::data {

namespace {

using namespace std::string_view_literals;

// What the bytes 0x80 to 0x9F stand for. The others are their own codes.
constexpr std::u32string_view kWindowsLetters = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
static_assert(kWindowsLetters.size() == 32);

// Without a mark, UTF-16 shows by the zero half of its digits, separators and line ends.
Encoding guessByteOrder(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE"))
        return Encoding::Utf16Little;
    if (bytes.starts_with("\xFE\xFF"))
        return Encoding::Utf16Big;
    const std::string_view sample = bytes.substr(0, 4096);
    size_t zeros[2] = {};
    for (size_t i = 0; i < sample.size(); ++i)
        zeros[i % 2] += sample[i] == '\0';
    if (std::max(zeros[0], zeros[1]) <= std::max(sample.size() / 8, 4 * std::min(zeros[0], zeros[1])))
        return Encoding::Unknown;
    return zeros[1] > zeros[0] ? Encoding::Utf16Little : Encoding::Utf16Big;
}

std::string fromUtf16(std::string_view bytes, bool bigEndian) {
    const auto unitAt = [&](size_t at) -> char32_t {
        return static_cast<uint8_t>(bytes[at + !bigEndian]) << 8 |
               static_cast<uint8_t>(bytes[at + bigEndian]);
    };
    std::string text;
    text.reserve(bytes.size() / 2);
    size_t at = 0;
    for (; at + 2 <= bytes.size(); at += 2) {
        char32_t code = unitAt(at);
        if (isSurrogate(code)) {
            code = at + 4 <= bytes.size() ? joinSurrogates(code, unitAt(at + 2)) : 0;
            if (code == 0)
                break;
            at += 2;
        }
        appendUtf8(text, code);
    }
    if (at != bytes.size())
        throw Refusal{
            R"(half of a UTF-16 character is missing; if the file is not UTF-16, give its "encoding")",
            lineAt(text, text.data() + text.size())};
    return text;
}

std::string fromWindows1252(std::string_view bytes) {
    std::string text;
    text.reserve(bytes.size() + bytes.size() / 16);
    for (const char byte : bytes) {
        const auto code = static_cast<uint8_t>(byte);
        appendUtf8(text, code >> 5 == 4 ? kWindowsLetters[code - 0x80] : code);
    }
    return text;
}

const char* firstWideCharacter(std::string_view bytes) {
    for (size_t at = 0; at < bytes.size(); ++at)
        if ((bytes[at] & 0x80) != 0 && firstCharacter(bytes.substr(at)).length > 1)
            return &bytes[at];
    return nullptr;
}

// Tells UTF-8 from Windows-1252, whose letters almost never make a UTF-8 character by chance.
Encoding checkUtf8(std::string_view bytes, bool isCertain) {
    const size_t end = endOfUtf8(bytes);
    if (end == bytes.size())
        return Encoding::Utf8;
    const char* wide = isCertain ? nullptr : firstWideCharacter(bytes);
    if (!isCertain && !wide)
        return Encoding::Windows1252;
    const std::string contrast =
        wide ? ", though line " + std::to_string(lineAt(bytes, wide)) + " has a letter that is" : "";
    throw Refusal{"a byte is not UTF-8" + contrast +
                      R"(; mend the file, or read it all with {"encoding": "windows-1252"})",
                  lineAt(bytes, &bytes[end])};
}

} // namespace

const char* whyNotText(std::string_view bytes) {
    if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0"))
        return "this is a workbook or a zip archive, not text; save the sheet as CSV";
    if (bytes.starts_with("\x1F\x8B"))
        return "this is compressed with gzip; unpack it first";
    if (bytes.starts_with("\x93NUMPY"))
        return "this is a .npy file, which read_matrix reads";
    if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv))
        return "this is UTF-32; save it as UTF-8";
    return nullptr;
}

void refuseOtherFormats(std::string_view bytes) {
    if (const char* why = whyNotText(bytes))
        throw Refusal{why};
}

std::string_view decodeText(std::string& bytes, Encoding encoding) {
    refuseOtherFormats(bytes);
    if (encoding == Encoding::Unknown || encoding == Encoding::Utf16) {
        const Encoding order = guessByteOrder(bytes);
        encoding = encoding == Encoding::Utf16 && order == Encoding::Unknown ? Encoding::Utf16Little : order;
    }
    if (encoding == Encoding::Unknown || encoding == Encoding::Utf8)
        encoding = checkUtf8(bytes, encoding == Encoding::Utf8 || bytes.starts_with(kUtf8Mark));
    if (encoding == Encoding::Windows1252)
        bytes = fromWindows1252(std::string_view(bytes).substr(bytes.starts_with(kUtf8Mark) ? 3 : 0));
    else if (encoding != Encoding::Utf8)
        bytes = fromUtf16(bytes, encoding == Encoding::Utf16Big);

    std::string_view text = bytes;
    if (text.starts_with(kUtf8Mark))
        text.remove_prefix(kUtf8Mark.size());
    if (text.ends_with(kDosEnd))
        text.remove_suffix(1);
    if (const size_t zero = text.find('\0'); zero != std::string_view::npos)
        throw Refusal{
            R"(there is a NUL byte, so this is not text; if it is UTF-16, give {"encoding": "utf-16"})",
            lineAt(text, &text[zero])};
    return text;
}

size_t lineAt(std::string_view text, const char* place) {
    size_t line = 1;
    for (size_t at = 0; text.data() + at < place; ++at)
        line += text[at] == '\n' || (text[at] == '\r' && (at + 1 == text.size() || text[at + 1] != '\n'));
    return line;
}

} // namespace ash::data
