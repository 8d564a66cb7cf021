#include "grammar.h"

namespace fuzz {

namespace {

constexpr Pattern kWholeLiterals[] = {{6, "$k"}, {2, "$(-1 -2 -7 100 255 1000 65537)"}};

constexpr Pattern kNumberLiterals[] = {{4, "$(0.5 1.5 -2.25 0.1 3.75 -0.001 1e3)"}, {3, "$k"}, {3, "$e"}};

constexpr Pattern kBooleanLiterals[] = {{1, "$(yes no)"}};

constexpr Pattern kStringLiterals[] = {{1, R"($("a" "x" "n" "ash" "coal" "12" "a,b,c" "Zinc"))"}};

constexpr Pattern kArrayLiterals[] = {
    {3, "[$k, $i, $k, $i, $k]"}, {3, "[$n, $n, $n]"}, {1, "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]"}};

constexpr Pattern kRecordLiterals[] = {
    {4, R"({"x": $n, "y": $n, "n": $i})"},
    {1, R"($~{"n": $i, "y": $n, "x": $n})"},
    {1, R"($~{"tag": "t", "x": $n, "y": $n, "n": $i})"},
    {1, R"($~{"x": 0, "y": $n, "n": $i, "x": $n, "z": 1})"},
};

constexpr Pattern kGridLiterals[] = {{2, "[$a, $a, $a]"},
                                     {1, "[[1, 2, 3], [4, 5, 6], [7, 8, 9], [0, 0.5, 1]]"}};

constexpr Pattern kRecordsLiterals[] = {{1, "[$r, $r, $r]"}, {1, "[$r, $r, $r, $r]"}};

constexpr Pattern kFunctionLiterals[] = {{5, "[forge(p) { yield $<nn>; }][0]"}, {1, "$(abs floor sqrt)"}};

constexpr Pattern kWholes[] = {
    {10, "($i $(+ -) $i)"},
    {5, "($i * $i)"},
    {3, "($i * $(0 -1 2 -3))"},
    {6, "($i % $(2 3 7 -5 16 1000 1000003))"},
    {2, "($i % (abs($i) + 1))"},
    {4, "(($w $(& | ^) $w) % 1e15)"},
    {4, "($w & $(1 255 65535))"},
    {3, "(($i % 1e15) $(<< >>) $(0 1 3 8))"},
    {2, "floor($i / $(2 3 -4))"},
    {2, "(- $i)"},
    {1, "(~ ($i % 1e15))"},
    {1, "abs($i)"},
    {1, "$(min max)($i, $i)"},
    {2, "($b ? $i : $i)"},
    {1, "($b + $i)"},
    {3, "len($a)"},
    {1, "len($s)"},
    {1, "len($r)"},
    {1, "len(filter($a, forge(p) { yield $<nb>; }))"},
    {2, "ord($S[$#])"},
    {1, "indexOf($s, $s)"},
    {3, "$r.n"},
    {2, "$L[$#].n"},
};

constexpr Pattern kNumbers[] = {
    {12, "$i"},
    {12, "($n $(+ -) $n)"},
    {6, "($n * $n)"},
    {3, "($n / $(2 4 3 -8 0.5))"},
    {2, "($n / (abs($n) + 1))"},
    {1, "($i / $i)"},
    {1, "($(1 -1 2.5) $(/ -) $n)"},
    {3, "($n % $(1 2 7 -3 0.75 4294967296 2147483647 9007199254740992))"},
    {1, "($n % $n)"},
    {1, "($n ** $(2 3 0 0.5 -1))"},
    {1, "($(2 -1 0.5) ** ($i % 70))"},
    {3, "($e $(+ - *) $i)"},
    {3, "((($w | $(0 -16)) & $(67108863 134217727 4294967295)) * (($i % 1e15 - 9) & $(67108863 134217727)))"},
    {2, "((($i % 1e15 - 9) & $(4503599627370495 9007199254740991)) $(+ - * ^ >>) $(1 0x3 0x4))"},
    {2, "((($w & 7) - $(4 4503599627370496 9007199254740990)) $(+ - * % & << >>) $(0 1 2 3 49 50))"},
    {1, "((($w & 7) - $(4 4503599627370496 9007199254740990)) $(+ - * % &) $(-1 -3))"},
    {1, "abs(~ (($i % 1e15 - 9) & $(7 4503599627370495 9007199254740991)))"},
    {3, "($w $(<< >>) ($w & 63))"},
    {2, "($w << $(20 31 32 43 44 52 53 62 63))"},
    {1, "(~ $w)"},
    {2, "(- $n)"},
    {3, "$(abs floor)($n)"},
    {2, "sqrt(abs($n))"},
    {2, "$(ceil exp log sin cos tanh)($n)"},
    {2, "$(min max pow hypot)($n, $n)"},
    {1, "$(min max)($n, $i, $n)"},
    {3, "(((($w << $(1 13 31 53 62)) $(^ | &) ($w & -1025)) & -1025) $(>> << & ^ + %) $(1 0x7 11 33 63))"},
    {1, "fma($n, $n, $n)"},
    {1, "$(random random_normal)()"},
    {1, "$(sum min max)($a)"},
    {3, "($b ? $n : $n)"},
    {12, "$A[$#]"},
    {4, "$G[$#][$(0 1 2)]"},
    {8, "$r.$(x y)"},
    {1, R"($r[$b ? "x" : "y"])"},
    {3, "$L[$#].$(x y)"},
    {4, "$F($n)"},
    {1, "num($s, $n)"},
    {2, "reduce($a, forge(p, q) { yield $<nnn>; }, $n)"},
    {1, "reduce(filter($a, $f), forge(p, q) { yield p + q; }, 0)"},
    {1, "reduce($l, forge(p, q) { yield $<nrn>; }, 0)"},
};

constexpr Pattern kBooleans[] = {
    {8, "($i $(< <= > >= == !=) $i)"},
    {8, "($n $(< <= > >= == !=) $n)"},
    {3, "($n $(< <= > >= == !=) $e)"},
    {5, "($i % $(2 3 5) == $(0 1))"},
    {2, "(1 / $i $(< >) 0)"},
    {4, "($b $(and or) $b)"},
    {1, "($n $(and or) $i)"},
    {2, "(not $b)"},
    {1, "(not $n)"},
    {1, "is_nan($n)"},
    {1, "($b $(== != <) $b)"},
    {1, "($n $(== !=) $o)"},
    {2, "($s $(< <= == !=) $s)"},
    {1, "$(contains starts_with)($s, $s)"},
    {1, "($A $(== !=) $A)"},
    {1, "($R == $L[0])"},
    {1, "($F == $F)"},
    {2, R"(has($r, $("x" "z" "tag")))"},
    {1, R"((type($n) == "number"))"},
};

constexpr Pattern kStrings[] = {
    {4, "substring($s + $s, 0, 12)"},
    {2, "$(str exact)($n)"},
    {2, "chr(97 + ($w & 15))"},
    {2, "$S[$#]"},
    {1, "$(upper lower)($s)"},
    {1, "($b ? $s : $s)"},
    {1, "type($n)"},
    {1, "keys($r)[0]"},
    {1, R"((substring($s, $i, $w) + "e"))"},
    {1, R"(join(split($s, ","), "-"))"},
};

constexpr Pattern kArrays[] = {
    {3, "map($a, $f)"},     {1, "map($l, forge(p) { yield $<rn>; })"},
    {1, "slice($a, 0, 3)"}, {2, "($b ? $A : $A)"},
    {3, "$G[$#]"},          {1, "$(zeros range)(3 + ($w & 15))"},
};

constexpr Pattern kRecords[] = {{3, "$L[$#]"}, {1, "($b ? $r : $r)"}};

constexpr Pattern kGrids[] = {{1, "map($g, forge(p) { yield $<aa>; })"}};

constexpr Pattern kRecordLists[] = {{1, "map($a, forge(p) { yield $<nr>; })"}};

constexpr Pattern kFunctions[] = {{1, "($b ? $f : $f)"}};

constexpr Pattern kEdgeNumbers[] = {
    {5, "$(2147483640 2147483647 2147483648 -2147483645 -2147483648 4294967290 46341)"},
    {4, "$(17592186044410 17592186044416 -17592186044412 4194304 140737488355325)"},
    {5,
     "$(9007199254740985 9007199254740991 9007199254740992 -9007199254740988 94906266 4503599627370495.5)"},
    {3, "$(9223372036854774784 9223372036854775808 -9223372036854775808 3037000500 18446744073709551616)"},
    {2, "$((-0) (0*-1))"},
    {1, "$((0/0) 1e999 -1e999 1e308 5e-324)"},
};

constexpr Pattern kOddValues[] = {{6, "$(yes no)"}, {2, "none"}, {2, R"($("7" "ab"))"}, {1, "$([] {} len)"}};

constexpr Pattern kStatements[] = {
    {6, "$I = $i % $(10 97 1000 65536 1000003);"},
    {3, "$I$(++ --);"},
    {4, "$I = $w & $(7 1023 1048575);"},
    {2, "$I = ((($_ % 1e15) & 65535) * $(3 40503) + $k) % $(11 65521);"},
    {3, "$I $(+= -=) $i % 100;"},
    {2, "$I = ($_ * $(31 16807 1103515245 -48271) + $i) % $(1000003 2147483647 2147483648);"},
    {6, "$N = $n;"},
    {8, "$N $(+= -=) $n;"},
    {3, "$N$(++ --);"},
    {2, "$N $(+= -=) $(1 3 1000000007 1099511627776 1125899906842625 2305843009213693952);"},
    {2, "$N = $_ * $(2 3 -7 65537) $(+ -) $k;"},
    {1, "$N $(*= /=) $(2 -1 1.5 -3);"},
    {2, "given not (abs($N) < $(1e10 1e15 1e17 1e20)) { $_ = $i; }"},
    {1, "given abs($N) < 9e18 { $_ = (floor($_) << $(5 13 21)) ^ (floor($_) >> $(3 7)); }"},
    {2, "$B = $b;"},
    {3, "$S = $s;"},
    {2, "given len($S) < 300 { $_ += $s; }"},
    {8, "$A[$#] $(= = += -=) $n;"},
    {3, "given len($A) < 20 { push($_, $n); }"},
    {2, "given len($A) > 3 { $N = pop($_); }"},
    {1, "given len($A) > 3 { delete($_, $#); }"},
    {1, "given len($A) < 20 { insert($_, $#, $n); }"},
    {3, "$A = $a;"},
    {1, "sort($A, forge(p, q) { yield p % 256 - q % 256; });"},
    {1, "attempt { sort($A); } handle (e) { caught = e; }"},
    {4, "$G[$#][$(0 1 2)] $(= +=) $n;"},
    {1, "$G[$#] = $a;"},
    {6, "$R.$(x y) $(= = += -= *=) $n;"},
    {2, "$R.n = $i % 1000;"},
    {1, "$R.n++;"},
    {3, "$R = $r;"},
    {2, "$~$R.$(z tag w) = $n;"},
    {2, R"($~delete($R, $("z" "tag" "w"));)"},
    {1, R"($~$R["k" + str($w & 7)] = $n;)"},
    {1, R"($~$R[lower("TAG")] = $n;)"},
    {1, R"($~$R[$b ? "x" : "y"] = $n;)"},
    {3, "$L[$#].$(x y) $(= +=) $n;"},
    {1, "$L[$#] = $r;"},
    {1, "given len($L) < 8 { push($_, $r); }"},
    {1, "sort($L, forge(p, q) { yield p.n % 64 - q.n % 64; });"},
    {2, "$F = $f;"},
};

constexpr Pattern kHazards[] = {
    {6, "given $t { $N = $o; }"},
    {4, "given $t { $I = $o; }"},
    {4, "given $t { $I = $(0.5 -1.5 (-0) (0/0) 1e18); }"},
    {3, "given $t { $I = $e; }"},
    {2, "given $t { $B = $(2 0 none (0/0)); }"},
    {1, "given $t { $S = $(1 none); }"},
    {3, "given $t { $A[$#] = $o; }"},
    {1, R"(given $t { $A = $("text" none {}); })"},
    {2, "given $t { during len($A) > $(0 1 2) { pop($_); } }"},
    {3, "$N = $A[$t ? $(-1 -0.5 1.9 (-0) (0/0) yes 20 4294967296 9007199254740992 1e999 none) : $#];"},
    {2, "$A[$t ? $(-1 -0.5 2.5 no 20 4294967297 -4294967296) : $#] = $n;"},
    {2, "$N += $A[$i];"},
    {3, "$N = ($n + 0) $(& | ^ << >>) (0 + $n);"},
    {1, "$N = ~ ($w $(^ | <<) $(0x3 -1 63 64));"},
    {1, "$A[$i / 2] = $n;"},
    {1, "$N = ord($S[$i]);"},
    {2, "given $t { $R.$(x y n) = $o; }"},
    {2, R"(given $t { delete($R, $("x" "y" "n")); })"},
    {2, R"(given $t { delete($R, "x"); $_.x = $n; })"},
    {1, R"(given $t { $R = $("text" none [] {}); })"},
    {1, "$N = $R.$(z tag);"},
    {1, "given $t { $L[$#] = $(none {}); }"},
    {1, "given $t { $G[$#] = $([] 1); }"},
    {1, "given $t { $F = $(none len forge(){} forge(p){}); }"},
    {3, "given $t { raise $n; }"},
    {2, "given $t { $A[$#] = $(yes no); }"},
    {2, "given $t { $N = $(yes no); }"},
    {1, "given $t { raise $r; }"},
    {1, "$N = $(sqrt abs floor len ord pop)($t ? $o : $n);"},
};

constexpr Pattern kFaults[] = {
    {2, "$N = $A[len($_)];"}, {1, "$A[-1] = $n;"},     {2, "$N = $n $(+ - * / % & << **) none;"},
    {1, "$B = $n < \"a\";"},  {2, "$N = $R.missing;"}, {1, "$N($n);"},
    {1, "raise $r;"},         {1, "raise $s;"},        {1, "$N = sqrt($s);"},
    {1, "given $s { }"},      {1, "each p in $n { }"}, {1, "map($a, forge(p, q) { });"},
};

size_t positionOf(Kind kind) {
    return kAllKinds.find(static_cast<char>(kind));
}

} // namespace

Patterns literals(Kind kind) {
    static constexpr Patterns kByKind[] = {kWholeLiterals,  kNumberLiterals,  kBooleanLiterals,
                                           kStringLiterals, kArrayLiterals,   kRecordLiterals,
                                           kGridLiterals,   kRecordsLiterals, kFunctionLiterals};
    return kByKind[positionOf(kind)];
}

Patterns expressions(Kind kind) {
    static constexpr Patterns kByKind[] = {kWholes,  kNumbers, kBooleans,    kStrings,  kArrays,
                                           kRecords, kGrids,   kRecordLists, kFunctions};
    return kByKind[positionOf(kind)];
}

Patterns edgeNumbers() {
    return kEdgeNumbers;
}

Patterns oddValues() {
    return kOddValues;
}

Patterns statements() {
    return kStatements;
}

Patterns hazards() {
    return kHazards;
}

Patterns faults() {
    return kFaults;
}

} // namespace fuzz
