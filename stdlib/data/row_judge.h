// Judges one row after another against the columns of a surveyed table.
#pragma once

#include "stdlib/data/row_sums.h"
#include "stdlib/data/row_watch.h"

namespace ash::data {

class RowJudge {
public:
    // Where in a table such a row is no data.
    struct Role {
        bool atTop = false;
        bool inMiddle = false;
        bool atEnd = false;
        bool isHeader = false;

        bool isData() const { return !atTop && !inMiddle && !atEnd && !isHeader; }
    };

    struct Verdict {
        RowWatch::Sign sign = RowWatch::Sign::None;
        Role role{};
        bool hasAnyValue = false;

        // Of its cells in columns of numbers or dates.
        size_t values = 0;
        size_t words = 0;
        size_t damaged = 0;
        size_t firstWord = 0; // its position
        bool hasWordAsLabel = false;
    };

    // What stands above the row.
    struct Context {
        bool hasData = false;  // in this table
        bool hasTitle = false; // these three since the last row of data
        bool hasHeader = false;
        bool hasFooter = false;
    };

    RowJudge(const Table& table, const Survey& survey);

    Verdict judge(const Row& row, Context above);
    std::string causeOf(const Row& row, const Verdict& verdict) const;

    bool isRead(size_t column) const { return read[column]; }

    // Whether the latest table has the header of the first.
    bool isLikeFirst() const { return hasFirstHeader; }

private:
    Verdict countCells(const Row& row) const;
    bool startsTable(const Row& row, const Verdict& verdict, Context above) const;
    std::optional<Role> roleOfSign(const Row& row, const Verdict& verdict, Context above) const;
    Role roleOf(const Row& row, const Verdict& verdict, Context above) const;

    const Table& table;
    const std::vector<Column>& columns;
    std::vector<bool> read;
    RowWatch watch;
    RowSums sums;
    bool hasValueColumns;
    bool hasFirstHeader = true;
    bool lastHadValues = false;
};

} // namespace ash::data
