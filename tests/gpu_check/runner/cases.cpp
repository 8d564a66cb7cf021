#include "cases.h"

#include "files.h"

#include <stdexcept>

namespace gpu_check {

namespace {

// 132 multiprocessors hold 270,336 threads, and each model has more samples than that. The CPU must do the
// same work, which takes it about a minute of one core in all.
const std::vector<Case>& sizedCases() {
    static const std::vector<Case> kCases{{"chaos", "10000000", "300"},
                                          {"monte_carlo", "5000000000", "5000"},
                                          {"product", "4096", "70"},
                                          {"samples", "10000000", "300"},
                                          {"wide_rows", "135168", "20"},
                                          {"wide_states", "135168", "20"},

                                          {"american_put", "300000", "200", "", 0, "--paths="},
                                          {"asian_option", "10000000", "100", "price: ", 8},
                                          {"autocallable", "1000000", "40", "price: ", 20},
                                          {"epidemic", "25000", "2", "share ", 0.003},
                                          {"exposure_profile", "1048576", "64", "", 0, "--paths="},
                                          {"heston_asian", "4000000", "40", "price: ", 7},
                                          {"insurer_capital", "4000000", "400", "", 0, "--years="},
                                          {"lorenz_ensemble", "300000", "8", "z: ", 9},
                                          {"lyapunov", "300000", "8", "share: ", 0.05},
                                          {"mandelbrot", "3000", "16", "area: ", 0.001},
                                          {"one_factor_credit", "1000000", "20", "loss: ", 6000},
                                          {"option_price", "1000000000", "1000", "price: ", 13},
                                          {"tail_loss", "10000000", "40", "capital: ", 22},
                                          {"tour", "", "-"},
                                          {"value_at_risk", "4000000", "40", "99%: ", 45000}};
    return kCases;
}

} // namespace

std::vector<Case> casesIn(const std::string& folder) {
    const std::string ending = ".ash";
    std::vector<Case> cases;
    for (const std::string& file : namesIn(folder)) {
        if (!file.ends_with(ending))
            continue;
        Case& added = cases.emplace_back(Case{file.substr(0, file.size() - ending.size())});
        for (const Case& sized : sizedCases()) {
            if (sized.name == added.name)
                added = sized;
        }
        if (has({"garch", "swap_exposure"}, added.name)) // they work on files beside them
            cases.pop_back();
    }
    if (cases.empty())
        throw std::runtime_error("there are no scripts in " + folder);
    return cases;
}

} // namespace gpu_check
