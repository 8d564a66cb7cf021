// What makes a row a header although it has numbers, and how several rows make one header.
#include "stdlib/data/amount.h"
#include "stdlib/data/cell_text.h"
#include "stdlib/data/sample.h"
#include "stdlib/data/vocabulary.h"

#include <cmath>
#include <unordered_set>

namespace ash::data {

namespace {

constexpr size_t kMostLevels = 4;

// The numbers of a row, and how they compare with the cells below them.
struct NumberRow {
    size_t count = 0;
    bool areWhole = true;
    bool rise = true;
    bool fall = true;
    bool areConsecutive = true;
    bool countFromZero = true;
    bool areYears = true;
    bool arePercentages = true;
    bool overYears = true;
    bool overSameSize = true;
    bool overFractions = true;
    bool overNoPercentage = true;

    NumberRow(const Sample& sample, size_t row) {
        const auto isWholeIn = [](const Amount& amount, double least, double most) {
            return amount.numeral.mark == Numeral::Mark::Any && amount.unit.empty() &&
                   amount.numeral.value >= least && amount.numeral.value <= most;
        };
        double previous = 0;
        for (size_t column = 0; column < sample.rows[row].filled; ++column) {
            const Amount amount = readAmount(sample.rows[row].cells[column].bare());
            if (!amount.numeral.isNumber())
                continue;
            const Amount under = readAmount(sample.below(row, column).bare());
            const double value = amount.numeral.value;
            areWhole &= isWholeIn(amount, 0, 1e6);
            rise &= count == 0 || value > previous;
            fall &= count == 0 || value < previous;
            areConsecutive &= count == 0 || std::fabs(value - previous) == 1;
            countFromZero &= areWhole && value == static_cast<double>(count);
            areYears &= isWholeIn(amount, 1900, 2200);
            arePercentages &= amount.isPercentage();
            overYears &= isWholeIn(under, 1900, 2200);
            overSameSize &= under.numeral.value >= 1000 && under.numeral.value <= 4000;
            overFractions &= under.numeral.isNumber() && under.numeral.mark != Numeral::Mark::Any;
            overNoPercentage &= under.numeral.isNumber() && !under.isPercentage();
            previous = value;
            ++count;
        }
    }

