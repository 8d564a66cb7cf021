#include "stdlib/data/amount.h"

#include "stdlib/data/vocabulary.h"
#include "stdlib/utf8.h"
#include "vm/number_text.h"

namespace ash::data {

namespace {

using Mark = Numeral::Mark;

constexpr size_t kLongestAmount = 120;

constexpr std::string_view kCodes = "AED ARS AUD BDT BGN BHD BRL BTC CAD CHF CLP CNH CNY COP CZK DKK EGP ETH "
                                    "EUR GBP GBX GBp GHS HKD HRK HUF IDR ILS "
                                    "INR ISK JOD JPY KES KRW KWD KZT LKR MAD MXN MYR NGN NOK NZD OMR PEN PHP "
                                    "PKR PLN QAR RMB RON RSD RUB SAR SEK SGD "
                                    "THB TRY TWD UAH USD UYU VND XAF XOF ZAR";
constexpr std::string_view kAbbreviations[] = {
    "kr", "kr.", "Kr",  "Kr.", "zł",   "Kč",   "Ft",  "Fr.",  "SFr.", "Rs",  "Rs.", "Rp", "RM",
    "R",  "S/",  "lei", "TL",  "Euro", "euro", "руб", "руб.", "р.",   "грн", "лв",  "лв."};

bool isCurrencySign(std::string_view text) {
    const std::string_view country =
        text.substr(0, std::min<size_t>(text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), 3));
    text.remove_prefix(country.size()); // as in US$ and JP¥
    if (text.empty())
        return false;
    const auto [code, length] = firstCharacter(text);
    return length == text.size() &&
           ((code >= U'₠' && code <= U'\u20C0') ||
            std::u32string_view(U"$£¥฿円元원").find(code) != std::u32string_view::npos);
}

// Gives digits, signs and spaces their forms in ASCII.
std::string plainForms(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        auto [code, length] = firstCharacter(text);
        text.remove_prefix(std::max<size_t>(length, 1));
        if (code >= U'！' && code <= U'～')
            code -= U'！' - '!';
        for (const char32_t zero : {U'\u0660', U'\u06F0', U'\u0966'}) // Arabic, Persian and Devanagari
            code = code >= zero && code <= zero + 9 ? code - zero + '0' : code;
        constexpr std::u32string_view kOthers =
            U"\u2212\u2010\u2011\u2012\u2013\u2014\uFE63\u00A0\u2009\u202F\u3000\u066B\u066C\u066A￡￥￦";
        constexpr std::u32string_view kPlain = U"-------    .,%£¥₩";
        static_assert(kOthers.size() == kPlain.size());
        if (const size_t which = kOthers.find(code); which != kOthers.npos)
            code = kPlain[which];
        if (code != U'\u200E' && code != U'\u200F') // which only say in which direction text runs
            appendUtf8(plain, code);
    }
    return plain;
}

// What stands around the digits.
struct Dress {
    std::string_view unit;
    bool unitLeads = false;
    bool unitIsApart = false;
    int minuses = 0;
    int signs = 0;
    int openBrackets = 0;

    // False if the text has anything else.
    bool take(std::string_view text, bool leads) {
        for (size_t at = 0; at < text.size(); ++at) {
            const char byte = text[at];
            if (byte == (leads ? '(' : ')')) {
                openBrackets += leads ? 1 : -1;
                minuses += leads;
                signs += leads;
            } else if (byte == '-' || (byte == '+' && leads)) {
                if (!leads && at > 0 && text[at - 1] == ' ') // "5 -" is two cells, or half a range
                    return false;
                minuses += byte == '-';
                ++signs;
            } else if (byte != ' ') {
                if (!unit.empty() || byte == '(' || byte == ')' || byte == '+')
                    return false;
                unit = text.substr(at, text.find_first_of(" ()-+", at) - at);
                unitLeads = leads;
                unitIsApart = leads ? text.substr(at + unit.size()).starts_with(' ') : at > 0;
                at += unit.size() - 1;
            }
        }
        return true;
    }

    // USD3 and R 100 are more often names.
    bool hasCurrency(bool hasFraction) const {
        return isCurrencySign(unit) ||
               ((hasFraction || (unitIsApart && unit != "R" && unit != "RM")) && isCurrency(unit));
    }
};

