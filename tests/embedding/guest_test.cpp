// The VM in someone else's process.
#include "tests/embedding/loaded.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/skip.h"

#include <atomic>
#include <cfenv>
#include <chrono>
#include <csignal>
#include <future>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace test;

namespace {

constexpr const char* kLoops = R"(
    forge spin(started) { started(); during yes { attempt { local x = 1; } handle (e) {} } }
    forge count(n) { local total = 0; each i in range(n) { total += i % 7; } yield total; }
    forge model(started) { started(); yield monte_carlo_risk(1e15, 1, 1, forge() { yield random(); }); })";

ash_status noteStart(ash_vm*, void* started, const ash_value*, size_t, ash_value*) {
    *static_cast<std::atomic<bool>*>(started) = true;
    return ASH_OK;
}

bool hasLoadedJit() {
    return readFile("/proc/self/maps").find("/lib/ash/libash-native.so") != std::string::npos;
}

void onStackOf(size_t bytes, std::function<void()> body) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes);
    pthread_t thread{};
    const auto start = [](void* given) -> void* {
        (*static_cast<std::function<void()>*>(given))();
        return nullptr;
    };
    REQUIRE(pthread_create(&thread, &attributes, start, &body) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

} // namespace

TEST_CASE("output is captured, and exit and errors come back as reports") {
    const Loaded script("say 1; write_error(2);\nforge leave() { exit(3); }");
    CHECK((script.out == "1\n" && script.err == "2"));
    CHECK(script.tryCall("leave") == ASH_ERROR);
    CHECK_THAT(script.error(), Contains("tried to exit with status 3") && Contains("t.ash:2:"));

    const Loaded broken("local x = 1; say y;");
    CHECK(broken.status == ASH_ERROR);
    CHECK_THAT(broken.error(), Contains("error: undefined variable: y") && Contains("t.ash:1:18"));
    ash_value value{};
    CHECK(ash_get(broken.vm, "x", &value) == ASH_INVALID_ARGUMENT);
}

TEST_CASE("the library takes no signal, and exports only its header") {
    const auto handlers = [] {
        std::vector<void (*)(int)> found;
        for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGALRM, SIGXFSZ}) {
            struct sigaction action{};
            sigaction(number, nullptr, &action);
            found.push_back(action.sa_handler);
        }
        return found;
    };
    const auto before = handlers();
    const Loaded script("say matrix_mul([[1, 2]], [30, 6]);");
    CHECK(script.out == "[42]\n");
    CHECK(handlers() == before);

    const Outcome symbols =
        run({{"sh", "-c", R"(nm -D --defined-only "$0" | sed -n 's/.* [TDBWVu] //p' | sort)",
              buildDir() / "lib/libash.so"}});
    const Outcome declared =
        run({{"sh", "-c",
              R"(sed -n 's/^ASH_API .*\(ash_[a-z_]*\)(.*/&/; T; s/(.*/@@ASH_1/; s/.* //p' "$0" | sort)",
              sourceDir() / "embedding/include/ash.h"}});
    CHECK_THAT(declared.out, Contains("ash_open@@ASH_1\n"));
    CHECK(symbols.out == declared.out);
}

TEST_CASE("cancelling stops one VM and not its neighbour, and both go on") {
    const char* function = GENERATE("spin", "model");
    const Loaded first(kLoops), second(kLoops);
    std::atomic<bool> firstRuns = false, secondRuns = false;
    auto one = std::async(std::launch::async,
                          [&] { return first.tryCall(function, {first.function(noteStart, &firstRuns)}); });
    auto other = std::async(std::launch::async, [&] {
        return second.tryCall(function, {second.function(noteStart, &secondRuns)});
    });
    REQUIRE(await([&] { return firstRuns && secondRuns; }));
    usleep(500'000); // mostly long enough for machine code to take over
    ash_cancel(first.vm);
    CHECK(one.get() == ASH_CANCELLED);
    CHECK(ash_to_number(first.call("count", {ash_number(700'000)})) == 2'100'000);
    CHECK(other.wait_for(std::chrono::seconds(0)) == std::future_status::timeout);
    ash_cancel(second.vm);
    CHECK(other.get() == ASH_CANCELLED);
    ash_cancel(second.vm); // with no call in progress
    CHECK(ash_to_number(second.call("count", {ash_number(7)})) == 21);
}

TEST_CASE("VMs on many threads each have a JIT, which is found beside the library") {
    if (!std::filesystem::exists(buildDir() / "lib/ash/libash-native.so"))
        skip("the JIT is not built");
    const auto work = [] {
        bool right = true;
        for (int round = 0; round < 3; ++round) {
            const Loaded script(kLoops);
            for (int call = 0; call < 10; ++call)
                right = right && ash_to_number(script.call("count", {ash_number(1'400'000)})) == 4'200'000;
        }
        return right;
    };
    REQUIRE(await([&] {
        auto other = std::async(std::launch::async, work);
        CHECK((work() && other.get()));
        return hasLoadedJit();
    }));
}

TEST_CASE("a forked child goes on with a VM, whatever its JIT was doing") {
    const Loaded script(std::string(kLoops) + "forge wide() { yield sum(exp(range(1e6) * 0)); }");
    for (int round = 0; round < 8; ++round) {
        const auto works = [&] {
            return ash_to_number(script.call("count", {ash_number(1'400'000)})) == 4'200'000 &&
                   ash_to_number(script.call("wide")) == 1e6;
        };
        REQUIRE(works());
        const pid_t child = fork();
        if (child == 0) {
            const bool right = works();
            ash_close(script.vm);
            _exit(right ? 0 : 1);
        }
        int status = -1;
        waitpid(child, &status, 0);
        REQUIRE(status == 0);
    }
}

TEST_CASE("recursion overflows cleanly on the stack of whichever thread calls") {
    const Loaded script(R"(forge deep(n) { given n == 0 { yield 0; } yield map([n - 1], deep)[0] + 1; })");
    for (const size_t kibibytes : {64, 256, 1024, 8192}) {
        ash_status status = ASH_OK, loading = ASH_OK;
        onStackOf(kibibytes << 10, [&] {
            status = script.tryCall("deep", {ash_number(1e9)});
            loading = Loaded("say " + std::string(1'000'000, '(')).status;
        });
        CHECK((status == ASH_ERROR && loading == ASH_ERROR));
        CHECK_THAT(script.error(), Contains("stack overflow"));
    }
#if defined(NDEBUG)
    ash_value depth{};
    onStackOf(8 << 20, [&] { script.tryCall("deep", {ash_number(12'000)}, &depth); });
    CHECK(ash_to_number(depth) == 12'000);
#endif
}

TEST_CASE("the host's rounding mode changes no result, and is restored") {
    const Loaded script("forge third(x) { yield exact(x / 3); }");
    std::fesetround(FE_UPWARD);
    const ash_value third = script.call("third", {ash_number(1)});
    const volatile double one = 1;
    const volatile double roundedUp = one / 3;
    std::fesetround(FE_TONEAREST);
    CHECK(script.textOf(third) == "0.3333333333333333");
    CHECK(roundedUp > 1.0 / 3);
}