    bool nameYears() const {
        return count >= 2 && areYears && !overYears && (areConsecutive || !overSameSize);
    }
};

bool isWord(const Cell& cell) {
    return kindOf(cell) == CellKind::Word;
}

std::vector<std::string> textsOf(const Row& row, size_t count) {
    std::vector<std::string> texts(count);
    std::string scratch;
    for (size_t i = 0; i < std::min(count, row.filled); ++i)
        texts[i] = contentsOf(row.cells[i], scratch);
    return texts;
}

// Under the levels of a header, pandas gives the names of the index a row of their own.
bool namesIndex(const Row& row, const Row& top) {
    return row.filled > 0 && row.filled < top.filled && row.cells.size() == top.cells.size() &&
           std::ranges::all_of(std::span(row.cells).first(row.filled), isWord);
}

} // namespace

bool areDistinct(std::span<const std::string> names) {
    return std::unordered_set<std::string_view>(names.begin(), names.end()).size() == names.size();
}

Likelihood numbersAreNames(const Sample& sample, size_t row) {
    const NumberRow numbers(sample, row);
    const Cell& corner = sample.rows[row].cells[0];
    const Cell under = sample.below(row, 0);
    if (numbers.count >= 2 && numbers.arePercentages && numbers.overNoPercentage)
        return Likelihood::Certain;
    if (isValue(corner)) {
        const bool areOrdinals = numbers.count >= 3 && numbers.countFromZero && numbers.overFractions;
        return areOrdinals || (numbers.nameYears() && (numbers.rise || numbers.fall) && !numbers.overSameSize)
                   ? Likelihood::Open
                   : Likelihood::Unlikely;
    }
    const bool cornerIsName = isWord(corner) && !isDamagedNumber(corner.bare()) && isValue(under);
    const bool areSteps = numbers.areWhole && numbers.rise && numbers.overFractions;
    if (numbers.count >= 2 && ((numbers.nameYears() && numbers.areConsecutive) ||
                               (numbers.countFromZero && corner.text.empty()) || (cornerIsName && areSteps)))
        return Likelihood::Certain;
    if (numbers.nameYears())
        return Likelihood::Likely;
    const bool cornerIsBlank = corner.text.empty() && (isLabel(under) || under.text == "0");
    const bool mayName = cornerIsName || (cornerIsBlank && numbers.rise) ||
                         (areSteps && (numbers.count >= 3 || numbers.areYears)) ||
                         (numbers.count >= 2 && numbers.areYears && numbers.areConsecutive);
    return numbers.count > 0 && mayName ? Likelihood::Open : Likelihood::Unlikely;
}

const Cell* cellLikeThatBelow(const Sample& sample, size_t row) {
    for (size_t column = 0; column < sample.rows[row].filled; ++column) {
        const Cell& cell = sample.rows[row].cells[column];
        const Cell under = sample.below(row, column);
        if (kindOf(cell) == CellKind::Date
                ? kindOf(under) == CellKind::Date
                : readAmount(cell.bare()).isPercentage() && readAmount(under.bare()).isPercentage())
            return &cell;
    }
    return nullptr;
}

size_t countHeaderRows(const Sample& sample, size_t first) {
    const Row& top = sample.rows[first];
    for (size_t last = first + 1; last + 1 < sample.rows.size() && last <= first + kMostLevels; ++last) {
        const Row& row = sample.rows[last];
        if (last > first + 1 && namesIndex(row, top)) {
            // Notes such as "Unit,%" and "Comment," have this shape too, but stand under the index's own
            // name.
            const std::string corner = lowered(top.cells[0].text);
            const bool namesDates = kindOf(sample.below(last, 0)) == CellKind::Date &&
                                    corner.find("dat") == std::string::npos &&
                                    corner.find("time") == std::string::npos && corner != "day";
            const bool hasGroups = top.cells[0].text.empty() || !areDistinct(textsOf(top, top.filled));
            const bool hasData = std::ranges::any_of(sample.rows[last + 1].cells, isNumber);
            return hasData && (namesDates || (hasGroups && !hasNumber(sample.rows[first + 1])))
                       ? last + 1 - first
                       : 1;
        }
        if (row.filled != top.filled || isValue(row.cells[0]))
            break;
    }
    return 1;
}

std::vector<std::string> namesIn(std::span<const Row> header) {
    const size_t count = header[0].cells.size();
    std::vector<std::string> index;
    if (header.size() > 2 && namesIndex(header.back(), header[0]) && isWord(header[1].cells.back())) {
        index = textsOf(header.back(), header.back().filled);
        header = header.first(header.size() - 1);
    }
    // The first row that tells the columns apart names them, and the rest are units or notes. Failing that,
    // all do.
    std::vector<std::string> names(count);
    size_t filled = 0;
    for (const Row& row : header)
        filled = std::max(filled, std::min(row.filled, count));
    for (const Row& row : header) {
        std::vector<std::string> texts = textsOf(row, count);
        const std::span<const std::string> own = std::span(texts).first(filled).subspan(index.size());
        const bool isComplete = std::ranges::count(own.subspan(index.empty() && filled > 1), "") == 0;
        if (header.size() == 1 ||
            (areDistinct(own) && (isComplete || &row == header.data()) && row.filled > 1)) {
            names = std::move(texts);
            break;
        }
        for (size_t i = 0; i < count; ++i)
            names[i].append(names[i].empty() || texts[i].empty() ? "" : " ").append(texts[i]);
    }
    std::ranges::move(index, names.begin());
    return names;
}

} // namespace ash::data
