#include "stdlib/data/survey.h"

#include "stdlib/data/advice.h"
#include "stdlib/data/row_watch.h"
#include "vm/vm.h"

namespace ash::data {

namespace {

using Type = Column::Type;

std::vector<Column> columnsAsAsked(const Table& table) {
    std::vector<Column> columns(table.width);
    for (Column& column : columns)
        column.type = table.options.allText && table.purpose == Purpose::Records ? Type::Text : Type::Open;
    if (table.purpose == Purpose::Records)
        for (const ColumnChoice& choice : table.options.text)
            columns[positionOf(choice, table.names, table.width)].type = Type::Text;
    for (const ColumnChoice& choice : table.options.numbers)
        if (const size_t column = positionOf(choice, table.names, table.width); column < table.width)
            columns[column].type = Type::Numbers;
    for (const size_t column : table.chosen)
        columns[column].type = Type::Numbers;
    return columns;
}

Refusal misfitRow(const Table& table, const Row& row, size_t line, size_t rowsAbove) {
    std::string advice = "put quotes around a cell that holds the separator";
    if (table.purpose == Purpose::Matrix)
        advice = "mend it, or give " + Advice().with("rows", rowsAbove).text() + " to stop above it, or " +
                 Advice().with("skip", line - 1).text() + " to start with it";
    else if (row.filled <= table.width)
        advice = R"(give {"ragged": yes} to fill short rows with none)";
    return {table.describeWidth(row) + "; " + advice, line};
}

// A column of nothing but NA is missing in a file that marks missing numbers, and else may hold a name.
void chooseTypes(const Table& table, std::vector<Column>& columns) {
    bool marksGaps = false;
    for (size_t i = 0; i < columns.size(); ++i) {
        columns[i].chooseType(i == table.margin);
        marksGaps |= columns[i].holdsValues() && columns[i].hasMarks();
    }
    for (Column& column : columns)
        if (marksGaps && column.hasOnlyMarks())
            column.type = Type::Numbers;
}

} // namespace

std::vector<std::string> choicesOf(const Table& table, std::span<const ColumnChoice> given,
                                   std::span<const size_t> more) {
    std::vector<std::string> choices;
    for (const ColumnChoice& choice : given)
        choices.push_back(choice.name ? literal(*choice.name) : std::to_string(choice.position));
    // Looking up a name takes as long as the table is wide.
    constexpr size_t kMostByName = 20;
    for (const size_t column : more)
        choices.push_back(more.size() <= kMostByName ? table.choiceOf(column) : std::to_string(column));
    return choices;
}

Survey surveyTable(const Table& table) {
    Survey survey{columnsAsAsked(table), {}};
    RowWatch watch(table);
    std::optional<Refusal> misfit; // it waits, since the row may turn out to be a footer
    DataRows rows(table);
    for (const Row* row = nullptr; (row = rows.next()); ++survey.rows) {
        if (misfit && row->fault != Row::Fault::None)
            break;
        rows.requireSound();
        watch.look(*row);
        if (table.fits(*row)) {
            for (size_t i = 0; i < row->filled; ++i)
                survey.columns[i].note(row->cells[i], rows.offsetOf(row->cells[i].text.data()),
                                       table.options);
        } else if (!misfit) {
            misfit = misfitRow(table, *row, rows.line(), survey.rows);
        }
    }
    chooseTypes(table, survey.columns);

    const bool isInDoubt =
        misfit || watch.hasDoubts() || std::ranges::any_of(survey.columns, &Column::isDisputed);
    if (isInDoubt && !table.options.saysAllRowsAreData())
        refuseStrayRows(table, survey);
    if (misfit)
        throw Refusal(*misfit);
    if (table.purpose == Purpose::Matrix) {
        for (const size_t column : table.chosen)
            requireOneType(table, survey, column);
    } else {
        for (size_t column = 0; column < table.width; ++column)
            requireOneType(table, survey, column);
    }
    survey.decimal = settleDecimal(table, survey);
    if (table.purpose == Purpose::Records)
        survey.dateOrders = settleDateOrders(table, survey);
    return survey;
}

} // namespace ash::data
