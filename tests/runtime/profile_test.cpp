#include "base/cgroup.h"
#include "runtime/profile/profile.h"
#include "tests/support/scratch.h"

#include <catch2/catch.hpp>

#include <cmath>
#include <random>

using namespace pyre;

namespace {

const std::string kProfile = "pyre-profile 1\n"
                             "search 7 0.05 cuda|host|Some CPU\n"
                             "seen cuda:0 - 0 cuda|Some GPU|1\n"
                             "device 8 0 0 cpu|Some CPU|one thread\n"
                             "rate matmul 64 32 16 1.5e-06 1 4\n"
                             "rate chaos 1000 42 1 2e-05 0.75 1\n"
                             "device 9 0.25 2 cuda|Some GPU|1\n"
                             "rate mc 1000000 1 1 0.001 1 12\n";

Profile newsOf(const std::string& key, const Work& work, double seconds) {
    Profile news;
    news.devices[key].learned.rates.learn(work, seconds);
    return news;
}

} // namespace

TEST_CASE("a profile of version 1 reads and writes back unchanged") {
    Profile profile = parseProfile(kProfile);
    CHECK(profileText(profile) == kProfile);
    CHECK(profile.devices["cpu|Some CPU|one thread"].learned.rates.cells(Op::Chaos).at(0).work() == 31500);
    CHECK(parseProfile("pyre-profile 2" + kProfile.substr(14)).devices.empty());
}

TEST_CASE("a cut profile keeps its whole lines") {
    for (size_t length = kProfile.find('\n') + 1; length <= kProfile.size(); ++length) {
        const std::string cut = kProfile.substr(0, length);
        CHECK(profileText(parseProfile(cut)) == cut.substr(0, cut.rfind('\n') + 1));
    }
}

TEST_CASE("rates after a damaged device line are not given to another device") {
    std::string damaged = kProfile;
    damaged[damaged.find("device 9")] = '#';
    Profile profile = parseProfile(damaged);
    REQUIRE(profile.devices.size() == 1);
    CHECK(profile.devices.begin()->second.learned.rates.cells(Op::MonteCarlo).empty());
}

TEST_CASE("whatever is done to a profile, its estimates stay numbers") {
    std::mt19937 random(5);
    const std::string pieces[] = {
        "0", "-", "9", " ", "\n", "e99", "nan", "inf", "99999999999999999999", std::string(1, '\0')};
    for (int attempt = 0; attempt < 3000; ++attempt) {
        std::string damaged = kProfile;
        for (int edit = 0; edit < 3; ++edit)
            damaged.replace(15 + random() % (damaged.size() - 15), random() % 3,
                            pieces[random() % std::size(pieces)]);
        for (const auto& [key, device] : parseProfile(damaged).devices) {
            for (const Op op : kOps) {
                const Estimate estimate = device.learned.rates.estimate(Work::typical(op, 1e7));
                if (!std::isfinite(estimate.seconds) || estimate.seconds == 0)
                    FAIL(damaged);
            }
        }
    }
}

TEST_CASE("saving merges with what others saved") {
    const Work work = Work::monteCarlo(1000000);
    Profile saved = parseProfile(kProfile);
    saved.absorb(newsOf("cuda|Some GPU|1", work, 0.002), 100);
    const Learned& learned = saved.devices["cuda|Some GPU|1"].learned;
    CHECK(learned.rates.find(work)->samples == 13);
    CHECK(learned.rates.find(work)->seconds == Approx(0.00106).epsilon(0.01));
    CHECK(learned.startSeconds == 0.25);
    CHECK(saved.devices.size() == 2);
}

TEST_CASE("a profile's size is bounded, and the oldest devices go first") {
    Profile saved;
    for (uint64_t index = 0; index < 100; ++index)
        saved.absorb(newsOf(std::to_string(index), Work::monteCarlo(5), 1e-6), 100);
    CHECK(saved.devices.size() == kMostProfileEntries);
    CHECK(saved.devices.contains("99"));
    CHECK(!saved.devices.contains("67"));

    Rates rates;
    for (uint64_t index = 0; index < 4096; ++index) {
        const Work work = Work::matmul(1 << index % 16, 1 << index / 16 % 16, 1 << index / 256);
        rates.learn(work, 1e-7 + work.units() * 1e-10);
    }
    CHECK(rates.cells(Op::Matmul).size() == Rates::kMostCells);
}

TEST_CASE("the tightest cgroup quota counts") {
    const test::ScratchDir mount;
    mount.write("cpu.max", "max 100000\n");
    mount.write("jobs/cpu.max", "250000 100000\n");
    mount.write("jobs/one/cpu.max", "800000 100000\n");
    mount.write("cpu/old/cpu.cfs_quota_us", "50000\n");
    mount.write("cpu/old/cpu.cfs_period_us", "100000\n");
    mount.write("cpu/cpu.cfs_quota_us", "-1\n");
    mount.write("cpu/cpu.cfs_period_us", "100000\n");
    CHECK(base::cpuQuota("0::/jobs/one\n", mount.path()) == 3);
    CHECK(base::cpuQuota("0::/\n", mount.path()) == 0);
    CHECK(base::cpuQuota("3:cpuset:/old\n2:cpu,cpuacct:/\n", mount.path()) == 0);
    CHECK(base::cpuQuota("2:cpu,cpuacct:/old\n0::/jobs\n", mount.path()) == 1);
    CHECK(base::cpuQuota("nonsense", mount.path()) == 0);

    mount.write("jobs/memory.max", "5000\n");
    mount.write("jobs/one/memory.max", "max\n");
    mount.write("memory/old/memory.limit_in_bytes", "4000\n");
    CHECK(base::memoryLimit("0::/jobs/one\n", mount.path()) == 5000);
    CHECK(base::memoryLimit("4:memory:/old\n0::/jobs\n", mount.path()) == 4000);
    CHECK(base::memoryLimit("0::/\n", mount.path()) == SIZE_MAX);
}
