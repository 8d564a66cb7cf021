// What a job prints, and where its work runs.
#include "tests/mpi/job.h"
#include "tests/support/transfers.h"

#ifdef SIMULATED_CUDA
#include "tests/simulated_cuda/environment.h"
#endif

#include <algorithm>
#include <cstdint>
#include <regex>
#include <sstream>

using namespace test;

namespace {

// Each result is printed whole or saved, so any bit shows. Where it ran goes to a file of its own.
constexpr const char* kEveryBuiltin = R"(
    local places = [];
    local saved = [];
    forge keep(result) { push(places, pyre_last().target); push(saved, result); }
    forge matrix(rows, columns) {
        yield map(range(rows), forge(i) { yield map(range(columns), forge(j) { yield sin(i * 7 + j) / (j + 1); }); });
    }
    local weights = map(range(300), forge(i) { yield 1 / (i + 1); });
    forge loss(i) {
        local total = 0;
        each k in range(3) { total += weights[(i + k) % 300] * exp(random_normal()); }
        yield total;
    }
    keep(matrix_mul(matrix(333, 37), matrix(37, 41)));
    keep(matrix_mul(matrix(5, 67), matrix(67, 401)));
    keep(matrix_mul([[3]], [[1 / 7]]));
    keep(chaos_iterate(map(range(20011), forge(i) { yield i * i / 3; }), 3));
    keep(monte_carlo_risk(3000001, 0.3, 7));
    keep(monte_carlo_risk(100003, 0.5, 7, loss));
    keep(estimate(100003, 7, forge(i) { yield [loss(i), random()]; },
                  {"quantiles": [0.5, 0.99], "tail_of": 0, "histogram": [0, 0.1, 1], "sampling": "sobol"}));
    keep(simulate(5003, 9, forge() { yield [random_normal(), random()]; }));
    keep(parallel_map(matrix(2001, 3), forge(row) { yield row[0] * weights[2] + log(2 + row[2]); }));
    keep(chaos_iterate(map(range(3001), forge(i) { yield i / 3001; }), 50, forge(x) { yield 3.9 * x * (1 - x); }));
    say saved;
    say [cholesky([[4, 2], [2, 3]]), solve([[4, 2], [2, 3]], [1, 7])];
    write_file("places.txt", join(places, " "));)";

// Of the lines that hold all of `parts`.
uint64_t sumOf(const std::string& trace, const std::string& field, const Words& parts) {
    uint64_t sum = 0;
    std::istringstream lines(trace);
    for (std::string line; std::getline(lines, line);) {
        if (std::ranges::all_of(parts, [&](const std::string& part) { return occurrences(line, part) > 0; }))
            sum += std::stoull(line.substr(line.find('"' + field + "\":") + field.size() + 3));
    }
    return sum;
}

} // namespace

TEST_CASE("sensitivities have the same bits on other ranks") {
    needKernels();
    const Site site;
    const Words script = site.script(readFile(sourceDir() / "tests/derivatives/same_bits.ash") +
                                     R"(write_file("places.txt", pyre_last().target);)");
    const std::string expected = succeed(site.alone(script, {"PYRE_KERNELS=off"}));
    CHECK(succeed(site.job(3, script, kAllAway)) == expected);
    CHECK(site.read("places.txt") == "mpi");
}

