// Machine code trusts the result types in a builtin's entry, and kernels trust its arity. So every builtin is
// called here, and held to both.
#include "compiler/bytecode/ash_builtins.h"
#include "compiler/bytecode/compiler.h"
#include "stdlib/builtins.h"
#include "tests/support/scratch.h"
#include "vm/callback.h"
#include "vm/text.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>

using namespace ash;

namespace {

constexpr const char* kSetUp = R"(
local xs = [3, 1, 2];
local rows = [[2, 1], [1, 3]];
local records = [{"a": 1}, {"a": 2}];
local space = {"x": [1], "value": 1, "low": [0], "high": [2], "typical": [1], "calls": 0};
local wide_space = {"start": zeros(7), "low": zeros(7) - 1, "high": zeros(7) + 1, "calls": 0, "most_calls": 9, "takes_differences": no};
forge same(x) { yield x; }
forge gap(a, b) { yield a - b; }
write_file(dir + "/old.csv", "a,b\n1,2\n3,4\n");
)";

// The builtins that a row's calls are for, and the arguments of each call. The calls must succeed, and
// include one with the fewest arguments and one with the most.
struct Calls {
    std::string builtins;
    std::vector<std::string> arguments;
};

const Calls kCalls[] = {
    {"len", {"xs", R"("abc")", "records[0]"}},
    {"type str exact", {"1", "xs", "none", R"("a")", "same"}},
    {"num", {R"("1")", R"("1", none)", R"("x", xs)"}},
    {"sqrt abs floor ceil is_nan exp log log2 log10 sin cos tan asin acos atan tanh erf normal_cdf "
     "normal_quantile log1p expm1 erfc sinh cosh log_gamma normal_pdf",
     {"0.5", "-1", "0 / 0", "rows"}},
    {"round", {"0.5", "xs", "0.25, 1"}},
    {"pow atan2 hypot t_cdf t_quantile gamma_cdf gamma_quantile poisson_cdf poisson_quantile",
     {"0.5, 3", "0.5, xs"}},
    {"beta_cdf beta_quantile binomial_cdf binomial_quantile", {"0.5, 3, 0.5", "0.5, xs, 0.5"}},
    {"min max", {"1", "xs", "1, 2, 3", "xs, 2"}},
    {"fma", {"1, 2, 3", "xs, 2, 3"}},
    {"where", {"xs > 1, xs, none"}},
    {"select _select", {"xs, xs > 1", "rows, [0]"}},
    {"concat _concat", {"xs, rows"}},
    {"reverse diff cumsum cumprod argmin argmax _reverse _diff _cumsum _cumprod _argmin _argmax _argsort "
     "_as_numbers "
     "median shuffled _triangle_of",
     {"xs", "rows"}},
    {"argsort random_choice", {"xs"}},
    {"_first_least", {"xs, 1"}},
    {"group_by", {R"(records, "a")", "xs, same"}},
    {"correlation", {"rows", "xs, xs"}},
    {"_expect", {R"(xs, "array", "xs")"}},
    {"least_squares", {"rows, [1, 2]"}},
    {"eigen nearest_correlation table", {"rows"}},
    {"find_root", {"same, -1, 2"}},
    {"integrate", {"same, 0, 1", "same, 0, 1, {}"}},
    {"interpolate", {"[0, 4], [0, 1], 1", "[0, 4], [0, 1], xs, {}"}},
    {"minimize", {"abs, 1", "abs, 1, {}"}},
    {"fit", {"same, xs", "same, xs, {}"}},
    {"_check_options", {"{}, []"}},
    {"_option", {R"({}, "a", 1)"}},
    {"_search_space", {"xs, none"}},
    {"_shaped_like", {"1, xs", "xs, xs", "records[0], xs"}},
    {"_differences", {"sum, space, [1], 1, 0, 1"}},
    {"_simplex_search", {"len, space"}},
    {"days_between", {R"("2027-01-31", "2027-02-01")", R"("2027-01-31", ["2027-02-01"])"}},
    {"add_days add_months", {R"("2027-01-31", 1)", R"("2027-01-31", xs)"}},
    {"weekday", {R"("2027-01-31")"}},
    {"year_fraction", {R"("2027-01-31", "2027-02-01", "30/360")"}},
    {"parse_options", {"records[0]"}},
    {"random_exponential random random_normal argv clock input pyre_info pyre_last", {""}},
    {"random_int random_gamma random_t random_poisson random_seed random_stream exit identity", {"3"}},
    {"random_binomial random_beta", {"5, 0.5"}},
    {"push", {"xs, none"}},
    {"pop", {"xs", "rows"}},
    {"insert slice", {"xs, 0, 1"}},
    {"delete", {"xs, 0", R"(records[0], "a")"}},
    {"keys values _first_key _walk_keys", {"records[0]"}},
    {"has", {R"(records[0], "a")"}},
    {"map filter", {"xs, same", "[], same"}},
    {"reduce", {"xs, gap, 0", "[], gap, none"}},
    {"sort", {"xs", "xs, gap"}},
    {"range", {"0", "1, 3", "1, 5, 2"}},
    {"linspace", {"0, 1, 3"}},
    {"zeros", {"2", "2, 2"}},
    {"transpose", {"rows", "[]"}},
    {"column", {"rows, 0", R"(records, "a")"}},
    {"sum mean std", {"xs", "rows", "[1]"}},
    {"covariance", {"xs", "rows", "xs, xs"}},
    {"dot", {"xs, xs"}},
    {"_by_column", {"xs, len", "rows, len"}},
    {"_spread", {"xs", "xs, 1, 2"}},
    {"quantile", {"xs, 0.5", "xs, [0.1, 0.9]"}},
    {"expected_shortfall", {"xs, 0.5", "rows, 0.5"}},
    {"histogram", {"xs, 2", "xs, [0, 5]", "xs, 2, 0, 5"}},
    {"cholesky", {"rows"}},
    {"sensitivities", {"3, 1, 2, same", R"(3, 1, xs, sum, {"method": "bump"})"}},
    {"gradient", {"same, 1", "sum, xs", "forge(p) { yield p.a; }, records[0]"}},
    {"smooth_step", {"0.1, 1", "xs, 9"}},
    {"_slopes", {"sum, xs, none", "same, xs, 3", "floor, 1, none", "sqrt, 0, none"}},
    {"_exact_slopes", {"sum, wide_space, zeros(7), none", "floor, space, [1], none"}},
    {"_as_root_of", {"same, 0"}},
    {"solve matrix_mul", {"rows, rows", "rows, [1, 2]"}},
    {"chr", {"65"}},
    {"ord upper lower trim", {R"(" a")"}},
    {"split indexOf contains starts_with ends_with", {R"("a,b", ",")", R"("a", "a")"}},
    {"join", {R"(["a", "b"], ",")"}},
    {"substring", {R"("abc", 0, 2)"}},
    {"replace", {R"("abc", "b", "x")"}},
    {"repeat", {R"("a", 2)"}},
    {"read_file", {R"(dir + "/old.csv")"}},
    {"write_file append_file", {R"(dir + "/new", "a")"}},
    {"file_exists delete_file make_dir", {R"(dir + "/old.csv")", R"(dir + "/new")"}},
    {"rename_file", {R"(dir + "/old.csv", dir + "/new")", R"(dir + "/missing", dir + "/new")"}},
    {"list_dir", {"dir"}},
    {"read_csv read_matrix", {R"(dir + "/old.csv")", R"(dir + "/old.csv", {})"}},
    {"write_csv write_matrix", {R"(dir + "/new.csv", rows)", R"(dir + "/new.csv", rows, {})"}},
    {"parse_json", {R"("1")", R"("null")", R"("true")", R"("[]")", R"("\"a\"")", R"("{}", {})"}},
    {"to_json", {"xs", "none, {}"}},
    {"plot_line plot_scatter", {R"(dir + "/a.svg", xs)", R"(dir + "/a.svg", xs, xs, {})"}},
    {"plot_histogram", {R"(dir + "/a.svg", xs)", R"(dir + "/a.svg", xs, {})"}},
    {"plot_heatmap", {R"(dir + "/a.png", rows)", R"(dir + "/a.png", rows, {})"}},
    {"format", {R"("a")", R"("{} {}", 1, xs)"}},
    {"write say_error write_error", {R"("")"}},
    {"env", {R"("PYRE_PROFILE")", R"("ASH_NOT_SET")", R"("ASH_NOT_SET", xs)"}},
    {"assert", {"yes", R"(1, "why")"}},
    {"assert_equal", {"xs, xs", "1, 1.5, 1"}},
    {"chaos_iterate", {"xs, 2", "xs, 2, same", "rows, 2, same"}},
    {"monte_carlo_risk", {"10, 0.5", "10, 0.5, 1", "10, 0.5, 1, same"}},
    {"parallel_map", {"xs, same", "0, same"}},
    {"estimate", {"3, 1, same", R"(3, 1, same, {"quantiles": [0.5]})"}},
    {"brownian_path", {"[]", "[1, 2]"}},
    {"simulate", {"3, 1, same"}},
    {"pyre_plan", {R"("mc", 10)", R"("matmul", 2, 2, 2)"}},
};

std::vector<std::string> callsOf(const Builtin& builtin) {
    for (const Calls& calls : kCalls)
        if ((" " + calls.builtins + " ").find(" " + std::string(builtin.name()) + " ") != std::string::npos)
            return calls.arguments;
    return {};
}

struct Outcome {
    size_t arguments = 0;
    TypeSet type = 0;  // none at all if it ended the script
    std::string error; // empty unless it raised
};

// For the call in progress.
struct Trial {
    const Builtin* builtin = nullptr;
    size_t count = 0;
    Outcome outcome{};
} trial;

// Scripts cannot name private builtins, so this passes its first arguments on.
Value forward(const BuiltinCall& call) {
    Vm& vm = call.vm;
    const Arguments arguments = call.args.first(std::min(trial.count, call.args.size()));
    vm.draws.inModel = trial.builtin->name() == "random_stream";
    const Value result = callIndirectly(vm, vm.program.valueOf(*trial.builtin), arguments);
    trial.outcome = {arguments.size(), result.isFailed() ? TypeSet{0} : setOf(result.type()), ""};
    if (result.isFailed() && vm.failure.kind != Failure::Kind::Exit)
        trial.outcome.error = describe(vm.failure.value);
    return Value::none();
}

constexpr Builtin kForward[] = {{"forward(arguments...)", "", forward, {0, Arity::kUnlimited}, kNones}};

Outcome outcomeOf(const Builtin& builtin, const std::string& arguments, size_t count = SIZE_MAX) {
    std::vector<BuiltinGroup> groups(standardBuiltins().begin(), standardBuiltins().end());
    groups.push_back({"Tests", kForward});
    Vm vm(groups);
    if (builtin.traits.source)
        compileAshBuiltins(vm, {&builtin});
    const test::ScratchDir dir;
    trial = {&builtin, count};
    const std::string script =
        "local dir = \"" + dir.path().string() + "\";" + kSetUp + "forward(" + arguments + ");";
    REQUIRE(!run(vm, Compiler(vm, Compiler::Mode::Script).compile({"t.ash", script})).isFailed());
    return trial.outcome;
}

void checkOtherCountsRaise(const Builtin& builtin, const std::string& arguments, size_t count) {
    if (count == builtin.arity.least && count > 0)
        CHECK(!outcomeOf(builtin, arguments, count - 1).error.empty());
    if (count != builtin.arity.most)
        return;
    for (const char* extra : {"1", "{}", "xs", "same"}) {
        CAPTURE(extra);
        CHECK(!outcomeOf(builtin, (count == 0 ? "" : arguments + ", ") + extra).error.empty());
    }
}

} // namespace

