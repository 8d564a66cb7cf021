// Dates as people write them, which the readers give as ISO 8601 has them, so that they sort.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace ash::data {

enum class DateOrder { DayFirst, MonthFirst, YearFirst };

constexpr DateOrder kDateOrders[] = {DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst};
constexpr const char* kDateOrderNames[] = {"dmy", "mdy", "ymd"};

// Of the hundred that a year of two digits may stand for. C and Python start here, and spreadsheets at the
// other.
constexpr int kUsualFirstYear = 1969;
constexpr int kSpreadsheetFirstYear = 1930;

struct WrittenDate {
    std::array<int, 3> fields{};    // a whole month has the day 0
    std::optional<DateOrder> order; // of the fields, if the spelling tells
    bool hasShortYear = false;
    bool isMonth = false;
    bool isPadded = false; // the first field has two digits
    bool hasPoints = false;
    std::string time; // as it follows an ISO date

    bool existsIn(DateOrder assumed) const;
    int yearIn(DateOrder assumed) const;
    std::string inIso(DateOrder assumed, int firstYear) const;
};

// It exists in some order.
std::optional<WrittenDate> readDate(std::string_view cell);

// Such a cell stays as it is, with any time.
bool isIsoDate(std::string_view cell);

// From 1, or 0 for any other word. The word is in small letters, and may be cut short.
int monthNamed(std::string_view word);
bool isWeekday(std::string_view word);

} // namespace ash::data
