// A column has one type, which is chosen when all its cells have been seen.
#pragma once

#include "stdlib/data/amount.h"
#include "stdlib/data/date_evidence.h"
#include "stdlib/data/decimal_evidence.h"
#include "stdlib/data/rows.h"
#include "stdlib/data/table_options.h"

#include <memory>

namespace ash::data {

class Column {
public:
    // A column of numbers may hold booleans. Any but text may hold missing values, and text that is marked as
    // such.
    enum class Type : uint8_t { Open, Text, Numbers, Dates };

    // What only some columns have. A table may have a million.
    struct Details {
        static constexpr size_t kMostWords = 12;

        std::vector<std::string> words; // the first that differ, with any identifiers
        Place firstWord;
        Place firstDate;
        DateEvidence dates;
        std::string unit; // of the first amount that has one
        Place firstWithUnit;
        Place firstWithOtherUnit;
    };

    void note(const Cell& cell, size_t offset, const TableOptions& options);

    // A first column of dates says what the rows are, so a word in it is doubted even if the dates need no
    // change.
    void chooseType(bool isFirst);

    // Whether cells of two types are both too many to be slips, or too few to be the rule. The type is then
    // that of its numbers or dates.
    bool isDisputed() const { return disputed; }

    bool holdsValues() const { return type != Type::Text && numbers + isoDates + otherDates > 0; }
    bool hasNumbers() const { return numbers > 0; }
    bool hasOnlyMarks() const {
        return marks > 0 && numbers + isoDates + otherDates + truths + words + identifiers + markedTexts == 0;
    }
    bool hasMarks() const { return marks > 0; }
    bool hasWords() const { return words > 0; }
    bool hasMostlyWords() const { return words + identifiers > numbers + isoDates + otherDates; }

    // A cell that does not have the column's type, and one that does.
    Place firstMisfit() const;
    Place firstValue() const { return firstNumber ? firstNumber : details->firstDate; }

    Type type = Type::Open; // which the script may set
    bool isFilled = false;
    DecimalEvidence evidence;
    Place firstBareNumber; // that has no unit and is not zero
    std::unique_ptr<Details> details;

private:
    Details& more();
    void noteNumber(const Numeral& numeral, Place place);
    void noteAmount(const Amount& amount, Place place);
    void noteDate(const WrittenDate& date, Place place);
    void noteWord(std::string_view text, Place place);
    void noteOther(const Cell& cell, const Numeral& numeral, Place place, const TableOptions& options);
    bool hasCodes() const;
    bool numbersAreTheRule() const;

    uint32_t numbers = 0;
    uint32_t quantities = 0; // numbers with a fraction, a sign or a unit, which no code has
    uint32_t withUnits = 0;
    uint32_t identifiers = 0;
    uint32_t isoDates = 0;
    uint32_t otherDates = 0;
    uint32_t truths = 0;
    uint32_t marks = 0;
    uint32_t markedTexts = 0;
    uint32_t words = 0;
    uint32_t shortest = UINT32_MAX; // of the numbers and the words
    uint32_t longest = 0;
    Place firstNumber;
    bool hasNan = false;
    bool hasNegative = false;
    bool identifiersAreWhole = true;
    bool hasSureDates = false; // which 12-10-05 and "Mar 2024" are not
    bool marksAreSure = true;
    bool disputed = false;
};

} // namespace ash::data
