// Numbers as accountants write them: with a currency or a percent sign, negative in brackets or with the
// minus behind, and in the digits of other scripts.
#pragma once

#include "stdlib/data/numeral.h"

namespace ash::data {

struct Amount {
    Numeral numeral;
    std::string unit{}; // a currency, "%" or nothing
    char usualMark = 0; // the decimal mark of those who write the unit so, if that tells

    bool isPercentage() const { return unit == "%"; }
};

// Takes plain numerals too. A percentage is the number nearest to its fraction.
Amount readAmount(std::string_view cell, char decimal = '.');

// For a cell that is known to be no plain numeral.
Amount readDressedAmount(std::string_view cell, char decimal = '.');

bool isCurrency(std::string_view text);

} // namespace ash::data
