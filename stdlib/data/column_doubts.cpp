// What the survey asks about columns: their types, their units, their decimal mark and the order of their
// dates.
#include "stdlib/data/advice.h"
#include "stdlib/data/survey.h"
#include "stdlib/data/vocabulary.h"
#include "vm/vm.h"

#include <algorithm>

namespace ash::data {

namespace {

using Type = Column::Type;

[[noreturn]] void refuse(const Table& table, Place place, const std::string& reason) {
    throw Refusal{table.text.quote(place) + reason, table.text.lineAt(place.offset)};
}

Advice asText(const Table& table, std::span<const size_t> columns) {
    return Advice().withList("text", choicesOf(table, table.options.text, columns));
}

std::string orAsText(const Table& table, size_t column) {
    return asText(table, {&column, 1}).text() + " to keep the column as text";
}

std::string asNumbers(const Table& table, size_t column) {
    return Advice().withList("numbers", choicesOf(table, table.options.numbers, {&column, 1})).text();
}

bool isAskedAsNumbers(const Table& table, size_t column) {
    return std::ranges::any_of(table.options.numbers, [&](const ColumnChoice& choice) {
        return positionOf(choice, table.names, table.width) == column;
    });
}

// One error deals with the same words in all columns.
std::string asMissing(const Table& table, const Survey& survey, size_t position) {
    std::vector<size_t> positions = {position};
    for (size_t i = position + 1; i < table.width; ++i)
        if (survey.columns[i].isDisputed() && !survey.columns[i].hasMostlyWords() &&
            (table.chosen.empty() || table.options.columns.empty()))
            positions.push_back(i);
    Advice advice = takingAsMissing(table, survey.columns, positions);
    if (advice.isEmpty())
        advice = takingAsMissing(table, survey.columns, {&position, 1});
    return advice.isEmpty() ? "" : advice.text() + " if that stands for a missing value";
}

std::string joined(std::vector<std::string> ways) {
    std::erase(ways, "");
    std::string text = "; mend the file";
    for (const std::string& way : ways)
        text += (&way == ways.data() ? ", or give " : ", or ") + way;
    return text;
}

[[noreturn]] void refuseWordInMatrix(const Table& table, const Survey& survey, size_t position) {
    const Column& column = survey.columns[position];
    std::vector<std::string> others;
    for (const size_t other : table.chosen)
        if (other != position && !(column.hasNumbers() ? survey.columns[other].isDisputed()
                                                       : survey.columns[other].hasMostlyWords()))
            others.push_back(std::to_string(other));
    const std::string leaving =
        others.empty() ? "" : Advice().withList("columns", others).text() + " to read only the others";
    const size_t line = table.text.lineAt(column.firstMisfit().offset);
    const bool mayBeHeading = column.hasNumbers() && line == table.lineOf(table.layout.firstRows[0]);
    refuse(table, column.firstMisfit(),
           " in " + table.describe(position) + " is not a number" +
               joined({column.hasNumbers() || others.empty() ? asMissing(table, survey, position) : "",
                       mayBeHeading
                           ? Advice().with("skip", line).text() + " if the numbers start below this line"
                           : "",
                       leaving}));
}

[[noreturn]] void refuseTwoTypes(const Table& table, const Survey& survey, size_t position) {
    const Column& column = survey.columns[position];
    const std::string place = " in " + table.describe(position);
    if (isAskedAsNumbers(table, position))
        refuse(table, column.firstMisfit(),
               place + " is not a number" + joined({asMissing(table, survey, position)}));
    const Place misfit = column.firstMisfit();
    const bool hasNumbers = column.type == Type::Numbers;
    const Place value = hasNumbers ? column.firstValue() : column.details->firstDate;
    if (hasNumbers && !column.hasWords() &&
        readNumeral(table.text.copy(misfit.offset, misfit.length)).isNumber())
        refuse(table, misfit,
               place + " looks like an identifier, and " + table.text.cite(value) + " like a number; give " +
                   asNumbers(table, position) + " for numbers, or " + orAsText(table, position));
    std::vector<std::string> ways = {asMissing(table, survey, position), orAsText(table, position)};
    if (column.hasMostlyWords())
        std::ranges::reverse(ways);
    refuse(table, misfit,
           place + (hasNumbers ? " is not a number" : " is not a date") + ", unlike " +
               table.text.cite(value) + joined(ways));
}

// A bare 3 beside 5% may be 3% or 300%. Beside $5 it is dollars, as accountants show the sign only once.
void requireOneUnit(const Table& table, const Column& column, size_t position) {
    const Column::Details& details = *column.details;
    const Place other = details.firstWithOtherUnit ? details.firstWithOtherUnit
                        : details.unit == "%"      ? column.firstBareNumber
                                                   : Place();
    if (!other || isAskedAsNumbers(table, position))
        return;
    const auto [earlier, later] =
        std::minmax(other, details.firstWithUnit, [](Place a, Place b) { return a.offset < b.offset; });
    refuse(table, later,
           " in " + table.describe(position) + " has another unit than " + table.text.cite(earlier) +
               "; give " + asNumbers(table, position) + " to take each number as it is written" +
               (table.purpose == Purpose::Records ? ", or " + orAsText(table, position) : ""));
}

// The columns that have numbers with the other mark cannot be read as numbers.
std::string withDecimal(const Table& table, const Survey& survey, char decimal) {
    std::vector<size_t> spoilt;
    for (size_t i = 0; i < table.width; ++i)
        if (survey.columns[i].type == Type::Numbers &&
            survey.columns[i].evidence.proofOf(decimal == '.' ? ',' : '.'))
            spoilt.push_back(i);
    Advice advice = spoilt.empty() || table.purpose == Purpose::Matrix ? Advice() : asText(table, spoilt);
    return advice.with("decimal", literal({&decimal, 1})).text();
}

std::string withOrder(DateOrder order) {
    return Advice().with("dates", literal(kDateOrderNames[static_cast<size_t>(order)])).text();
}

DateOrder settleOrder(const Table& table, const DateEvidence& dates, size_t position,
                      std::vector<DateOrder> likely, std::optional<DateOrder> others) {
    const std::string place = " in " + table.describe(position);
    if (const std::optional<DateOrder> given = table.options.dates; given && dates.refuting(*given))
        refuse(table, dates.refuting(*given),
               place + " is no date in the order given" +
                   joined({likely.empty() ? "" : withOrder(likely[0]), orAsText(table, position)}));
    if (table.options.dates)
        return *table.options.dates;
    if (likely.empty())
        refuse(table, dates.refuting(DateOrder::DayFirst),
               place + " has its fields in another order than " +
                   table.text.cite(dates.refuting(DateOrder::MonthFirst)) +
                   joined({orAsText(table, position)}));
    if (likely.size() == 1)
        return likely[0];
    if (others && std::ranges::count(likely, *others) > 0)
        return *others;
    std::string ways;
    for (const DateOrder order : likely)
        ways += withOrder(order) +
                (order == DateOrder::DayFirst     ? " if the day"
                 : order == DateOrder::MonthFirst ? " if the month"
                                                  : " if the year") +
                " comes first, or ";
    refuse(table, dates.firstAmbiguous(),
           place + " may be one of several days, and no other date tells; give " + ways +
               orAsText(table, position));
}

} // namespace

Advice takingAsMissing(const Table& table, std::span<const Column> columns,
                       std::span<const size_t> positions) {
    constexpr size_t kLongestWord = 60;
    std::vector<std::string> words = table.options.na;
    for (const size_t position : positions) {
        const Column::Details& details = *columns[position].details;
        if (details.words.empty() || (details.firstDate && columns[position].hasNumbers()))
            return {};
        for (const std::string& word : details.words) {
            if (!isAmong(word, words))
                words.push_back(word);
            if (word.size() > kLongestWord ||
                words.size() - table.options.na.size() >= Column::Details::kMostWords)
                return {};
        }
    }
    Advice advice = Advice().withWords("na", words);
    return table.purpose == Purpose::Matrix && !table.options.missing ? advice.with("missing", "0 / 0")
                                                                      : advice;
}

void requireOneType(const Table& table, const Survey& survey, size_t position) {
    const Column& column = survey.columns[position];
    if (column.isDisputed() && table.purpose == Purpose::Matrix)
        refuseWordInMatrix(table, survey, position);
    if (column.isDisputed())
        refuseTwoTypes(table, survey, position);
    if (column.type == Type::Numbers && column.details)
        requireOneUnit(table, column, position);
}

char settleDecimal(const Table& table, const Survey& survey) {
    if (table.options.decimal)
        return *table.options.decimal;
    DecimalEvidence evidence;
    for (const size_t column : table.chosen)
        evidence.add(survey.columns[column].evidence);
    // The columns that a matrix leaves out are asked only if its own do not tell.
    if (table.purpose == Purpose::Records || (evidence.firstOpen() && !evidence.hasProof()))
        for (const Column& column : survey.columns)
            if (column.type != Type::Text)
                evidence.add(column.evidence);
    if (const std::optional<char> decimal = evidence.settle(table.text, table.layout.dialect.separator))
        return *decimal;
    const std::string advice = "; say which it is with " + withDecimal(table, survey, '.') + " or " +
                               withDecimal(table, survey, ',');
    if (!evidence.hasProof())
        refuse(table, evidence.firstOpen(),
               " may have a decimal mark or a thousands separator, and no other number tells" + advice);
    const Place point = evidence.proofOf('.');
    const Place comma = evidence.proofOf(',');
    refuse(table, point.offset < comma.offset ? comma : point,
           " has another decimal mark than " + table.text.cite(point.offset < comma.offset ? point : comma) +
               advice);
}

std::vector<DateOrder> settleDateOrders(const Table& table, const Survey& survey) {
    // No country that has decimal commas puts the month first.
    const bool pointsTell = survey.decimal == ',' || table.layout.dialect.separator == ';';
    const auto hasDates = [](const Column& column) { return column.type == Type::Dates; };
    std::optional<DateOrder> proven;
    bool areAgreed = true;
    for (const Column& column : survey.columns) {
        if (!hasDates(column) || (!column.details->dates.refuting(DateOrder::DayFirst) &&
                                  !column.details->dates.refuting(DateOrder::MonthFirst)))
            continue;
        if (const std::vector<DateOrder> likely = column.details->dates.likelyOrders(pointsTell);
            likely.size() == 1) {
            areAgreed &= proven.value_or(likely[0]) == likely[0];
            proven = likely[0];
        }
    }
    std::vector<DateOrder> orders(table.width);
    for (size_t i = 0; i < table.width; ++i) {
        if (!hasDates(survey.columns[i]))
            continue;
        const DateEvidence& dates = survey.columns[i].details->dates;
        orders[i] =
            settleOrder(table, dates, i, dates.likelyOrders(pointsTell), areAgreed ? proven : std::nullopt);
        if (const Place place = dates.firstWithoutCentury(orders[i]); place && !table.options.firstYear)
            refuse(table, place,
                   " in " + table.describe(i) + " may be in either century; give " +
                       Advice().with("first_year", kUsualFirstYear).text() + " if it is after 2000, or " +
                       Advice().with("first_year", kSpreadsheetFirstYear).text() + " if it is before");
    }
    return orders;
}

} // namespace ash::data
