#include "stdlib/data/encoding.h"

#include "stdlib/data/icu_library.h"
#include "stdlib/utf8.h"
#include "vm/text.h"
#include "vm/vm.h"

#include <algorithm>
#include <memory>

namespace ash::data {

namespace {

constexpr const char* kWestern = "windows-1252";
constexpr size_t kSampleBytes = 8000; // the detector's statistics take in no more
constexpr size_t kStretchBytes = 28;
constexpr int kLeastConfidence = 15; // of 100; it gives 10 to whatever is possible at all
constexpr int kLeastConfidenceInUtf16 = 40;

using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;

void requireSuccess(UErrorCode status) {
    if (status == U_MEMORY_ALLOCATION_ERROR)
        throw std::bad_alloc();
    if (U_FAILURE(status))
        throw Refusal{"ICU failed with its error " + std::to_string(status)};
}

Converter openConverter(const char* name) {
    const IcuLibrary& icu = icuLibrary();
    UErrorCode status = U_ZERO_ERROR;
    Converter converter(icu.ucnv_open(name, &status), icu.ucnv_close);
    icu.ucnv_setToUCallBack(converter.get(), icu.UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    requireSuccess(status);
    return converter;
}

// False if a byte does not belong to the encoding. The text then has the lines up to there.
bool convert(std::string_view bytes, const char* encoding, std::string& text) {
    const Converter from = openConverter(encoding);
    const Converter to = openConverter("utf-8");
    UChar pivot[1024];
    UChar* pivotRead = pivot;
    UChar* pivotEnd = pivot;
    const char* source = bytes.data();
    text.reserve(bytes.size());
    UErrorCode status = U_ZERO_ERROR;
    do {
        throwIfInterrupted();
        char piece[8192];
        char* target = piece;
        status = U_ZERO_ERROR;
        icuLibrary().ucnv_convertEx(to.get(), from.get(), &target, std::end(piece), &source,
                                    bytes.data() + bytes.size(), pivot, &pivotRead, &pivotEnd,
                                    std::end(pivot), false, true, &status);
        text.append(piece, target);
    } while (status == U_BUFFER_OVERFLOW_ERROR);
    std::for_each(pivotRead, pivotEnd, [&](UChar unit) { appendUtf8(text, unit); });
    return U_SUCCESS(status);
}

struct Match {
    std::string name;
    int confidence;
};

// The likeliest first.
std::vector<Match> detect(std::string_view sample) {
    const IcuLibrary& icu = icuLibrary();
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<UCharsetDetector, void (*)(UCharsetDetector*)> detector(icu.ucsdet_open(&status),
                                                                                  icu.ucsdet_close);
    icu.ucsdet_setText(detector.get(), sample.data(),
                       static_cast<int32_t>(std::min(sample.size(), kSampleBytes)), &status);
    int32_t count = 0;
    const UCharsetMatch** found = icu.ucsdet_detectAll(detector.get(), &count, &status);
    requireSuccess(status == U_INVALID_CHAR_FOUND ? U_ZERO_ERROR : status); // which means no match
    std::vector<Match> matches;
    matches.reserve(count);
    for (const UCharsetMatch* match : std::span(found, count))
        matches.push_back({icu.ucsdet_getName(match, &status), icu.ucsdet_getConfidence(match, &status)});
    return matches;
}

// The encoding that a byte order mark names, or that the zero bytes of UTF-16 and UTF-32 show. Or nothing.
std::string unicodeFormOf(std::string_view bytes) {
    UErrorCode status = U_ZERO_ERROR;
    if (const char* marked = icuLibrary().ucnv_detectUnicodeSignature(
            bytes.data(), static_cast<int32_t>(std::min(bytes.size(), kLongestSignature)), nullptr, &status))
        return marked;
    // The detector judges these by a few characters, so it is shown several stretches.
    bytes = bytes.substr(0, kSampleBytes);
    for (; bytes.find('\0') != std::string_view::npos;
         bytes.remove_prefix(std::min(bytes.size(), kStretchBytes)))
        for (const Match& match : detect(bytes.substr(0, kStretchBytes)))
            if (match.confidence >= kLeastConfidenceInUtf16 && match.name.starts_with("UTF-") &&
                match.name != "UTF-8")
                return match.name;
    return {};
}

// The detector is made for prose. Shown a whole table, it takes one small Western file in twenty for another
// encoding, or for none. So it gets only the words with three letters in a row beyond ASCII, which other
// scripts are full of and the Latin one lacks.
std::string nonLatinWords(std::string_view bytes) {
    const auto isForeignLetter = [](char byte) {
        constexpr std::string_view kWesternSigns = "\xA0\x97\xAB\xBB\x80"; // a hard space, —, «, » and €
        return static_cast<uint8_t>(byte) >= 0x80 && kWesternSigns.find(byte) == std::string_view::npos;
    };
    const auto endsWord = [](char byte) { return static_cast<uint8_t>(byte) < '@'; };
    std::string words;
    while (!bytes.empty() && words.size() < kSampleBytes) {
        const std::string_view word(bytes.begin(), std::ranges::find_if(bytes, endsWord));
        if (!std::ranges::search_n(word, 3, true, {}, isForeignLetter).empty())
            words.append(word).append(" ");
        bytes.remove_prefix(std::min(word.size() + 1, bytes.size()));
    }
    return words;
}

bool isLatinOrEbcdic(const Match& match) {
    constexpr std::string_view kLatin[] = {"ISO-8859-1",   "ISO-8859-2",   "ISO-8859-9",
                                           "windows-1250", "windows-1252", "windows-1254"};
    return match.name.starts_with("IBM") || std::ranges::find(kLatin, match.name) != std::end(kLatin);
}

// Shows the word in each common encoding that has it, so that a reader of the language can choose.
[[noreturn]] void askForEncoding(std::string_view bytes, std::string_view word) {
    std::string choices;
    for (const char* name : {"windows-1251", "Shift_JIS", "GB18030", "Big5", "EUC-KR", kWestern})
        if (std::string text; convert(word, name, text))
            choices += std::string(choices.empty() ? "" : ", or ") + R"({"encoding": ")" + name +
                       R"("} for )" + inQuotes(firstCharacters(text, 8));
    throw Refusal{"this is not UTF-8, and there is too little text to tell its encoding; give " + choices,
                  lineAt(bytes, &bytes[bytes.find(word)])};
}

