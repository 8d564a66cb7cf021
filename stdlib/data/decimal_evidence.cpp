#include "stdlib/data/decimal_evidence.h"

namespace ash::data {

void DecimalEvidence::add(const DecimalEvidence& other) {
    for (size_t mark = 0; mark < std::size(first); ++mark)
        first[mark].note(other.first[mark]);
    customs[0] |= other.customs[0];
    customs[1] |= other.customs[1];
}

char DecimalEvidence::likeliest(char separator) const {
    if (proofOf('.'))
        return '.';
    return proofOf(',') || separator == ';' ? ',' : '.';
}

std::optional<char> DecimalEvidence::settle(const TableText& text, char separator) const {
    if (proofOf('.') && proofOf(','))
        return std::nullopt;
    const char decimal = likeliest(separator);
    if (hasProof() || !firstOpen())
        return decimal;
    // The mark that usually goes with the separator is believed, unless the file has the other's customs. The
    // other one is as often a decimal mark as not, except that commas between cells go with a decimal point.
    const bool hasUsualMark =
        text.copy(firstOpen().offset, firstOpen().length).find(decimal) != std::string::npos;
    const bool isForeign = customs[decimal == '.'];
    if (separator == ',' ? hasUsualMark || !isForeign : hasUsualMark && !isForeign)
        return decimal;
    return std::nullopt;
}

} // namespace ash::data
