// Finds a file's decimal mark from all its numbers.
#pragma once

#include "stdlib/data/numeral.h"
#include "stdlib/data/table_text.h"

namespace ash::data {

class DecimalEvidence {
public:
    // Of a cell at that offset in the text.
    void note(Numeral::Mark mark, size_t offset, size_t length) {
        if (!has(mark))
            first[static_cast<size_t>(mark)] = {offset, length};
    }
    void add(const DecimalEvidence& other);

    // The best guess so far.
    char likeliest(char separator) const;

    // Throws a Refusal if the cells disagree or leave it open.
    char settle(const TableText& text, char separator) const;

    // Whether that mark is the file's, unless the file is refused.
    bool proves(char decimal) const {
        return has(decimal == '.' ? Numeral::Mark::Point : Numeral::Mark::Comma);
    }

    bool anyDependsOnIt() const { return has(Numeral::Mark::Either); }

private:
    struct Place {
        size_t offset = 0;
        size_t length = 0;
    };

    Place firstOf(Numeral::Mark mark) const { return first[static_cast<size_t>(mark)]; }
    bool has(Numeral::Mark mark) const { return firstOf(mark).length > 0; }

    Place first[5];
};

} // namespace ash::data
