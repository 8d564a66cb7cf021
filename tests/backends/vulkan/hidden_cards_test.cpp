// Cards that a scheduler hides through a vendor's variable are hidden through Vulkan too.
#include "lavapipe.h"
#include "tests/simulated_cuda/environment.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <filesystem>
#include <regex>

using namespace test;
using Words = std::vector<std::string>;

namespace {

constexpr const char* kThreeNvidias = "VULKAN_SHIM_CARDS=0x10DE 3";

// Such as "vulkan:0 is card 2; ".
std::string usableCards(Words environment, const std::string& simulatedCudaFolder = "") {
    useLavapipe();
    environment.push_back("LD_LIBRARY_PATH=" + std::filesystem::path(VULKAN_SHIM).parent_path().string() +
                          ':' + simulatedCudaFolder);
    environment.insert(environment.begin(),
                       {"PYRE_SIMULATED_CUDA=devices=3", "PYRE_PROFILE=off", "ASAN_OPTIONS=detect_leaks=0"});
    const Outcome outcome = run({{program("pyre"), "info", "--json"}, environment});
    REQUIRE(outcome.status == 0);
    const std::regex usable(R"x("id": ?"(vulkan:\d)",\s*"name": ?"(card \d)",\s*"usable": ?true)x");
    std::string cards;
    for (std::sregex_iterator each(outcome.out.begin(), outcome.out.end(), usable), end; each != end; ++each)
        cards += each->format("$1 is $2; ");
    return cards;
}

} // namespace

TEST_CASE("CUDA_VISIBLE_DEVICES hides NVIDIA's cards from Vulkan, even where CUDA may not be used") {
    const std::string cuda = simulatedCudaFolder();
    const std::string targets = GENERATE("PYRE_TARGETS=", "PYRE_TARGETS=vulkan");
    CHECK(usableCards({kThreeNvidias, targets, "CUDA_VISIBLE_DEVICES=2"}, cuda) == "vulkan:0 is card 2; ");
    CHECK(usableCards({kThreeNvidias, targets, "CUDA_VISIBLE_DEVICES="}, cuda).empty());
    CHECK(usableCards({kThreeNvidias, targets, "CUDA_VISIBLE_DEVICES=-1"}, cuda).empty());
}

TEST_CASE("without CUDA, only a card that is named by its UUID stays visible") {
    const std::string noCuda = "PYRE_SIMULATED_CUDA=devices=0",
                      cuda = ASH_SIMULATED_CUDA_DIR; // NOLINT(*-string-init)
    CHECK(usableCards({kThreeNvidias, noCuda, "CUDA_VISIBLE_DEVICES=0"}, cuda).empty());
    CHECK(usableCards({kThreeNvidias, noCuda, "CUDA_VISIBLE_DEVICES=GPU-73696d75-6c61-7465-6420-31"}, cuda) ==
          "vulkan:0 is card 1; ");
}

TEST_CASE("each vendor's variables hide its own cards alone") {
    const std::string amds = "VULKAN_SHIM_CARDS=0x1002 3";
    CHECK(usableCards({amds, "CUDA_VISIBLE_DEVICES=", "ROCR_VISIBLE_DEVICES=0"}) == "vulkan:0 is card 2; ");
    CHECK(usableCards({amds, "ROCR_VISIBLE_DEVICES=0,2", "HIP_VISIBLE_DEVICES=1"}) == "vulkan:0 is card 0; ");
    CHECK(usableCards({amds, "ROCR_VISIBLE_DEVICES="}).empty());
    CHECK(usableCards({"VULKAN_SHIM_CARDS=0x10DE 1", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES="}) ==
          "vulkan:0 is card 0; ");
}

TEST_CASE("a call loads no Vulkan driver on a machine without a GPU, unless it is asked to") {
    useLavapipe();
    if (std::ranges::any_of(Words{"/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/kfd"},
                            [](const std::string& path) { return std::filesystem::exists(path); }))
        skip("this machine may have a GPU");
    const ScratchDir folder;
    const auto traceOf = [&](const std::string& setting, const std::string& work) {
        const std::string trace = folder.write("run.jsonl", "");
        const Outcome outcome = run({{program("ashvm"), "-e", work},
                                     {"VK_ICD_FILENAMES", "PYRE_TRACE=" + trace,
                                      "PYRE_PROFILE=" + (folder.path() / "profile.txt").string(), setting,
                                      "ASAN_OPTIONS=detect_leaks=0"}});
        REQUIRE(outcome.status == 0);
        return readFile(trace);
    };
    const std::string heavy = traceOf("PYRE_TARGETS=", "monte_carlo_risk(1e9, 0.5, 1);");
    CHECK_THAT(heavy, Catch::Contains("/dev has no file of a GPU") && !Catch::Contains("llvmpipe"));
    CHECK_THAT(traceOf("PYRE_TARGETS=vulkan", "monte_carlo_risk(100, 0.5, 1);"), Catch::Contains("llvmpipe"));
}
