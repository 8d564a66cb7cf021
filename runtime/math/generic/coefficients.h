// Printed by tests/math/fit.cpp. Each polynomial starts with its constant term.
#pragma once

#include <array>

namespace pyre::math {

// clang-format off
// exp(r) = 1 + r + r^2 P(r), for |r| <= log(2) / 2
inline constexpr std::array kExp{
    0x1.000000000000ap-1, 0x1.5555555555503p-3, 0x1.55555555506c1p-5, 0x1.111111112592bp-7,
    0x1.6c16c18475881p-10, 0x1.a01a013592d2p-13, 0x1.a01999637bbdp-16, 0x1.71df0d1a8440fp-19,
    0x1.28adf87f812b2p-22, 0x1.ada4b29caf08ap-26,
};

// log((1 + s) / (1 - s)) = 2s + s z P(z), for z = s^2 and |s| <= 0.1716
inline constexpr std::array kLog{
    0x1.5555555555592p-1, 0x1.999999997fedap-2, 0x1.24924941e7765p-2, 0x1.c71c520d94314p-3,
    0x1.74663e9e8de31p-3, 0x1.39a1b60cc9a44p-3, 0x1.2f05fa064802ap-3,
};

// sin(x) = x + x z P(z), for z = x^2 and |x| <= pi / 4
inline constexpr std::array kSin{
    -0x1.5555555555549p-3, 0x1.111111110f883p-7, -0x1.a01a019c0fb9fp-13, 0x1.71de3574b4ac8p-19,
    -0x1.ae5e633ff2f2cp-26, 0x1.5d920849dbd53p-33,
};

// cos(x) = 1 - z / 2 + z^2 P(z), likewise
inline constexpr std::array kCos{
    0x1.555555555554bp-5, -0x1.6c16c16c15018p-10, 0x1.a01a019c8f89ep-16, -0x1.27e4f7f1dce6ep-22,
    0x1.1ee9dbff69bf5p-29, -0x1.8fa69ad69de29p-37,
};

// sin(pi x) = x P(x^2), for |x| <= 1 / 2
inline constexpr std::array kSinPi{
    0x1.921fb54442d18p+1, -0x1.4abbce625bd92p+2, 0x1.466bc6775214dp+1, -0x1.32d2cce1cb9f3p-1,
    0x1.5078326133469p-4, -0x1.e3062b4395cc4p-8, 0x1.e89e2497de094p-12, -0x1.62770dfdc3bf9p-16,
};

// asin(x) = x + x z P(z), for |x| <= 1 / 2
inline constexpr std::array kAsin{
    0x1.5555555555391p-3, 0x1.333333336e68ap-4, 0x1.6db6db4288041p-5, 0x1.f1c72c34fed4ep-6,
    0x1.6e89f4980e902p-6, 0x1.1c6bdcd218ae6p-6, 0x1.c6fe1b6a49728p-7, 0x1.8ec0ce92f1d9fp-7,
    0x1.abe150f8ace4p-8, 0x1.3fe8eab036afcp-6, -0x1.09c178374f577p-6, 0x1.056796d0554p-5,
};

// atan(x) = x + x z P(z), for |x| <= 1
inline constexpr std::array kAtan{
    -0x1.5555555555526p-2, 0x1.99999999955b4p-3, -0x1.249249237f564p-3, 0x1.c71c717fceb94p-4,
    -0x1.745d11ae61ad7p-4, 0x1.3b1366990f1f9p-4, -0x1.110e511c55bcbp-4, 0x1.e1bba5dccfafap-5,
    -0x1.ae5e70035b226p-5, 0x1.82dacd92b6dbp-5, -0x1.59a3e326028f8p-5, 0x1.2c2e20a7b81ep-5,
    -0x1.e9f94627a0e62p-6, 0x1.683bcaaed9912p-6, -0x1.c78ddc87876c9p-7, 0x1.d7b6526ebca73p-8,
    -0x1.7a369b63b5083p-9, 0x1.b3f67496f50bfp-11, -0x1.3f3274b525459p-13, 0x1.bbe75545585c5p-17,
};

// tanh(x) = x + x z P(z), for |x| <= 5 / 8
inline constexpr std::array kTanh{
    -0x1.55555555555p-2, 0x1.111111110ad63p-3, -0x1.ba1ba1b50b82fp-5, 0x1.664f477b9c64dp-6,
    -0x1.226e163c960b7p-7, 0x1.d6cf29dc0204bp-9, -0x1.7d68b368c83ccp-10, 0x1.33667182fd80dp-11,
    -0x1.df582bb01e9eep-13, 0x1.4396b6f6ff36dp-14, -0x1.0db131b655938p-16,
};

// erf(x) = x P(x^2), for |x| <= 1 / 2
inline constexpr std::array kErf{
    0x1.20dd750429b6dp+0, -0x1.812746b03795dp-2, 0x1.ce2f21a03662cp-4, -0x1.b82ce30b8c5e5p-6,
    0x1.565bcb0fb809fp-8, -0x1.c02d0f9c825b4p-11, 0x1.f98406efd1498p-14, -0x1.f161af849ab7bp-17,
    0x1.850e13309dc29p-20,
};

// log_gamma(2 + t) = t P(t), for |t| <= 1 / 2
inline constexpr std::array kLogGamma{
    0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa7p-2, -0x1.13e001a557559p-4, 0x1.51322ac7d764ep-6,
    -0x1.e404fc21d6044p-8, 0x1.7add6eaf998dp-9, -0x1.38ac5bfea2e9p-10, 0x1.0b36aeac68925p-11,
    -0x1.d3fd69a911211p-13, 0x1.a128187aef39ep-14, -0x1.78d917f667864p-15, 0x1.57ff9aedb14f5p-16,
    -0x1.3d4a8bd737282p-17, 0x1.26c01ce92bb21p-18, -0x1.09141238a1e9bp-19, 0x1.e4b20511eaddbp-21,
    -0x1.37a05cb39945dp-21, 0x1.3cef670a99c2ap-22,
};

// normal_cdf(-x) = exp(-x^2 / 2) P(x) / Q(x), for 0 <= x <= 40
inline constexpr std::array kNormalTailAbove{
    0x1p-1, 0x1.705996385f363p-1, 0x1.05641e32e2fbp-1, 0x1.d2115502eb3b9p-3,
    0x1.1a9d6cfcb964cp-4, 0x1.dc027736c5e2fp-7, 0x1.1078db69fd35ep-9, 0x1.86c67560fbc75p-13,
    0x1.116c41ebb5904p-17,
};
inline constexpr std::array kNormalTailBelow{
    0x1p+0, 0x1.1e4ddfeb80a1ap+1, 0x1.27221c28b2b2ep+1, 0x1.71436da359a9bp+0,
    0x1.363adf3911b8p-1, 0x1.6ccb137c1ba65p-3, 0x1.2e1eff8f0c144p-5, 0x1.56d4ed2d94325p-8,
    0x1.e9c39d46f9a6cp-12, 0x1.56af4c90ca7a4p-16,
};

// normal_quantile(p) = (p - 1 / 2) P(t) / Q(t), for t = p (1 - p) >= 2^-11
inline constexpr std::array kQuantileAbove{
    0x1.199de4c95e7ffp+3, 0x1.72bc9b1d9db16p+18, 0x1.90c8029497707p+31, 0x1.2a02557742071p+43,
    0x1.764a1b8e3a22ap+53, 0x1.b88ccd66b4a7cp+62, 0x1.014f60b197571p+71, 0x1.33a5540c080fp+78,
    0x1.7d631f093998ap+84, 0x1.e94fd4d6ee26dp+89, 0x1.3f48fa2aab8cbp+94, 0x1.985cca8c0b214p+97,
    0x1.de0884bfd133dp+99, 0x1.c332d351cacb3p+100, 0x1.0757c00de4ee1p+100, 0x1.537b2f3314c4bp+96,
};
inline constexpr std::array kQuantileBelow{
    0x1p+0, 0x1.7d9cae82e55d3p+15, 0x1.c153b7b65c92p+28, 0x1.67e19616c2efbp+40,
    0x1.e57f36b3e7bebp+50, 0x1.3352b8f1e28e4p+60, 0x1.83d50def5d387p+68, 0x1.f88c1e228a134p+75,
    0x1.57c962697c46p+82, 0x1.ebbdf705140c2p+87, 0x1.6cced2f952a47p+92, 0x1.10cb6942e2f2p+96,
    0x1.85c199028e154p+98, 0x1.e2d01149322cbp+99, 0x1.ad6310999f9d1p+99, 0x1.5acf2a1a6bc01p+97,
};

// normal_quantile(p) = -P(r) / Q(r), for r = sqrt(-log(p)) from 2.76 to 27.3
inline constexpr std::array kFarQuantileAbove{
    -0x1.917c9ff0b04d3p+1, -0x1.5bf786d223b85p+3, 0x1.67387220b07d3p+1, 0x1.886376c467076p+3,
    0x1.684f84467bc3p+2, 0x1.12a247dc591dp+0, 0x1.9affd6c628b7dp-4, 0x1.06bce96fddbdcp-8,
    0x1.8ba83d8c06186p-15,
};
inline constexpr std::array kFarQuantileBelow{
    0x1p+0, 0x1.d9f6da6354855p+2, 0x1.3df3252caac08p+3, 0x1.07eef64e8daf5p+2,
    0x1.880694a515565p-1, 0x1.2311ca3e9b0a9p-4, 0x1.7394e5880fe0dp-9, 0x1.17c4de1e2c902p-15,
    0x1.d148e99ba3d9ep-41,
};
// clang-format on

} // namespace pyre::math
