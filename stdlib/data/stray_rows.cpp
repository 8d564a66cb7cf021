// Says which rows of a table in doubt are no data, and how to leave them out. None is left out unasked: a row
// named Total may be a company, and a row of words may be data that failed.
#include "stdlib/data/cell_text.h"
#include "stdlib/data/row_judge.h"
#include "stdlib/data/sample.h"
#include "vm/vm.h"

namespace ash::data {

namespace {

using Sign = RowWatch::Sign;

constexpr size_t kMostTables = 20;
constexpr size_t kMostLabels = 200;

struct Stray {
    size_t offset = 0;
    std::string cause;
};

class StrayRows {
public:
    StrayRows(const Table& table, const Survey& survey)
        : table(table), columns(survey.columns), judge(table, survey) {
        parts.push_back({table.layout.head.offsetOf(table.topRow().line.data())});
    }

    void find() {
        DataRows rows(table);
        while (const Row* row = rows.next()) {
            if (row->fault != Row::Fault::None)
                return;
            if (row->cells.empty())
                ++run.gaps;
            else
                take(*row, rows.offsetOf(row->line.data()));
        }
        const bool hasFooter = run.footer && parts.back().rows > 0;
        parts.back().rows += run.aboveFooter;
        if (parts.size() > 1)
            refuseTables();
        // The first of several sections needs no blank line above its title.
        if (middle && hasSections && !firstTitle.empty()) {
            labels.insert(labels.begin(), firstTitle[0]);
            --parts[0].rows;
        }
        if (const std::optional<Stray> first = top         ? top
                                               : middle    ? middle
                                               : hasFooter ? run.footer
                                                           : std::nullopt)
            refuseRows(*first, hasFooter);
    }

private:
    struct Part {
        size_t offset; // of its header
        size_t rows = 0;
    };

    // Rows that may be no data, since the last that is.
    struct Run {
        size_t count = 0;
        size_t gaps = 0;
        size_t keptInMiddle = 0;
        size_t aboveFooter = 0;
        bool hasTitle = false;
        std::optional<size_t> header{};
        std::optional<Stray> first{};
        std::optional<Stray> middle{};
        std::optional<Stray> footer{};
        std::vector<std::string> labels{};
    };

    void take(const Row& row, size_t offset) {
        const bool hasData = parts.back().rows > 0;
        const RowJudge::Verdict verdict =
            judge.judge(row, {hasData, run.hasTitle, run.header.has_value(), run.footer.has_value()});
        const RowJudge::Role role = verdict.role;
        if (role.isData()) {
            endRun();
            if (!hasData && row.hasOneCell() && !verdict.hasAnyValue)
                noteLabel(row, firstTitle);
            ++parts.back().rows;
            return;
        }
        const auto describe = [&](std::optional<Stray>& stray) {
            if (!stray)
                stray = {offset, judge.causeOf(row, verdict)};
        };
        if (!hasData) {
            describe(run.first);
            mayBeHeader = run.count == 0 && !verdict.hasAnyValue && row.filled == table.width &&
                          row.firstFilled() == table.margin && areDistinct(namesIn({&row, 1}));
        }
        ++run.count;
        run.hasTitle |= row.hasOneCell();
        hasSections |= verdict.sign == Sign::Title;
        hasDashes |= verdict.sign == Sign::Units;
        hasShortRows |= !table.fits(row);
        hasSigns |= (verdict.sign == Sign::NoLabel ? verdict.words == 0 : verdict.sign != Sign::None) ||
                    (verdict.hasWordAsLabel && !judge.isRead(table.margin));
        if (role.atEnd) {
            describe(run.footer);
        } else {
            run.footer.reset();
            run.aboveFooter = run.count + run.gaps;
        }
        if (role.isHeader && hasData) {
            run.header = offset;
        } else if (role.inMiddle) {
            describe(run.middle);
            noteLabel(row, run.labels);
        } else {
            ++run.keptInMiddle;
        }
    }

    static void noteLabel(const Row& row, std::vector<std::string>& labels) {
        std::string scratch;
        const std::string_view label = contentsOf(row.cells[row.firstFilled()], scratch);
        if (labels.size() < kMostLabels && !isAmong(label, labels))
            labels.emplace_back(label);
    }

