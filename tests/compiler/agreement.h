#pragma once

#include "translation_rig.h"

#include <catch2/catch.hpp>

namespace test {

// Every check in the script qualifies, and its kernel finishes each sample that does not raise.
inline void checkAgreement(const std::string& script, size_t raised = 0) {
    const std::vector<Verdict> verdicts = verdictsOf(script);
    size_t errors = 0;
    for (const Verdict& verdict : verdicts) {
        INFO("check " << &verdict - verdicts.data() << " of:\n" << script << "\n" << verdict.listing);
        CAPTURE(verdict.obstacles);
        CHECK(verdict.obstacles.empty());
        INFO(verdict.fault);
        CHECK(verdict.fault.empty());
        CHECK(verdict.handedOver == 0);
        CHECK(verdict.finished + verdict.raised > 0);
        errors += verdict.raised;
    }
    CHECK(!verdicts.empty());
    CHECK(errors == raised);
}

} // namespace test