TEST_CASE("each builtin gives the same bits on 1, 2, 3 and 5 ranks") {
    needKernels();
    const Site site;
    const Words script = site.script(kEveryBuiltin);
    const std::string expected = succeed(site.alone(script, {"PYRE_KERNELS=off"}));
    REQUIRE(expected.size() > 500'000);
    CHECK((succeed(site.job(1, script, {"PYRE_KERNELS=require"})) == expected));
    for (const int ranks : {2, 3, 5}) {
        CAPTURE(ranks);
        CHECK((succeed(site.job(ranks, script, kAllAway)) == expected));
        CHECK(site.read("places.txt") == "mpi mpi mpi mpi mpi mpi mpi mpi mpi mpi");
    }
}

TEST_CASE("ranks reduce their own samples of an estimate") {
    needKernels();
    const Site site;
    const Words script{program("ashvm"), sourceDir() / "tests/estimate/traffic.ash", "3e7"};
    CHECK(succeed(site.job(3, script, kAllAway + Words{"PYRE_TRACE=run.jsonl"})) ==
          succeed(site.alone(script)));
    const uint64_t bytes = bytesReturned(site.read("run.rank0.jsonl"));
    CHECK(bytes > 0);
    CHECK(bytes < 30'000'000 * 4 * 8 / 100);
}

TEST_CASE("a long call is shared with the other ranks, and small ones stay at home") {
    needKernels();
    const Site site;
    const Words script = site.script(R"(
        forge model() { yield exp(random_normal()); }
        forge until_shared(compute) {
            local samples = 1e6;
            during yes {
                local result = compute(samples);
                given pyre_last().target == "cpu+mpi" { yield [samples, result]; }
                samples *= 2;
            }
        }
        forge fixed(n) { yield monte_carlo_risk(n, 0.5, 1); }
        forge modelled(n) { yield monte_carlo_risk(n, 2, 1, model); }
        local shared = [until_shared(fixed), until_shared(modelled)];
        each i in range(2000) {
            matrix_mul([[1, 2], [3, 4]], [i, 1]);
            assert(pyre_last().target == "cpu");
            modelled(2000);
            assert(pyre_last().target == "cpu");
        }
        say "say [monte_carlo_risk(" + str(shared[0][0]) + ", 0.5, 1), monte_carlo_risk(" + str(shared[1][0]) +
            ", 2, 1, forge() { yield exp(random_normal()); })];";
        say [shared[0][1], shared[1][1]];)");
    const std::string out = succeed(site.job(2, script, {"PYRE_TARGETS=cpu:1"}));
    const size_t lineEnd = out.find('\n');
    CHECK(succeed(site.alone({program("ashvm"), "-e", out.substr(0, lineEnd)})) == out.substr(lineEnd + 1));
    CHECK_THAT(site.read("profile.txt"), Contains(" mpi|1 other rank"));
}

TEST_CASE("an error in a remote sample is the one at home, and an endless later sample does not hide it") {
    needKernels();
    const Site site;
    const Words script = site.script(R"(
        local table = [1, 2, 3];
        forge risky(i) {
            given i == 40123 || i == 77000 { yield table[i]; }
            local x = 1;
            during i > 90000 && x > 0 { x += 1; }
            yield x;
        }
        attempt { monte_carlo_risk(100000, 1, 1, risky); } handle (e) { say e; }
        say sum(parallel_map(40000, risky));
        parallel_map(100000, risky);)");
    const Outcome expected = run(site.alone(script, {"PYRE_KERNELS=off"}));
    REQUIRE_THAT(expected.err, Contains("40123"));
    const Outcome outcome = run(site.job(4, script, kAllAway));
    CHECK(outcome.status == expected.status);
    CHECK(outcome.out == expected.out);
    CHECK_THAT(outcome.err, Catch::StartsWith(expected.err));
}

TEST_CASE("samples that outgrow their rows come home, and the rest stay away") {
    needKernels();
    const Site site;
    const Words script = site.script(R"(
        forge model(i) {
            local path = [];
            each k in range(i % 7001 == 5000 ? 100000 : 2) { push(path, random()); }
            yield path;
        }
        say sum(map(simulate(30000, 3, model), sum));)");
    const Outcome outcome = run(site.job(3, script, kAllAway + Words{"PYRE_TRACE=1"}));
    CHECK(outcome.out == succeed(site.alone(script, {"PYRE_KERNELS=off"})));
    CHECK(occurrences(outcome.err, "ran on host+mpi") == 1);
    CHECK_THAT(outcome.err, Contains("pyre: rank "));
}

TEST_CASE("samples that other ranks hand over run at home, in order") {
    needKernels();
    const Site site;
    const Words script = site.script(R"(
        forge model(i) {
            local x = random();
            given x < 0.01 { say i; }
            given i == 35000 { raise format("sample {}", i); }
            yield x;
        }
        say exact(monte_carlo_risk(30000, 0.5, 3, model));
        say exact(sum(simulate(30000, 3, model)));
        attempt { simulate(50000, 3, model); } handle (e) { say e; })");
    const Outcome outcome = run(site.job(3, script, kAllAway + Words{"PYRE_TRACE=1"}));
    CHECK(outcome.out == succeed(site.alone(script, {"PYRE_KERNELS=off"})));
    CHECK(occurrences(outcome.err, "ran on host+mpi") == 2);
}

TEST_CASE("the work of a rank without a device goes to the others, or stays at home") {
    const Site site;
    const Words script = site.script("say monte_carlo_risk(1e7, 0.3, 7).risky;");
    const Words useless = Words{":", "-n", "1", "env", "PYRE_TARGETS=cuda:15"} + script;
    CHECK(succeed(site.job(2, script + useless, kAllAway)) == succeed(site.alone(script)));
    const Outcome outcome = run(site.job(1, script + useless, kAllAway));
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Contains("rank 1 on ") && Contains("cuda:15"));
}

TEST_CASE("an operand of many messages arrives whole") {
    const Site site;
    const Words script = site.script(R"(
        local row = map(range(130), forge(j) { yield 1 / (j + 1); });
        local b = map(range(9001), forge(i) { yield map(row, forge(x) { yield x + i; }); });
        local long = map(range(9001), forge(i) { yield 1 / (i + 3); });
        say matrix_mul(map(range(130), forge(i) { yield long; }), b)[129];)");
    CHECK(succeed(site.job(3, script, kAllAway)) == succeed(site.alone(script)));
}