bool hasUtf8Letter(std::string_view bytes) {
    for (size_t at = 0; at < bytes.size(); ++at)
        if ((bytes[at] & 0x80) != 0 && firstCharacter(bytes.substr(at)).length > 1)
            return true;
    return false;
}

std::string encodingOf(std::string_view bytes) {
    if (std::string form = unicodeFormOf(bytes); !form.empty())
        return form;
    const std::string words = nonLatinWords(bytes);
    if (words.empty())
        return hasUtf8Letter(bytes) ? "UTF-8" : kWestern;
    std::vector<Match> matches = detect(words);
    std::erase_if(matches, isLatinOrEbcdic);
    if (matches.empty() || matches[0].confidence < kLeastConfidence ||
        (matches.size() > 1 && 2 * matches[0].confidence < 3 * matches[1].confidence &&
         matches[0].name != "UTF-8"))
        askForEncoding(bytes, std::string_view(words).substr(0, words.find(' ')));
    return matches[0].name;
}

} // namespace

const char* whyNotText(std::string_view bytes) {
    if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0"))
        return "this is a workbook or a zip archive, not text; save the sheet as CSV";
    if (bytes.starts_with("\x1F\x8B"))
        return "this is compressed with gzip; unpack it first";
    if (bytes.starts_with("\x93NUMPY"))
        return "this is a .npy file, which read_matrix reads";
    return nullptr;
}

bool isEncoding(const std::string& name) {
    UErrorCode status = U_ZERO_ERROR;
    if (name.find('\0') != std::string::npos || icuLibrary().ucnv_countAliases(name.c_str(), &status) == 0)
        return false;
    icuLibrary().ucnv_close(icuLibrary().ucnv_open(name.c_str(), &status));
    return U_SUCCESS(status);
}

std::string decodeText(std::string_view bytes, const std::string& encoding) {
    std::string name = encoding.empty() ? encodingOf(bytes) : encoding;
    // Without a mark ICU would take it to be big-endian, which Windows never writes.
    if (icuLibrary().ucnv_getType(openConverter(name.c_str()).get()) == UCNV_UTF16)
        name = unicodeFormOf(bytes) == "UTF-16BE" ? "UTF-16BE" : "UTF-16LE";
    std::string text;
    if (!convert(bytes.substr(bytes.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0), name.c_str(), text))
        throw Refusal{"a byte is not " + name +
                          R"(; mend the file, or give its encoding, such as {"encoding": ")" + kWestern +
                          R"("})",
                      lineAt(text, text.data() + text.size())};
    if (const size_t zero = text.find('\0'); zero != std::string::npos)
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
