#include "stdlib/data/vocabulary.h"

#include "stdlib/data/amount.h"
#include "stdlib/data/rows.h"
#include "stdlib/utf8.h"

#include <array>

namespace ash::data {

namespace {

constexpr std::string_view kMissing[] = {
    "na",   "n/a",  "n.a.", "n.a",  "nd",  "n/d",  "n.d.", "n.v.", "k.a.",    "#n/a",    "#na",    "#nv",
    "#n/d", "#n/b", "<na>", "null", "nil", "none", "nan",  "nat",  "missing", "unknown", "(null)", "(blank)",
    "\\n",  "-",    "--",   "–",    "—",   ".",    "..",   "...",  "…",       ":",       "?"};

constexpr std::string_view kTotals[] = {"total",       "totals",         "sum",       "summe",  "gesamt",
                                        "gesamtsumme", "gesamtergebnis", "insgesamt", "totale", "totaal",
                                        "totalt",      "totaux",         "somme",     "suma",   "summa",
                                        "razem",       "celkem",         "toplam",    "итого",  "всего",
                                        "合計",        "合计",           "総計",      "总计",   "합계"};
constexpr std::string_view kSubtotals[] = {"subtotal",   "sub-total", "subtotals", "zwischensumme",
                                           "sous-total", "subtotaal", "小計",      "小计"};
constexpr std::string_view kMeans[] = {"average",    "mean",    "avg",     "durchschnitt",
                                       "mittelwert", "moyenne", "promedio"};
constexpr std::string_view kNotes[] = {"source",     "sources",   "note",     "notes",      "quelle",
                                       "fuente",     "fonte",     "bron",     "copyright",  "footnote",
                                       "disclaimer", "generated", "exported", "downloaded", "hinweis",
                                       "anmerkung",  "stand",     "источник"};

constexpr std::string_view kFormats[] = {"decimals", "dezimalstellen"};

// A name is shorter, and has at most one word in small letters: "Bank of New York".
bool isSentence(std::string_view text) {
    size_t small = 0;
    for (size_t at = 1; at < text.size(); ++at)
        small += text[at - 1] == ' ' && text[at] >= 'a' && text[at] <= 'z';
    return small >= 2 || countWords(text) >= 7;
}

bool isSpreadsheetError(std::string_view cell) {
    if (cell.size() > 2 && cell[0] == '#')
        return cell.ends_with('!') || cell.ends_with('?') || cell.ends_with('#');
    const std::string word = lowered(cell.substr(0, 6));
    return word == "error" || word == "err" || word.starts_with("err:") || cell.find(".#") != cell.npos;
}

constexpr size_t hashOf(std::string_view word) {
    uint32_t hash = 0;
    for (const char byte : word)
        hash = hash * 33 + (static_cast<uint8_t>(byte) | 0x20);
    return hash * 0x9E3779B9 >> 21;
}

// Every row's label is looked up, so a table of hashes spares nearly all of them the search of the lists.
constexpr auto kKeywordHashes = [] {
    std::array<bool, 2048> hashes{};
    using List = std::span<const std::string_view>;
    for (const List list : {List(kTotals), List(kSubtotals), List(kMeans), List(kNotes), List(kFormats)})
        for (const std::string_view word : list)
            hashes[hashOf(word)] = true;
    return hashes;
}();

bool mayBeKeyword(std::string_view word) {
    return !word.empty() && (isBeyondAscii(word[0]) || kKeywordHashes[hashOf(word)]);
}

} // namespace

std::string lowered(std::string_view text) {
    std::string small;
    while (!text.empty()) {
        if (!isBeyondAscii(text[0])) {
            small += static_cast<char>(isLetter(text[0]) ? text[0] | 0x20 : text[0]);
            text.remove_prefix(1);
            continue;
        }
        const auto [code, length] = firstCharacter(text);
        const bool isCapital = (code >= U'À' && code <= U'Þ') || (code >= U'А' && code <= U'Я');
        appendUtf8(small, isCapital ? code + 0x20 : code);
        text.remove_prefix(std::max<size_t>(length, 1));
    }
    return small;
}

size_t countWords(std::string_view text) {
    return 1 + std::ranges::count(text, ' ');
}

bool marksMissing(std::string_view cell) {
    if (cell.empty() || cell.starts_with("#N/A ")) // Bloomberg adds the reason
        return true;
    const char first = static_cast<char>(cell[0] | 0x20);
    if (cell.size() > 7 || (isLetter(first) && first != 'n' && first != 'k' && first != 'm' && first != 'u'))
        return false;
    return isAmong(lowered(cell), kMissing);
}

bool onlyMarksMissing(std::string_view mark) {
    return mark.find_first_of("#/<\\(") != std::string_view::npos || mark == "null" || mark == "NULL";
}

bool isDamagedNumber(std::string_view cell) {
    if (isSpreadsheetError(cell))
        return true;
    // O2 and l1 are names.
    const auto digits = std::ranges::count_if(cell, isDigit);
    if (digits == 0 || (digits == 1 && isLetter(cell[0]) && cell.find_first_of(".,") == cell.npos))
        return false;
    return std::ranges::none_of(cell, [](char byte) {
        return isBeyondAscii(byte) ||
               (isLetter(byte) && std::string_view("OolI").find(byte) == std::string_view::npos);
    });
}

bool isUnit(std::string_view cell) {
    constexpr std::string_view kUnits[] = {"%",  "‰",  "percent", "bp", "bps", "days", "years", "pcs",
                                           "m",  "mm", "cm",      "km", "g",   "kg",   "t",     "s",
                                           "ms", "h",  "°c",      "k",  "mn",  "bn"};
    return (cell.starts_with('[') && cell.ends_with(']')) || (cell.starts_with('(') && cell.ends_with(')')) ||
           isCurrency(cell) || isAmong(lowered(cell), kUnits);
}

Label readLabel(std::string_view cell, bool isAlone) {
    if (isAlone &&
        (cell.starts_with('*') || cell.starts_with("# ") || cell.starts_with("©") || isSentence(cell)))
        return Label::Note;
    const auto endsWord = [](char byte) { return byte == ' ' || byte == ':'; };
    const std::string_view firstWord(cell.begin(), std::ranges::find_if(cell, endsWord));
    std::string_view lastWord =
        firstWord.size() == cell.size() ? std::string_view() : cell.substr(cell.rfind(' ') + 1);
    lastWord.remove_suffix(lastWord.ends_with(':'));
    if (!mayBeKeyword(firstWord) && !mayBeKeyword(lastWord))
        return Label::Ordinary;

    const std::string first = lowered(firstWord);
    const std::string last = lowered(lastWord);
    const std::string rest = lowered(trimmed(cell.substr(firstWord.size())));
    if (((isAlone || rest == ":") && isAmong(first, kNotes)) || (rest.empty() && isAmong(first, kFormats)))
        return Label::Note;
    if (cell.find_first_of(",;") != cell.npos)
        return Label::Ordinary;
    if (isAmong(first, kSubtotals) || isAmong(last, kSubtotals) || (first == "sub" && rest == "total"))
        return Label::Subtotal;
    if (isAmong(first, kTotals))
        return rest.empty() || rest == ":" || rest.starts_with('(') || rest == "général" || rest == "general"
                   ? Label::Total
                   : Label::MayBeSum;
    if (isAmong(last, kTotals))
        return first == "grand" ? Label::Total : Label::MayBeSum;
    return isAmong(first, kMeans) ? Label::MayBeMean : Label::Ordinary;
}

} // namespace ash::data
