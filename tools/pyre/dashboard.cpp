// `pyre dashboard`. The server is a module, since cpp-httplib would add 6 ms to every other command.
#include "tools/pyre/commands.h"
#include "tools/pyre/server/server.h"
#include "tools/pyre/site.h"

#include "runtime/support/text.h"

#include <dlfcn.h>
#include <unistd.h>

#include <stdexcept>

namespace pyre {

namespace {

ServeFunction openServer() {
    const std::string path = installFolder() + "lib/pyre-tool/libdashboard.so";
    if (access(path.c_str(), F_OK) != 0)
        throw std::runtime_error(text("pyre dashboard needs its server, and {} is missing. Building it takes "
                                      "cpp-httplib (libcpp-httplib-dev): install it, then build again",
                                      path));
    void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = module ? dlsym(module, kServeSymbol) : nullptr;
    if (!entry)
        throw std::runtime_error(text("cannot load the dashboard's server: {}", dlerror()));
    return reinterpret_cast<ServeFunction>(entry);
}

} // namespace

int dashboard(Console& console, int port, bool openBrowser) {
    Site site("pyre dashboard");
    const ServeFunction serve = openServer();
    catchStopSignals();
    ServerPlan plan{.port = port,
                    .openBrowser = openBrowser,
                    .program = ownPath(),
                    .page = Site::servedPage(),
                    .script = std::move(site.script),
                    .style = std::move(site.style),
                    .stopping = [] { return stopSignal() != 0; }};
    plan.announce = [&](const std::string& link, int boundPort) {
        console.result(
            "dashboard", JsonObject().string("url", link).integer("port", boundPort),
            text("The dashboard is at {}\nOnly this link lets a browser in. Ctrl-C stops it.", link));
    };
    std::string failure;
    if (!serve(PYRE_VERSION, plan, failure))
        throw std::runtime_error(failure);
    console.result("stopped", JsonObject().integer("signal", stopSignal()), "Stopped.");
    return 128 + stopSignal();
}

} // namespace pyre
