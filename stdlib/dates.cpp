// Arithmetic on dates, which are strings as ISO 8601 has them, in the Gregorian calendar.
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "vm/call_hints.h"
#include "vm/formula/walk.h"
#include "vm/text.h"

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace ash {

namespace {

namespace chrono = std::chrono;
using Date = chrono::year_month_day;

constexpr int kLastYear = 9999;

// The arguments of a call, or one element of each.
struct Given {
    Vm& vm;
    Arguments values;
    const ElementPlace* place;

    [[noreturn]] void refuse(size_t position, const char* name, const std::string& problem) const {
        const Value found = values[position];
        throw Refusal{name + placeText(place) + " is " +
                      (found.isString()   ? inQuotes(textOf(found))
                       : found.isNumber() ? exactly(found.number())
                                          : typeWithArticle(found.type())) +
                      ", " + problem};
    }

    Date date(size_t position, const char* name) const {
        constexpr std::string_view kForm = "0000-00-00";
        const std::string_view text = values[position].isString() ? textOf(values[position]) : "";
        const auto fits = [](char found, char wanted) {
            return wanted == '-' ? found == '-' : found >= '0' && found <= '9';
        };
        if (!std::ranges::equal(text.substr(0, kForm.size()), kForm, fits))
            refuse(position, name, R"(not a date such as "2027-01-31")");
        if (text.size() > kForm.size())
            refuse(position, name, "which is more than a date; substring(text, 0, 10) leaves a time out");
        const auto field = [&](size_t first, size_t length) {
            return static_cast<unsigned>(parseNumber(text.substr(first, length)));
        };
        const Date found{chrono::year(static_cast<int>(field(0, 4))), chrono::month(field(5, 2)),
                         chrono::day(field(8, 2))};
        if (!found.month().ok() || found.year() == chrono::year(0))
            refuse(position, name,
                   found.month().ok() ? "but there is no year 0" : "but there is no such month");
        if (!found.ok())
            refuse(position, name,
                   "but that month has the days 1 to " +
                       std::to_string(static_cast<unsigned>(lastOf(found))));
        return found;
    }

    // Any more would leave the calendar from every date.
    int count(size_t position, int most) const {
        const double number = values[position].number();
        if (!pyre::isInteger(number))
            refuse(position, "n", "not a whole number");
        return static_cast<int>(std::clamp<double>(number, -most, most));
    }

    Value result(Date date) const {
        const auto year = static_cast<int>(date.year());
        if (year < 1 || year > kLastYear)
            refuse(1, "n", "which leads from " + inQuotes(textOf(values[0])) + " out of the years 1 to 9999");
        std::array<char, 24> text{};
        std::snprintf(text.data(), text.size(), "%04d-%02u-%02u", year, static_cast<unsigned>(date.month()),
                      static_cast<unsigned>(date.day()));
        return vm.string(text.data());
    }

    static chrono::day lastOf(Date date) { return (date.year() / date.month() / chrono::last).day(); }
};

double daysFrom(Date from, Date to) {
    return static_cast<double>((chrono::sys_days(to) - chrono::sys_days(from)).count());
}

Value daysBetween(const Given& given) {
    const Date from = given.date(0, "from");
    return Value(daysFrom(from, given.date(1, "to")));
}

Value addDays(const Given& given) {
    const chrono::sys_days date = given.date(0, "date");
    return given.result(date + chrono::days(given.count(1, kLastYear * 366)));
}

Value addMonths(const Given& given) {
    const Date date = given.date(0, "date");
    const Date moved = date + chrono::months(given.count(1, kLastYear * 12));
    return given.result(moved.year() / moved.month() / std::min(moved.day(), Given::lastOf(moved)));
}

Value weekday(const Given& given) {
    return Value::count(chrono::weekday(given.date(0, "date")).iso_encoding());
}

// The bond basis: a 31st counts as the 30th, at the end only if the start is one of those too.
double inMonthsOfThirty(Date from, Date to) {
    const auto dayOf = [](Date date) { return static_cast<int>(static_cast<unsigned>(date.day())); };
    const int first = std::min(dayOf(from), 30);
    const int last = first == 30 ? std::min(dayOf(to), 30) : dayOf(to);
    const auto months = (to.year() / to.month() - from.year() / from.month()).count();
    return static_cast<double>(30 * months + last - first) / 360;
}

// As ISDA defines it: each day counts by the length of its own year.
double inActualYears(Date from, Date to) {
    const auto lengthOf = [](Date date) { return date.year().is_leap() ? 366 : 365; };
    if (from.year() == to.year())
        return daysFrom(from, to) / lengthOf(from);
    const Date newYear = (from.year() + chrono::years(1)) / 1 / 1;
    return static_cast<double>((to.year() - newYear.year()).count()) +
           daysFrom(from, newYear) / lengthOf(from) + daysFrom(to.year() / 1 / 1, to) / lengthOf(to);
}

Value yearFraction(const Given& given) {
    const Date from = given.date(0, "from");
    const Date to = given.date(1, "to");
    std::string basis(given.values[2].isString() ? textOf(given.values[2]) : "");
    std::ranges::transform(basis, basis.begin(), [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? letter | ' ' : letter;
    });
    if (basis == "act/365" || basis == "act/360")
        return Value(daysFrom(from, to) / (basis == "act/365" ? 365 : 360));
    if (basis != "30/360" && basis != "act/act")
        given.refuse(2, "basis", R"(not one of "act/365", "act/360", "30/360" and "act/act")");
    const auto years = basis == "30/360" ? inMonthsOfThirty : inActualYears;
    return Value(from <= to ? years(from, to) : 0 - years(to, from));
}

template <Value (*kFunction)(const Given&)>
Value onDates(const BuiltinCall& call) {
    if (!call.checkArity())
        return Value::failed();
    return call.catching("", [&] {
        return walkElements(
            call.vm, call.builtin.name(), call.args,
            [&](Arguments values, const ElementPlace* place) { return kFunction({call.vm, values, place}); });
    });
}

template <TypeSet kResult>
Guess dateHints(CallHints& call) {
    const auto isArray = [&](size_t position) {
        return (call[position].types & (kArrays | kStrings)) == kArrays;
    };
    return isArray(0) || isArray(1) ? call.arrayOf({kResult}) : Guess{kResult};
}

template <Value (*kFunction)(const Given&), TypeSet kResult>
constexpr Builtin entry(const char* signature, const char* summary, uint32_t arguments) {
    return {signature, summary,           onDates<kFunction>,
            arguments, kResult | kArrays, {.hints = dateHints<kResult>}};
}

constexpr Builtin kBuiltins[] = {
    entry<daysBetween, kNumbers>("days_between(from, to)",
                                 "The days from one date to another, below 0 if that is earlier.", 2),
    entry<addDays, kStrings>("add_days(date, n)", "The date n days later.", 2),
    entry<addMonths, kStrings>("add_months(date, n)",
                               "The same day n months later, or the last of a month that is too short.", 2),
    entry<weekday, kNumbers>("weekday(date)", "From 1 for Monday to 7 for Sunday.", 1),
    entry<yearFraction, kNumbers>(
        "year_fraction(from, to, basis)",
        R"(The years from one date to another, by "act/365", "act/360", "30/360" or "act/act".)", 3),
};

} // namespace

BuiltinGroup dateBuiltins() {
    return {"Dates", kBuiltins};
}

} // namespace ash
