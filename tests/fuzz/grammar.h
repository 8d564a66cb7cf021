// The patterns from which random programs are made. In a pattern:
//
//   $i $n $b $s $a $r $g $l $f   an expression of that kind
//   $I $N $B $S $A $R $G $L $F   a variable of that kind, which may be assigned
//   $_                           the latest such variable that was indexed, or else the first
//   $#                           an index into that variable, nearly always a valid one
//   $(x y z)                     one of these words
//   $k $e $o                     a small whole number; a number at some edge; a value that is not a number
//   $w                           a number that a bit operation accepts
//   $~                           nothing; it starts a pattern that gives records other keys
//   $t                           a condition that holds now and then
//   $<kinds>                     an expression of the last kind, in which p and q have the kinds before it
#pragma once

#include <span>
#include <string_view>

namespace fuzz {

// What a value is meant to be. Hazards break these promises on purpose.
enum class Kind : char {
    Whole = 'i', // of modest size
    Number = 'n',
    Boolean = 'b',
    String = 's',
    Array = 'a',    // of 3 to 20 numbers
    Record = 'r',   // with the numbers x and y and the whole number n, and perhaps more
    Grid = 'g',     // an array of arrays
    Records = 'l',  // an array of records
    Function = 'f', // from a number to a number
};

constexpr std::string_view kAllKinds = "inbsarglf";

struct Pattern {
    int weight;
    std::string_view text;
};

using Patterns = std::span<const Pattern>;

Patterns literals(Kind kind);
Patterns expressions(Kind kind);
Patterns edgeNumbers();
Patterns oddValues();
Patterns statements();

// Statements that change a type or a layout, or may raise an error.
Patterns hazards();

// Statements that always raise one.
Patterns faults();

} // namespace fuzz
