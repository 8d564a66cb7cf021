#include "stdlib/data/column.h"

#include "stdlib/data/cell_text.h"
#include "stdlib/data/vocabulary.h"

#include <cmath>

namespace ash::data {

namespace {

// Among so many times as many words, a number or a date is a remark like them.
constexpr uint64_t kWordsForRemark = 10;

// After so many words and nothing else, a cell that starts with a letter is not tried as "USD 5" or "May 5
// 2024".
constexpr uint32_t kWordsOfPlainText = 200;

constexpr uint32_t kShortestCode = 4;

} // namespace

Column::Details& Column::more() {
    if (!details)
        details = std::make_unique<Details>();
    return *details;
}

inline void Column::noteNumber(const Numeral& numeral, Place place) {
    if (std::isnan(numeral.value)) {
        hasNan = true;
        return;
    }
    if (numbers++ == 0)
        firstNumber = place;
    hasNegative |= numeral.value < 0;
    quantities += numeral.mark != Numeral::Mark::Any || numeral.value < 0;
    evidence.note(numeral.mark, place);
}

void Column::note(const Cell& cell, size_t offset, const TableOptions& options) {
    isFilled |= !cell.text.empty();
    const std::string_view text = cell.bare();
    if (text.empty() || type == Type::Text || (!options.na.empty() && isAmong(text, options.na)))
        return;
    if (words >= kWordsOfPlainText && type == Type::Open && isLetter(text[0]) &&
        numbers + isoDates + otherDates == 0) {
        ++words;
        return;
    }
    const Place place{offset + (text.data() - cell.text.data()), text.size()};
    if (type == Type::Open && isIsoDate(text)) {
        if (isoDates++ == 0)
            more().firstDate.note(place);
        return;
    }
    shortest = std::min(shortest, static_cast<uint32_t>(text.size()));
    longest = std::max(longest, static_cast<uint32_t>(text.size()));
    const Numeral numeral = readNumeral(text);
    if (!fits(numeral, options.decimal) || (numeral.isIdentifier && type == Type::Open))
        return noteOther(cell, numeral, place, options);
    noteNumber(numeral, place);
    if (!firstBareNumber && numeral.value != 0 && std::isfinite(numeral.value))
        firstBareNumber = place;
}

void Column::noteOther(const Cell& cell, const Numeral& plain, Place place, const TableOptions& options) {
    const std::string_view text = cell.bare();
    if (marksMissing(text)) {
        ++marks;
        marksAreSure &= onlyMarksMissing(text);
        return;
    }
    const Amount amount = plain.isNumber() || plain.isIdentifier ? Amount{plain} : readDressedAmount(text);
    if (fits(amount.numeral, options.decimal) && !(amount.numeral.isIdentifier && type == Type::Open))
        return noteAmount(amount, place);
    if (type == Type::Numbers)
        return noteWord(text, place);

    if (isMarkedText(cell)) {
        ++markedTexts;
    } else if (readTruth(text)) {
        ++truths;
    } else if (const std::optional<WrittenDate> date = readDate(text)) {
        noteDate(*date, place);
    } else {
        noteWord(text, place);
        if (amount.numeral.isIdentifier) {
            --words;
            ++identifiers;
            identifiersAreWhole &= amount.numeral.mark == Numeral::Mark::Any;
        }
    }
}

void Column::noteAmount(const Amount& amount, Place place) {
    noteNumber(amount.numeral, place);
    if (amount.usualMark)
        evidence.noteCustom(amount.usualMark);
    if (amount.unit.empty()) {
        if (amount.numeral.value != 0)
            firstBareNumber.note(place);
        return;
    }
    ++withUnits;
    quantities += amount.numeral.mark == Numeral::Mark::Any && amount.numeral.value >= 0;
    if (!more().firstWithUnit) {
        details->unit = amount.unit;
        details->firstWithUnit = place;
    } else if (amount.unit != details->unit) {
        details->firstWithOtherUnit.note(place);
    }
}

void Column::noteDate(const WrittenDate& date, Place place) {
    ++otherDates;
    hasSureDates |= !date.isMonth && (date.order || !date.hasShortYear);
    more().firstDate.note(place);
    details->dates.note(date, place);
    if (date.hasPoints && !date.order)
        evidence.noteCustom(',');
}

void Column::noteWord(std::string_view text, Place place) {
    ++words;
    std::vector<std::string>& known = more().words;
    details->firstWord.note(place);
    if (known.size() < Details::kMostWords && !isAmong(text, known))
        known.emplace_back(text);
}

// As the numbers of securities: all of one length, and some with a capital letter among their digits.
bool Column::hasCodes() const {
    const auto isCode = [](const std::string& word) {
        return std::ranges::all_of(word,
                                   [](char byte) { return isDigit(byte) || (byte >= 'A' && byte <= 'Z'); }) &&
               std::ranges::any_of(word, isDigit) && !isDamagedNumber(word);
    };
    return quantities == 0 && shortest == longest && shortest >= kShortestCode && words > 0 &&
           std::ranges::all_of(details->words, isCode);
}

bool Column::numbersAreTheRule() const {
    const uint64_t others = uint64_t{words} + identifiers + isoDates + otherDates;
    if (identifiers > 0)
        return identifiersAreWhole ? hasNegative || quantities > others
                                   : quantities > kWordsForRemark * others;
    // Statistics name their rows "min", "25%" and "max".
    if (withUnits == numbers && words > 0)
        return numbers >= others;
    if (quantities > 0 || words == 0)
        return kWordsForRemark * numbers >= others || words == 0;
    return !hasCodes() && (numbers >= others || std::ranges::all_of(details->words, isDamagedNumber));
}

void Column::chooseType(bool isFirst) {
    const uint64_t dates = uint64_t{isoDates} + otherDates;
    const uint64_t others = uint64_t{words} + identifiers;
    if (type != Type::Open) {
        disputed = type == Type::Numbers && words > 0;
    } else if (numbers > dates) {
        disputed = others + dates > 0 && numbersAreTheRule();
        type = disputed || others + dates == 0 ? Type::Numbers : Type::Text;
    } else if (dates > 0) {
        const uint64_t misfits = others + truths + numbers;
        const bool areSure = hasSureDates || (isoDates > 0 && (isFirst || others == 0));
        disputed = misfits > 0 &&
                   (areSure ? (isFirst ? kWordsForRemark : 1) * dates >= misfits : otherDates > misfits);
        type = disputed || misfits == 0 ? Type::Dates : Type::Text;
    } else {
        const bool hasValues = truths > 0 || hasNan || (marks > 0 && marksAreSure && markedTexts == 0);
        type = others == 0 && hasValues ? Type::Numbers : Type::Text;
    }
}

Place Column::firstMisfit() const {
    Place first = details->firstWord;
    first.note(type == Type::Numbers ? details->firstDate : firstNumber);
    return first ? first : details->firstDate;
}

} // namespace ash::data
