// How a job begins and ends.
#include "tests/mpi/job.h"

#include <chrono>
#include <csignal>
#include <thread>

using namespace test;
namespace fs = std::filesystem;

namespace {

constexpr const char* kEndless = R"(
    monte_carlo_risk(1e6, 0.5, 1);
    write_file("running", "yes");
    say monte_carlo_risk(1e15, 0.5, 1);)";

// Each rank leaves its process id in "pid.N".
const Words kNotingPid{"sh", "-c", R"(echo $$ > pid.$PMI_RANK$OMPI_COMM_WORLD_RANK; exec "$@")", "sh"};

// And its exit status in "status.N".
const Words kNotingStatus =
    Words{"sh", "-c", R"(trap : INT; "$@"; s=$?; echo $s > status.$PMI_RANK; exit $s)", "sh"} + kNotingPid;

void needHydra(const Site& site) {
    if (occurrences(run(site.launched({"--version"})).out, "HYDRA") == 0)
        skip("it needs MPICH's launcher, which lets every rank end by itself");
}

void awaitFile(const Site& site, const char* name) {
    for (int tries = 0; tries < 6000 && !fs::exists(site.path() / name); ++tries)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    REQUIRE(fs::remove(site.path() / name));
}

void signalRank(const Site& site, int rank, int number) {
    REQUIRE(kill(std::stoi(site.read("pid." + std::to_string(rank))), number) == 0);
}

std::string statuses(const Site& site) {
    return site.read("status.0") + site.read("status.1") + site.read("status.2");
}

// Of ashvm and the libraries, without any plugin but MPI's.
std::string copyOfAshvm(const Site& site, bool withPlugin) {
    fs::create_directories(site.path() / "copy/bin");
    fs::create_directories(site.path() / "copy/lib/pyre");
    for (const char* file : {"bin/ashvm", "lib/libpyre.so.1", "lib/pyre/libpyre-mpi.so"}) {
        if (withPlugin || occurrences(file, "mpi") == 0)
            fs::copy_file(buildDir() / file, site.path() / "copy" / file);
    }
    return site.path() / "copy/bin/ashvm";
}

} // namespace

TEST_CASE("only rank 0 reads and prints, from a file, -e and the prompt") {
    const Site site;
    Command command = site.job(3, site.script("say [input(), argv()[1]];") + Words{"word"});
    command.input = "line\n";
    CHECK(succeed(command) == "[\"line\", \"word\"]\n");
    CHECK(succeed(site.job(2, {program("ashvm"), "-e", "say 1;"})) == "1\n");
    command = site.job(2, {program("ashvm")}, kAllAway);
    command.input = "say matrix_mul([[2]], [3]);\nsay pyre_last().target;\n";
    CHECK(succeed(command) == "[6]\nmpi\n");
    const Outcome missing = run(site.job(2, {program("ashvm"), "missing.ash"}));
    CHECK(missing.status == 1);
    CHECK(occurrences(missing.err, "missing.ash") == 1);
}

TEST_CASE("without PYRE_MPI each process is on its own, and no plugin is opened") {
    const Site site;
    const Words script = site.script("say matrix_mul([[2]], [3]);");
    CHECK(succeed(site.job(2, script, {"PYRE_MPI"})) == "[6]\n[6]\n");
    CHECK(occurrences(run(site.alone(script, {"PYRE_MPI=off", "LD_DEBUG=files"})).err, "libpyre-mpi") == 0);
    const Outcome single = run(site.alone(script, {"PYRE_MPI=on", "UCX_TLS=self,sm", "LD_DEBUG=files"}));
    CHECK(single.out == "[6]\n");
    CHECK(occurrences(single.err, "libpyre-mpi") > 0);
}

