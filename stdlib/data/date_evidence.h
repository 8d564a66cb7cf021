// Finds from all the dates of a column which field is the day and which the month.
#pragma once

#include "stdlib/data/date.h"
#include "stdlib/data/table_text.h"

#include <vector>

namespace ash::data {

class DateEvidence {
public:
    void note(const WrittenDate& date, Place place);

    // Those that every date exists in, less any that would give the same dates as another. Where
    // `pointsTell`, 01.02.2024 has its day first.
    std::vector<DateOrder> likelyOrders(bool pointsTell) const;

    // The first date that does not exist in that order.
    Place refuting(DateOrder order) const { return refutations[static_cast<size_t>(order)]; }

    // The first date whose spelling does not tell its order, and the first of which two orders make two days.
    Place firstOpen() const { return open; }
    Place firstAmbiguous() const { return ambiguous ? ambiguous : open; }

    // The first year of two digits whose century programs disagree about.
    Place firstWithoutCentury(DateOrder order) const { return centuries[order == DateOrder::YearFirst]; }

private:
    struct Range {
        int least = 100;
        int most = 0;

        void note(int value);
        int length() const { return most - least; }
    };

    Place refutations[3];
    Place open;
    Place ambiguous;
    Place centuries[2];
    Range firstFields;
    Range lastFields;
    bool allHavePoints = true;
};

} // namespace ash::data
