// Finds a file's decimal mark from all its numbers.
#pragma once

#include "stdlib/data/numeral.h"
#include "stdlib/data/table_text.h"

namespace ash::data {

class DecimalEvidence {
public:
    void note(Numeral::Mark mark, Place place) {
        if (!firstOf(mark))
            first[static_cast<size_t>(mark)] = place;
    }

    // Something in the file, such as 31.01.2024 or $5, is written where that is the decimal mark.
    void noteCustom(char mark) { customs[mark == ','] = true; }

    void add(const DecimalEvidence& other);

    // The best guess so far.
    char likeliest(char separator) const;

    // Nothing if the cells disagree or leave it open.
    std::optional<char> settle(const TableText& text, char separator) const;

    // The first number that makes sense only with that mark.
    Place proofOf(char decimal) const {
        return firstOf(decimal == '.' ? Numeral::Mark::Point : Numeral::Mark::Comma);
    }

    bool hasProof() const { return proofOf('.') || proofOf(','); }

    // The first number whose value depends on the mark.
    Place firstOpen() const { return firstOf(Numeral::Mark::Either); }

private:
    Place firstOf(Numeral::Mark mark) const { return first[static_cast<size_t>(mark)]; }

    Place first[5];
    bool customs[2] = {};
};

} // namespace ash::data
