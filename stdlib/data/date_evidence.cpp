#include "stdlib/data/date_evidence.h"

#include <algorithm>

namespace ash::data {

void DateEvidence::Range::note(int value) {
    least = std::min(least, value);
    most = std::max(most, value);
}

void DateEvidence::note(const WrittenDate& date, Place place) {
    for (const DateOrder order : {DateOrder::DayFirst, DateOrder::YearFirst})
        if (date.hasShortYear && date.yearIn(order) >= kSpreadsheetFirstYear % 100 &&
            date.yearIn(order) < kUsualFirstYear % 100)
            centuries[order == DateOrder::YearFirst].note(place);
    if (date.order)
        return;
    open.note(place);
    if (date.fields[0] != date.fields[1])
        ambiguous.note(place);
    for (const DateOrder order : kDateOrders)
        if (!date.existsIn(order))
            refutations[static_cast<size_t>(order)].note(place);
    firstFields.note(date.fields[0]);
    lastFields.note(date.fields[2]);
    allHavePoints &= date.hasPoints;
}

std::vector<DateOrder> DateEvidence::likelyOrders(bool pointsTell) const {
    std::vector<DateOrder> orders;
    if (!refuting(DateOrder::DayFirst))
        orders.push_back(DateOrder::DayFirst);
    if (!refuting(DateOrder::MonthFirst) && (orders.empty() || (ambiguous && !(pointsTell && allHavePoints))))
        orders.push_back(DateOrder::MonthFirst);
    // Nearly every 31/01/24 could be in 2031. That is likely only where the last field changes more than the
    // first.
    if (open && !refuting(DateOrder::YearFirst) &&
        (orders.empty() || firstFields.length() < lastFields.length()))
        orders.push_back(DateOrder::YearFirst);
    return orders;
}

} // namespace ash::data
