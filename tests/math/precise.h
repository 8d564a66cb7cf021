// Numbers of 320 bits or more, from MPFR: the truth that the math functions are fitted to and tested against.
#pragma once

#include <mpfr.h>

namespace test {

class Precise {
public:
    using Unary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    using Binary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

    static inline mpfr_prec_t bits = 320; // of those that are made from now on

    Precise(double number = 0) {
        mpfr_init2(value, bits);
        mpfr_set_d(value, number, MPFR_RNDN);
    }
    Precise(const Precise& other) : Precise() { *this = other; }
    ~Precise() { mpfr_clear(value); }
    Precise& operator=(const Precise& other) { // NOLINT(bugprone-unhandled-self-assignment): MPFR allows it
        mpfr_set(value, other.value, MPFR_RNDN);
        return *this;
    }

    double rounded() const { return mpfr_get_d(value, MPFR_RNDN); }

    friend Precise apply(Unary function, const Precise& x) {
        Precise result;
        function(result.value, x.value, MPFR_RNDN);
        return result;
    }
    friend Precise apply(Binary function, const Precise& x, const Precise& y) {
        Precise result;
        function(result.value, x.value, y.value, MPFR_RNDN);
        return result;
    }

    friend Precise operator-(const Precise& x) { return apply(mpfr_neg, x); }
    friend Precise operator+(const Precise& x, const Precise& y) { return apply(mpfr_add, x, y); }
    friend Precise operator-(const Precise& x, const Precise& y) { return apply(mpfr_sub, x, y); }
    friend Precise operator*(const Precise& x, const Precise& y) { return apply(mpfr_mul, x, y); }
    friend Precise operator/(const Precise& x, const Precise& y) { return apply(mpfr_div, x, y); }
    friend bool operator<(const Precise& x, const Precise& y) { return mpfr_less_p(x.value, y.value) != 0; }

private:
    mpfr_t value;
};

inline Precise precisePi() {
    return apply(mpfr_acos, Precise(-1));
}

inline Precise preciseNormalCdf(const Precise& x) {
    return apply(mpfr_erfc, -x / apply(mpfr_sqrt, Precise(2))) / 2;
}

inline Precise preciseNormalDensity(const Precise& x) {
    return apply(mpfr_exp, -x * x / 2) / apply(mpfr_sqrt, 2 * precisePi());
}

} // namespace test
