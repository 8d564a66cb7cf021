#include "stdlib/data/decimal_evidence.h"

#include "stdlib/refusal.h"

namespace ash::data {

using Mark = Numeral::Mark;

void DecimalEvidence::add(const DecimalEvidence& other) {
    for (size_t mark = 0; mark < std::size(first); ++mark)
        if (first[mark].length == 0 ||
            (other.first[mark].length > 0 && other.first[mark].offset < first[mark].offset))
            first[mark] = other.first[mark];
}

char DecimalEvidence::likeliest(char separator) const {
    if (has(Mark::Point))
        return '.';
    return has(Mark::Comma) || separator == ';' ? ',' : '.';
}

char DecimalEvidence::settle(const TableText& text, char separator) const {
    const std::string advice = R"(; say which it is with {"decimal": "."} or {"decimal": ","})";
    const auto cellAt = [&](Place place) { return text.copy(place.offset, place.length); };
    if (has(Mark::Point) && has(Mark::Comma)) {
        const Place point = firstOf(Mark::Point);
        const Place comma = firstOf(Mark::Comma);
        const auto [earlier, later] =
            point.offset < comma.offset ? std::pair(point, comma) : std::pair(comma, point);
        throw Refusal{inQuotes(cellAt(later)) + " has another decimal mark than " +
                          inQuotes(cellAt(earlier)) + " on line " +
                          std::to_string(text.lineAt(earlier.offset)) + advice,
                      text.lineAt(later.offset)};
    }
    // Commas between cells go with a decimal point. Elsewhere, the mark that usually goes with the separator
    // is believed, but the other one is as often a decimal mark as not.
    const char decimal = likeliest(separator);
    if (has(Mark::Point) || has(Mark::Comma) || separator == ',' || !has(Mark::Either))
        return decimal;
    const Place open = firstOf(Mark::Either);
    if (cellAt(open).find(decimal) == std::string::npos)
        throw Refusal{inQuotes(cellAt(open)) +
                          " may have a decimal mark or a thousands separator, and no other number tells" +
                          advice,
                      text.lineAt(open.offset)};
    return decimal;
}

} // namespace ash::data