    // A row of data follows it.
    void endRun() {
        if (run.first) {
            top = std::move(run.first);
            notesAtTop = run.count;
        } else if (run.header) {
            parts.push_back({*run.header});
            arePages &= judge.isLikeFirst() && run.count == 1;
        } else {
            parts.back().rows += run.keptInMiddle + run.gaps;
            middle = middle ? middle : run.middle;
            for (std::string& label : run.labels)
                if (labels.size() < kMostLabels && !isAmong(label, labels))
                    labels.push_back(std::move(label));
        }
        run = {};
    }

    // Up to the first row of data.
    Advice startOfFirst(bool mustSkip) const {
        Advice advice;
        const size_t line = table.lineOf(table.topRow());
        if (top && table.layout.header.empty())
            return advice.with("skip", line - 1).with("header", notesAtTop);
        if (mustSkip || (top && line > 1))
            advice.with("skip", line - 1);
        return top ? advice.with("header", table.layout.header.size() + notesAtTop) : advice;
    }

    void addOmissions(Advice& advice) const {
        std::vector<std::string> all = table.options.omit.value_or(std::vector<std::string>());
        all.insert(all.end(), labels.begin(), labels.end());
        if (middle)
            advice.withWords("omit", all);
    }

    [[noreturn]] void refuseTables() const {
        std::string ways;
        for (size_t i = 0; i < std::min(parts.size(), kMostTables); ++i) {
            const size_t line = table.text.lineAt(parts[i].offset);
            Advice advice = i == 0 ? startOfFirst(true) : Advice().with("skip", line - 1);
            addOmissions(advice.with("rows", parts[i].rows));
            ways += (i == 0 ? "" : ", or ") + advice.text() + " for that on line " + std::to_string(line);
        }
        ways += parts.size() > kMostTables ? ", and so on" : "";
        if (arePages && !top && !middle && !table.options.omit) {
            std::vector<std::string> header;
            noteLabel(table.topRow(), header);
            ways += ", or " + Advice().withWords("omit", header).text() + " to read them as one";
        }
        throw Refusal{"another table starts here; give " + ways, table.text.lineAt(parts[1].offset)};
    }

    // What reads the rows as data.
    Advice keeping() const {
        Advice advice;
        std::vector<size_t> disputed;
        for (size_t i = 0; i < table.width; ++i)
            if (columns[i].isDisputed() && judge.isRead(i))
                disputed.push_back(i);
        if (table.purpose == Purpose::Matrix && (hasShortRows || !disputed.empty()))
            return hasShortRows || hasSigns ? advice : takingAsMissing(table, columns, disputed);
        if (!disputed.empty())
            advice.withList("text", choicesOf(table, table.options.text, disputed));
        if (table.purpose == Purpose::Matrix && hasDashes)
            return advice.with("missing", "0 / 0");
        if (hasShortRows)
            advice.with("ragged", "yes");
        return hasSigns ? advice.with("omit", "[]") : advice;
    }

    [[noreturn]] void refuseRows(const Stray& first, bool hasFooter) const {
        const size_t line = table.text.lineAt(first.offset);
        Advice leaving = startOfFirst(false);
        if (hasFooter)
            leaving.with("rows", parts[0].rows);
        addOmissions(leaving);
        std::string ways = leaving.text() + " to leave out what is no data";
        const bool hasTwoHeaders = top && mayBeHeader && !table.layout.header.empty() && !table.hasOneColumn;
        if (hasTwoHeaders)
            ways += ", or " + Advice().with("skip", line - 1).text() + " if this one is the header";
        if (const Advice advice = keeping(); !advice.isEmpty())
            ways += ", or " + advice.text() + " if all rows are data";
        throw Refusal{(hasTwoHeaders ? "this row and the one above both look like the header" : first.cause) +
                          "; give " + ways,
                      line};
    }

    const Table& table;
    const std::vector<Column>& columns;
    RowJudge judge;
    std::vector<Part> parts;
    Run run;
    std::optional<Stray> top;
    std::optional<Stray> middle;
    std::vector<std::string> labels; // of the strays in the middle
    std::vector<std::string> firstTitle;
    size_t notesAtTop = 0;
    bool hasSections = false;
    bool arePages = true; // only the header stands between the tables
    bool mayBeHeader = false;
    bool hasSigns = false; // which would be doubted whatever the types of the columns
    bool hasDashes = false;
    bool hasShortRows = false;
};

} // namespace

void refuseStrayRows(const Table& table, const Survey& survey) {
    StrayRows(table, survey).find();
}

} // namespace ash::data