TEST_CASE("a job that cannot start says why") {
    const Site site;
    const auto refusal = [&](const std::string& ashvm, const Words& environment) {
        const Outcome outcome =
            run(site.alone({ashvm, "-e", "say monte_carlo_risk(9, 0.5, 1);"}, environment));
        CHECK(outcome.status == 1);
        CHECK(outcome.out.empty());
        return outcome.err;
    };
    const std::string ashvm = program("ashvm");
    CHECK_THAT(refusal(ashvm, {"PYRE_MPI=yes"}), Contains("PYRE_MPI is 'yes', but it takes one of off, on"));
    CHECK_THAT(refusal(ashvm, {"PYRE_MPI=on", "PYRE_MPI_TIMEOUT=soon"}),
               Contains("PYRE_MPI_TIMEOUT is 'soon'"));
    CHECK_THAT(refusal(ashvm, {"PYRE_TARGETS=mpi"}), Contains("there is no other rank"));
    CHECK_THAT(refusal(ashvm, {"PYRE_MPI=on", "UCX_TLS=self,sm", "SLURM_STEP_NUM_TASKS=4"}),
               Contains("sees only this process"));
    CHECK_THAT(refusal(copyOfAshvm(site, false), {"PYRE_MPI=on"}),
               Contains("not built") && Contains("libpyre-mpi.so"));
}

TEST_CASE("ranks of different versions refuse to work together") {
    const Site site;
    const std::string other = copyOfAshvm(site, true);
    std::string library = site.read("copy/lib/libpyre.so.1");
    library.at(library.find(", rank protocol ") - 1) = 'x';
    site.write("copy/lib/libpyre.so.1", library);
    const Outcome outcome =
        run(site.job(2, {program("ashvm"), "-e", "say 1;", ":", "-n", "1", other, "-e", "say 1;"}));
    CHECK(outcome.status == 1);
    CHECK(outcome.out.empty());
    CHECK(occurrences(outcome.err, "ranks of different versions cannot work together") == 1);
    CHECK_THAT(outcome.err, Contains("rank 2 has Pyre ") && Contains("x, rank protocol"));
}

TEST_CASE("exit and an uncaught error end every rank with the script's status") {
    const Site site;
    needHydra(site);
    const Outcome exited =
        run(site.job(3, kNotingStatus + site.script("say matrix_mul([[2]], [3]); exit(7);"), kAllAway));
    CHECK(exited.status == 7);
    CHECK(exited.out == "[6]\n");
    CHECK(statuses(site) == "7\n7\n7\n");

    const Words script = site.script("say 1; say [][0];");
    const Outcome failed = run(site.job(3, kNotingStatus + script));
    CHECK(failed.status == 1);
    CHECK(failed.out == "1\n");
    CHECK(failed.err == run(site.alone(script)).err);
    CHECK(statuses(site) == "1\n1\n1\n");
}

TEST_CASE("Ctrl-C ends every rank, sent to the launcher or to rank 0") {
    const Site site;
    needHydra(site);
    const bool toLauncher = GENERATE(true, false);
    Process job(site.job(3, kNotingStatus + site.script(kEndless), kAllAway));
    awaitFile(site, "running");
    if (toLauncher)
        job.signal(SIGINT);
    else
        signalRank(site, 0, SIGINT);
    const Outcome outcome = job.wait();
    CAPTURE(toLauncher, outcome.out);
    // After a Ctrl-C of its own, Hydra at times exits with 0, whatever the ranks' statuses.
    CHECK((outcome.status == 130 || (toLauncher && outcome.status == 0)));
    CHECK(occurrences(outcome.err, "error: interrupted") == 1);
    CHECK(statuses(site) == "130\n130\n130\n");
}

TEST_CASE("a rank that is killed ends the job with a message") {
    const Site site;
    const int victim = GENERATE(0, 2);
    Process job(site.job(3, kNotingPid + site.script(kEndless), kAllAway));
    awaitFile(site, "running");
    signalRank(site, victim, SIGKILL);
    const Outcome outcome = job.wait();
    CHECK(outcome.status != 0);
    CHECK_THAT(outcome.out + outcome.err, Contains("signal 9") && !Contains("risky"));
}