// From the digits again, since dividing would round a second time.
double shifted(std::string_view digits, const Numeral& numeral, char decimal, int places) {
    const size_t exponent = std::min(digits.find_first_of("eE"), digits.size());
    const char mark = numeral.mark == Mark::Either ? decimal : numeral.mark == Mark::Comma ? ',' : '.';
    const size_t point = std::min(digits.find(mark), exponent);
    std::string plain(places, '0');
    std::ranges::copy_if(digits.substr(0, point), std::back_inserter(plain), isDigit);
    plain.insert(plain.size() - places, ".");
    std::ranges::copy_if(digits.substr(point, exponent - point), std::back_inserter(plain), isDigit);
    return parseNumber(plain.append(digits.substr(exponent)));
}

// The accounting format shows zero as a currency and a dash.
Amount readDash(std::string_view text) {
    Dress dress;
    if (!dress.take(text, true) || dress.minuses != 1 || dress.signs != 1 || dress.openBrackets != 0 ||
        !isCurrencySign(dress.unit))
        return {};
    return {{0, Mark::Any}, std::string(dress.unit)};
}

Amount readDressed(std::string_view text, char decimal) {
    size_t first = std::ranges::find_if(text, isDigit) - text.begin();
    if (first == text.size())
        return readDash(text);
    first -= first > 0 && text[first - 1] == '.' && (first == 1 || !isLetter(text[first - 2]));
    const size_t end = text.rend() - std::find_if(text.rbegin(), text.rend(), isDigit);
    const std::string_view digits = text.substr(first, end - first);
    std::string_view behind = text.substr(end);
    if (behind.starts_with(",-") || behind.starts_with(".-")) // no cents
        behind.remove_prefix(behind.substr(2).starts_with('-') ? 3 : 2);
    Dress dress;
    if (!dress.take(text.substr(0, first), true) || !dress.take(behind, false) || dress.signs > 1 ||
        dress.openBrackets != 0)
        return {};

    Amount amount{readNumeral(digits, decimal)};
    Numeral& numeral = amount.numeral;
    const bool isPadded = numeral.isIdentifier && digits[0] == '0' && numeral.mark == Mark::Any;
    if (!numeral.isNumber() ||
        (isPadded && digits.size() < text.size())) // $000 is a unit, and (030) an area code
        return {};
    numeral.isIdentifier &= digits.size() == text.size();
    if (dress.unit == "%" || dress.unit == "‰") {
        numeral.value = shifted(digits, numeral, decimal, dress.unit == "%" ? 2 : 3);
        amount.unit = "%";
        // Few percentages reach a thousand.
        amount.usualMark = numeral.mark == Mark::Either ? digits[digits.size() - 4] : '\0';
    } else if (!dress.unit.empty()) {
        if (!dress.hasCurrency(numeral.mark != Mark::Any))
            return {};
        amount.unit = dress.unit;
        amount.usualMark = dress.unitLeads     ? (dress.unit == "$" || dress.unit == "£" ? '.' : '\0')
                           : dress.unit == "€" ? ','
                                               : '\0';
    }
    numeral.value = dress.minuses > 0 ? -numeral.value : numeral.value;
    return amount;
}

} // namespace

Amount readAmount(std::string_view cell, char decimal) {
    const Numeral numeral = readNumeral(cell, decimal);
    return numeral.isNumber() || numeral.isIdentifier ? Amount{numeral} : readDressedAmount(cell, decimal);
}

Amount readDressedAmount(std::string_view cell, char decimal) {
    // A unit stands at one end only.
    if (cell.empty() || cell.size() > kLongestAmount || (isLetter(cell[0]) && isLetter(cell.back())))
        return {};
    return std::ranges::any_of(cell, isBeyondAscii) ? readDressed(plainForms(cell), decimal)
                                                    : readDressed(cell, decimal);
}

bool isCurrency(std::string_view text) {
    return isCurrencySign(text) || isAmong(text, kAbbreviations) ||
           (text.size() == 3 && text.find(' ') == text.npos && kCodes.find(text) != kCodes.npos);
}

} // namespace ash::data
