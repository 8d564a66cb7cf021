#include "stdlib/data/date.h"

#include "stdlib/data/rows.h"
#include "stdlib/data/vocabulary.h"

namespace ash::data {

namespace {

constexpr size_t kIsoBytes = 10;
constexpr size_t kShortestDate = 6;
constexpr size_t kLongestDate = 80;

template <typename Test>
std::string_view takeWhile(std::string_view& text, Test test) {
    const std::string_view taken(text.begin(), std::ranges::find_if_not(text, test));
    text.remove_prefix(taken.size());
    return taken;
}

int valueOf(std::string_view digits) {
    int value = 0;
    for (const char digit : digits)
        value = value * 10 + (digit - '0');
    return value;
}

void appendPadded(std::string& text, int number) {
    text += {static_cast<char>('0' + number / 10), static_cast<char>('0' + number % 10)};
}

// Z, +01:00, UTC or GMT+1.
bool isZone(std::string_view text) {
    text = trimmed(text);
    const std::string_view name = takeWhile(text, [](char byte) { return byte >= 'A' && byte <= 'Z'; });
    return name.size() <= 5 &&
           (text.empty() || (text.size() > 1 && text.size() <= 6 && (text[0] == '+' || text[0] == '-') &&
                             text.find_first_not_of("0123456789:", 1) == text.npos));
}

// With 24 hours of two digits. It keeps what it has of seconds and a zone.
std::optional<std::string> readTime(std::string_view text) {
    int hour = valueOf(takeWhile(text, isDigit));
    const std::string_view minutes =
        takeWhile(text, [](char byte) { return isDigit(byte) || byte == ':' || byte == '.' || byte == ','; });
    if (minutes.size() < 3 || !isDigit(minutes[1]) || !isDigit(minutes[2]) || hour > 24)
        return std::nullopt;
    std::string_view rest = trimmed(text.substr(text.starts_with("\u202F") ? 3 : 0));
    std::string word = lowered(takeWhile(rest, [](char byte) { return isLetter(byte) || byte == '.'; }));
    std::erase(word, '.');
    if (word == "am" || word == "pm") {
        if (hour > 12)
            return std::nullopt;
        hour = hour % 12 + (word == "pm" ? 12 : 0);
    }
    if (word == "am" || word == "pm" || word == "uhr")
        text = rest;
    if (!isZone(text))
        return std::nullopt;
    std::string time;
    appendPadded(time, hour);
    return time.append(minutes).append(text);
}

// The numbers and the month's name, in the order written.
struct Fields {
    struct Field {
        int value = 0;
        size_t digits = 0; // none for a name
        std::string_view behind;
    };

    Field at[3];
    size_t count = 0;
    bool hasWordsBetween = false;
    bool isEastern = false; // 2024年1月31日

    bool read(std::string_view text) {
        while (!text.empty()) {
            Field field;
            if (const std::string_view digits = takeWhile(text, isDigit); !digits.empty()) {
                if (digits.size() > 4 || digits.size() == 3)
                    return false;
                field = {valueOf(digits), digits.size(), {}};
            } else if (!readWord(
                           takeWhile(text, [](char byte) { return isLetter(byte) || isBeyondAscii(byte); }),
                           field)) {
                return false;
            }
            field.behind = takeWhile(
                text, [](char byte) { return byte == ' ' || byte == '\'' || (byte >= ',' && byte <= '/'); });
            if (field.digits == 0 && field.value == 0)
                continue;
            if (count == std::size(at))
                return false;
            at[count++] = field;
        }
        return true;
    }

    bool readWord(std::string_view written, Field& field) {
        constexpr std::string_view kFillers[] = {"st", "nd", "rd", "th", "er", "de",
                                                 "of", "at", "um", "à",  "г"};
        constexpr std::string_view kEastern[] = {"年", "月", "日", "년", "월", "일"};
        const std::string word = lowered(written);
        field.value = monthNamed(word);
        if (field.value != 0 || count == 0)
            return field.value != 0 || isWeekday(word);
        isEastern |= isAmong(word, kEastern);
        hasWordsBetween |= count < 3;
        return isAmong(word, kEastern) || isAmong(word, kFillers);
    }