TEST_CASE("a job keeps the standard's rules, under a library that buffers nothing and finishes late") {
    needKernels();
    const Site site;
    const Words script = site.script(kEveryBuiltin);
    const Outcome outcome = run(site.job(3, kStrictly + script, kAllAway));
    CAPTURE(outcome.err);
    CHECK(outcome.status == 0);
    CHECK(occurrences(outcome.err, "strict MPI: all is well") == 3);
    CHECK(occurrences(outcome.err, "after 0 sends") == 0);
    CHECK((outcome.out == succeed(site.alone(script))));
}

TEST_CASE("a risk model's traffic grows with its pieces, and its data travels once") {
    needKernels();
    const Site site;
    const Words script = site.script(R"(
        local table = map(range(100000), forge(i) { yield i / 7; });
        monte_carlo_risk(4e8, 0.5, 1);
        monte_carlo_risk(3e7, 0.5, 1, forge(i) { yield table[i % 100000] * random(); });)");
    succeed(site.job(3, script, kAllAway + Words{"PYRE_TRACE=run.jsonl"}));
    const std::string home = site.read("run.rank0.jsonl");
    const std::string away = site.read("run.rank1.jsonl") + site.read("run.rank2.jsonl");
    const auto bytesOf = [&](const char* call) { return sumOf(home, "bytes", {"\"transfer\"", call}); };
    const size_t fixedPieces = occurrences(away, R"("op":"mc")"),
                 modelPieces = occurrences(away, R"("op":"kernel:)");
    CHECK(fixedPieces + modelPieces < 400);
    CHECK(bytesOf("\"call\":1,") > 0);
    CHECK(bytesOf("\"call\":1,") < 250 * (fixedPieces + 2));
    constexpr uint64_t kTableBytes = 800'000;
    CHECK(bytesOf("\"call\":2,") > kTableBytes);
    CHECK(bytesOf("\"call\":2,") < 2 * (kTableBytes + 20'000) + 4096 * modelPieces);

    CHECK_THAT(home, Contains(R"("rank":0,"ranks":3)"));
    CHECK_THAT(away, Contains(R"("rank":2,"ranks":3)"));
    succeed(site.alone({program("pyre"), "report", "--strict", "run.rank0.jsonl", "run.rank1.jsonl",
                        "run.rank2.jsonl", "--chrome", "run.json"}));
    CHECK_THAT(site.read("run.json"), Contains("run.rank0") && Contains("run.rank2"));
}

TEST_CASE("pyre info lists each rank's devices, and ranks divide the cores") {
    const Site site;
    const auto threadsIn = [](const std::string& text) {
        std::vector<int> threads;
        const std::regex count(R"((\d+) threads?  )");
        for (auto match = std::sregex_iterator(text.begin(), text.end(), count);
             match != std::sregex_iterator(); ++match)
            threads.push_back(std::stoi((*match)[1]));
        return threads;
    };
    const Words info{program("pyre"), "info"};
    const int cores = threadsIn(succeed(site.alone(info, {"PYRE_TARGETS=cpu"}))).at(0);
    const std::string out = succeed(site.job(2, info, {"PYRE_TARGETS=cpu"}));
    CHECK_THAT(out, Contains("Devices of rank 0 on ") && Contains("Devices of rank 1 on ") &&
                        Contains("1 other rank"));
    CHECK(occurrences(out, "Profile: ") == 1);
    const std::vector<int> threads = threadsIn(out);
    REQUIRE(threads.size() == 2);
    CHECK(threads[0] + threads[1] <= std::max(cores, 2));
}

#ifdef SIMULATED_CUDA
TEST_CASE("ranks divide the simulated cards, and each places its pieces on its own") {
    const Site site;
    const Words cards = simulatedCuda("devices=3") + Words{"PYRE_TARGETS=cuda"};
    const Words script = site.script(R"(
        each rank in pyre_info().ranks {
            say map(filter(rank.devices, forge(device) { yield device.usable; }), forge(device) { yield device.id; });
        })");
    CHECK(succeed(site.job(2, script, cards)) == "[\"cuda:0\", \"cuda:2\", \"mpi\"]\n[\"cuda:1\"]\n");

    const Words risk = site.script("say monte_carlo_risk(100001, 0.3, 7).risky;");
    const Outcome outcome =
        run(site.job(1, Words{"env", "PYRE_TARGETS=mpi"} + risk + Words{":", "-n", "1"} + risk,
                     cards + Words{"PYRE_TRACE=1"}));
    CHECK(outcome.out == succeed(site.alone(risk)));
    CHECK_THAT(outcome.err, Contains("pyre: rank 1: mc") && Contains("ran on cuda:0"));
}
#endif
