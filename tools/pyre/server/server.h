// The dashboard's server, lib/pyre-tool/libdashboard.so, as `pyre` sees it.
#pragma once

#include <functional>
#include <string>

namespace pyre {

struct ServerPlan {
    int port = 0; // zero for any free one
    bool openBrowser = false;
    std::string program; // `pyre`, which runs the jobs
    std::string page, script, style;
    std::function<bool()> stopping;
    std::function<void(const std::string& link, int port)> announce{};
};

// Serves until `stopping` says so. False, with the reason in `failure`, if it cannot.
constexpr const char* kServeSymbol = "pyre_dashboard_serve";
using ServeFunction = bool (*)(const char* release, const ServerPlan& plan, std::string& failure);

} // namespace pyre