    bool isName(size_t i) const { return at[i].digits == 0; }
    bool isShort(size_t i) const { return at[i].digits == 1 || at[i].digits == 2; }
    bool isYear(size_t i) const {
        return at[i].digits == 4 && ((at[i].value >= 1600 && at[i].value <= 2300) || at[i].value == 9999);
    }
    bool mayBeYear(size_t i) const { return isYear(i) || at[i].digits == 2; }
};

std::optional<WrittenDate> monthOf(const Fields& fields) {
    const auto& at = fields.at;
    const bool isInDigits = at[0].digits == 2 && at[0].behind == "/";
    const size_t year = fields.isYear(0) ? 0 : 1;
    if (!fields.isYear(year) ||
        !(fields.isName(1 - year) || (year == 0 ? fields.isEastern && fields.isShort(1) : isInDigits)))
        return std::nullopt;
    return WrittenDate{.fields = {at[year].value, at[1 - year].value, 0},
                       .order = DateOrder::YearFirst,
                       .isMonth = true,
                       .time{}};
}

std::optional<WrittenDate> dayOf(const Fields& fields) {
    const auto& at = fields.at;
    WrittenDate date{.fields = {at[0].value, at[1].value, at[2].value}, .order{}, .time{}};
    const bool isInDigits = fields.isShort(1) && !fields.isName(0) && !fields.isEastern;
    const std::string_view mark = at[0].behind;
    date.hasPoints = isInDigits && mark.starts_with('.');
    if (isInDigits && (fields.hasWordsBetween || mark != at[1].behind ||
                       (mark != "/" && mark != "-" && mark != "." && mark != ". ")))
        return std::nullopt;
    if (fields.isYear(0) && fields.isShort(2) && (fields.isShort(1) || fields.isName(1))) {
        date.order = DateOrder::YearFirst;
        return date;
    }
    date.hasShortYear = at[2].digits == 2;
    date.isPadded = at[0].digits == 2;
    if (!fields.mayBeYear(2) || fields.isEastern)
        return std::nullopt;
    if (fields.isShort(0) && fields.isName(1))
        date.order = DateOrder::DayFirst;
    else if (fields.isName(0) && fields.isShort(1))
        date.order = DateOrder::MonthFirst;
    else if (!fields.isShort(0) || !isInDigits ||
             (date.hasShortYear && mark != "/" && at[0].digits + at[1].digits < 4))
        return std::nullopt; // 1.2.10 is a version
    return date;
}

struct Day {
    int year;
    int month;
    int day;
};

Day arranged(const WrittenDate& date, DateOrder assumed) {
    const auto [first, second, third] = date.fields;
    switch (date.order.value_or(assumed)) {
    case DateOrder::DayFirst: return {third, second, first};
    case DateOrder::MonthFirst: return {third, first, second};
    case DateOrder::YearFirst: break;
    }
    return {first, second, third};
}

} // namespace

bool WrittenDate::existsIn(DateOrder assumed) const {
    if (!order && assumed == DateOrder::YearFirst && !(hasShortYear && isPadded && !hasPoints))
        return false;
    const auto [year, month, day] = arranged(*this, assumed);
    const bool isLeap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    const int days[] = {31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return month >= 1 && month <= 12 && (isMonth || (day >= 1 && day <= days[month - 1]));
}

int WrittenDate::yearIn(DateOrder assumed) const {
    return arranged(*this, assumed).year;
}

std::string WrittenDate::inIso(DateOrder assumed, int firstYear) const {
    const auto [year, month, day] = arranged(*this, assumed);
    std::string text =
        std::to_string(hasShortYear ? firstYear + (year + 100 - firstYear % 100) % 100 : year) + '-';
    appendPadded(text, month);
    if (!isMonth)
        appendPadded(text += '-', day);
    return text + time;
}

std::optional<WrittenDate> readDate(std::string_view cell) {
    if (cell.size() < kShortestDate || cell.size() > kLongestDate || std::ranges::count_if(cell, isDigit) < 3)
        return std::nullopt;
    std::string time;
    if (const size_t colon = cell.find(':'); colon != std::string_view::npos) {
        size_t start = cell.substr(0, colon).find_last_not_of("0123456789") + 1;
        start = colon - start == 4 ? colon + 1 : start; // SAS writes 31JAN2024:16:00
        const size_t hourDigits = cell.find(':', start) - start;
        const std::optional<std::string> clock =
            start > 0 && hourDigits - 1 < 2 ? readTime(cell.substr(start)) : std::nullopt;
        if (!clock || std::string_view("T :").find(cell[start - 1]) == std::string_view::npos)
            return std::nullopt;
        time = (cell[start - 1] == 'T' ? "T" : " ") + *clock;
        cell = cell.substr(0, start - 1);
    }
    Fields fields;
    if (!fields.read(cell) || fields.count < (time.empty() ? 2 : 3))
        return std::nullopt;
    std::optional<WrittenDate> date = fields.count == 2 ? monthOf(fields) : dayOf(fields);
    if (!date || std::ranges::none_of(kDateOrders, [&](DateOrder order) { return date->existsIn(order); }))
        return std::nullopt;
    date->time = std::move(time);
    return date;
}

bool isIsoDate(std::string_view cell) {
    if (cell.size() < kIsoBytes || cell[4] != '-' || cell[7] != '-')
        return false;
    for (const size_t at : {0, 1, 2, 3, 5, 6, 8, 9})
        if (!isDigit(cell[at]))
            return false;
    if (cell.size() == kIsoBytes)
        return true;
    // A time of twelve hours, or with one digit for the hour, would sort wrongly.
    const std::string_view time = cell.substr(kIsoBytes + 1);
    if ((cell[kIsoBytes] != 'T' && cell[kIsoBytes] != ' ') || time.size() < 3 || !isDigit(time[0]) ||
        !isDigit(time[1]) || time[2] != ':')
        return false;
    return std::ranges::none_of(time, isLetter) || time.ends_with('Z') || readTime(time) == time;
}

} // namespace ash::data