TEST_CASE("a rank that falls silent ends the job, though the launcher sees nothing") {
    const Site site;
    const int victim = GENERATE(0, 2);
    Process job(site.job(3, kNotingPid + site.script(kEndless), kAllAway + Words{"PYRE_MPI_TIMEOUT=1.5"}));
    awaitFile(site, "running");
    signalRank(site, victim, SIGSTOP);
    const Outcome outcome = job.wait();
    CHECK(outcome.status != 0);
    CHECK_THAT(outcome.err, Contains("the job ends, since rank " + std::to_string(victim) + " on ") &&
                                Contains("has been silent for 1.5 s"));
}

TEST_CASE("a rank that stalls does not hold up a call") {
    const Site site;
    const std::string call = "say monte_carlo_risk(2e7, 0.3, 7).risky;";
    Process job(site.job(3, kNotingPid + site.script(R"(
        write_file("running", "yes");
        during not file_exists("stopped") { }
        )" + call + R"(write_file("done", "yes");)"),
                         kAllAway));
    awaitFile(site, "running");
    signalRank(site, 1, SIGSTOP);
    site.write("stopped", "");
    awaitFile(site, "done");
    signalRank(site, 1, SIGCONT);
    const Outcome outcome = job.wait();
    CHECK(outcome.status == 0);
    CHECK(outcome.out == succeed(site.alone({program("ashvm"), "-e", call})));
}

TEST_CASE("a rank that stops in the common start or end does not hold the job for ever") {
    const Site site;
    const auto [step, runs, message] = GENERATE(
        table<std::string, bool, std::string>({{"init", false, "has not come to its start within 5 s"},
                                               {"gathered", false, "rank 1 on "},
                                               {"finalize", true, "has not come to its end within 5 s"}}));
    const Outcome outcome = run(site.job(2, kStrictly + site.script("write_file(\"ran\", \"\");"),
                                         {"STRICT_STOP_AT=1 " + step, "PYRE_MPI_TIMEOUT=0.5"}));
    CAPTURE(step);
    CHECK(outcome.status != 0);
    CHECK(fs::exists(site.path() / "ran") == runs);
    CHECK_THAT(outcome.err, Contains("the job ends, since ") && Contains(message));
}

TEST_CASE("executables and bundles join, and those that cannot print once") {
    needPart("bin/kiln");
    const Site site;
    site.write("risk.ash", "say monte_carlo_risk(50000, 1, 1, forge() { yield random_normal(); }).mean;\n"
                           "say pyre_last().target;");
    site.write("plain.ash", "say 1;");
    const auto build = [&](const Words& words) { succeed(site.alone(Words{program("kiln")} + words)); };
    const std::string home = succeed(site.alone({program("ashvm"), "risk.ash"}));
    const std::string away = home.substr(0, home.find('\n')) + "\nmpi\n";
    build({"risk.ash"});
    CHECK(succeed(site.job(3, {"./risk"}, kAllAway)) == away);
    build({"risk.ash", "--bundle", "bundle"});
    CHECK(succeed(site.job(2, {"bundle/risk"}, kAllAway)) == away);
    build({"plain.ash"});
    CHECK(succeed(site.job(3, {"./plain"})) == "1\n");
    if (!std::string_view(ASH_SANITIZE).empty())
        return;
    build({"risk.ash", "--link=static"});
    const Outcome lonely = run(site.job(3, {"./risk"}));
    CHECK(lonely.out == home);
    CHECK(occurrences(lonely.err, "a static executable cannot use MPI") == 1);
}

TEST_CASE("a C program joins through pyre_mpi.h") {
    const Site site;
    const std::string alone = succeed(site.alone({C_CLIENT}));
    REQUIRE_THAT(alone, Catch::StartsWith("1 cpu "));
    CHECK(succeed(site.job(3, {C_CLIENT}, kAllAway)) == "3 mpi " + alone.substr(6));
}
