// A function of the script, translated for its derivatives at some inputs, and the errors that can follow.
#pragma once

#include "runtime/ir/derivative/gradient.h"
#include "runtime/ir/derivative/jumps.h"
#include "stdlib/derivatives/inputs.h"
#include "stdlib/derivatives/runner.h"

namespace ash {

class Differentiated {
public:
    // The job's `elements` become the inputs. `otherWay` says how to get derivatives where these are refused.
    Differentiated(const ComputeCall& call, SampleJob& job, Inputs& inputs, const char* otherWay);
    ~Differentiated();
    Differentiated(const Differentiated&) = delete;
    Differentiated& operator=(const Differentiated&) = delete;

    // Otherwise nothing below may be used but requireKernel().
    bool qualifies() const { return translated->derivatives != nullptr; }

    // Whether it has no switch, and no branch that only the host can run.
    bool isPlainlySmooth() const;

    derivative::Derivatives& derivatives() const { return *translated->derivatives; }
    const derivative::Point& point() const { return at; }

    // Each throws a Refusal that names the line, and the inputs that it concerns.
    void requireKernel() const;
    void requireNone(const std::optional<derivative::Jump>& jump) const;
    void requireChecked(const derivative::JumpSearch& search, std::span<const double> gradient) const;

    // For a sample that no variant of the kernel finishes, with as many columns of the inputs as it wrote.
    // Throws Raised if an ordinary call raises.
    [[noreturn]] void refuseSample(uint64_t sample, std::optional<uint16_t> site,
                                   std::span<const double> columns) const;

    [[noreturn]] void refuse(const std::string& problem) const;

private:
    struct Translated {
        kernel::Job job; // its values may have been collected
        kernel::Translation translation;
        std::unique_ptr<derivative::Derivatives> derivatives{};
    };

    void translate();
    void findHomes();

    const ComputeCall& call;
    SampleJob& job;
    Inputs& inputs;
    const char* otherWay;
    std::shared_ptr<Translated> translated;
    derivative::Point at;
};

// The one sample of a function that draws nothing.
struct SingleRow {
    std::vector<double> row;
    bool isFinished = false;
    std::optional<uint16_t> site{}; // at which it was handed over
};

SingleRow runSingle(const derivative::Gradient& gradient, const derivative::Runner& runner);

} // namespace ash
