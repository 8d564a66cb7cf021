// Spots rows that may be no data although their cells fit their columns: a total, a note, the header again.
#pragma once

#include "stdlib/data/table.h"
#include "stdlib/data/vocabulary.h"

namespace ash::data {

// write_csv vouches for a row that invites doubt, or starts as the header does, by stressing its first cell:
// with quotes that it does not need, or else with a space after them. Other programs see the same text either
// way.
bool invitesDoubt(std::string_view firstCell, bool isAlone);

class RowWatch {
public:
    enum class Sign { None, Header, Title, Units, Note, Total, Subtotal, MayBeSum, MayBeMean, NoLabel };

    // With fewer above it, a row without a label equals their sum by chance.
    static constexpr size_t kFewestRowsOfSum = 3;

    explicit RowWatch(const Table& table);

    // Takes the rows in their order.
    Sign look(const Row& row);

    // Whether those so far are worth a closer look.
    bool hasDoubts() const { return (doubts || lastLacksLabel) && !table.options.saysAllRowsAreData(); }

private:
    Sign signOf(const Row& row) const;
    bool repeatsHeader(const Row& row, size_t first) const;
    bool isStressed(const Cell& cell) const;

    const Table& table;
    bool stressTells = true; // as it does not in a file that quotes everything
    bool labelsAreValues = false;
    bool labelsAreProse = false;
    bool doubts = false;
    bool lastLacksLabel = false;
    bool lastFollowedBlank = false;
    bool lastWasTitle = false;
    size_t rows = 0;
    size_t rowsWithoutLabel = 0;
};

} // namespace ash::data