TEST_CASE("every builtin takes the arguments and gives the types that its entry declares") {
    setenv("PYRE_PROFILE", "off", 1);
    setenv("PYRE_TARGETS", "cpu", 1);
    REQUIRE(std::freopen("/dev/null", "r", stdin));
    std::set<std::string_view> names;
    for (const BuiltinGroup& group : standardBuiltins()) {
        for (const Builtin& builtin : group.builtins) {
            INFO(builtin.signature << " (a new builtin needs a row in kCalls)");
            CHECK(names.insert(builtin.name()).second);
            std::set<size_t> counts;
            for (const std::string& arguments : callsOf(builtin)) {
                CAPTURE(arguments);
                const Outcome outcome = outcomeOf(builtin, arguments);
                CHECK_THAT(outcome.error, Catch::Equals(""));
                CHECK(builtin.arity.allows(outcome.arguments));
                CHECK((outcome.type & ~builtin.resultsFor(outcome.arguments)) == 0);
                if (counts.insert(outcome.arguments).second)
                    checkOtherCountsRaise(builtin, arguments, outcome.arguments);
            }
            CHECK(counts.contains(builtin.arity.least));
            CHECK((builtin.arity.most == Arity::kUnlimited || counts.contains(builtin.arity.most)));
        }
    }
}
