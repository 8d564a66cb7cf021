// The routes, and the server's life.
#include "tools/pyre/server/server.h"

#include "tools/pyre/server/bounded_server.h"
#include "tools/pyre/server/child.h"
#include "tools/pyre/server/gate.h"
#include "tools/pyre/server/jobs.h"
#include "tools/pyre/server/state.h"

#include "runtime/support/json.h"
#include "runtime/support/text.h"

#include <stdexcept>

namespace pyre {

namespace {

using httplib::Request;
using httplib::Response;
using namespace std::chrono_literals;

constexpr const char* kJson = "application/json";

const httplib::Headers kAlways{
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
     "font-src data:; img-src data:; frame-ancestors 'none'; base-uri 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"}};

constexpr const char* kLockedPage = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>Pyre dashboard</title>
<h1>This address needs its token</h1>
<p>Open the link that <code>pyre dashboard</code> printed in its terminal. It ends in <code>?token=</code> and a
secret, which is new each time that the dashboard starts. A bookmark works again once you have.</p>
<p>If that terminal is gone, end the dashboard and run <code>pyre dashboard</code> again.</p>
)";

void refuse(Response& response, int status, std::string_view why) {
    response.status = status;
    response.set_content(JsonObject().string("error", why).dump(), kJson);
}

void refuseStranger(const Request& request, Response& response) {
    response.status = 401;
    if (request.path.starts_with("/api/"))
        refuse(response, 401, "open the link that `pyre dashboard` printed in its terminal");
    else
        response.set_content(kLockedPage, "text/html; charset=utf-8");
}

class Dashboard {
public:
    explicit Dashboard(const ServerPlan& plan)
        : plan(plan), port(server.bindToLoopback(plan.port)), gate(port), jobs(plan.program),
          searches(plan.program) {}

    void run() {
        // In a child, so that the server holds no GPU and a driver's fault cannot take it down.
        searches.start({"info"});
        while (searches.running() && !plan.stopping())
            std::this_thread::sleep_for(2ms);
        if (plan.stopping())
            return;
        if (searches.info().empty())
            throw std::runtime_error(searches.failure());

        addRoutes();
        std::atomic<bool> ended = false;
        plan.announce(gate.link(), port);
        if (plan.openBrowser)
            openInBrowser(gate.passingLink());
        std::thread listener([&] {
            server.listen_after_bind();
            ended = true;
        });
        while (!ended && !(server.is_running() && plan.stopping()))
            std::this_thread::sleep_for(20ms);
        stopJobs();
        server.stop();
        listener.join();
        if (!plan.stopping())
            throw std::runtime_error(text("port {} takes no more connections", port));
    }

private:
    // False, with the response made, if the request goes no further.
    bool admit(const Request& request, Response& response) {
        const std::string host = request.get_header_value("Host");
        const std::optional<uint64_t> length =
            parseNumber<uint64_t>(request.get_header_value("Content-Length"));
        const bool invited = request.method == "GET" && request.path == "/" && request.has_param("token");
        if (request.get_header_value_count("Host") != 1 || !gate.knowsHost(host))
            refuse(response, 403,
                   text("this dashboard answers only to 127.0.0.1:{0} and localhost:{0}", port));
        else if (request.has_header("Origin") && (request.get_header_value_count("Origin") != 1 ||
                                                  request.get_header_value("Origin") != "http://" + host))
            refuse(response, 403, "other sites may not use this dashboard");
        else if (!length || request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding"))
            refuse(response, 400, "a request's body is plain, and of a stated length");
        else if (*length > kMostBodyBytes)
            refuse(response, 413, text("a request's body has at most {} bytes", kMostBodyBytes));
        else if (invited && gate.takesToken(request.get_param_value("token")))
            response.set_header("Set-Cookie", gate.cookie());
        else if (!gate.takesCookies(request.get_header_value("Cookie")))
            refuseStranger(request, response);
        return response.body.empty();
    }

    bool startJob(std::vector<std::string> arguments) {
        const std::lock_guard held(starting);
        Jobs& runner = arguments[0] == "info" ? searches : jobs;
        return !jobs.running() && !searches.running() && runner.start(std::move(arguments));
    }

    bool stopJobs() { return jobs.stop() || searches.stop(); }

    void addFile(const char* pattern, const std::string& contents, const char* type) {
        server.Get(pattern, [&contents, type](const Request&, Response& response) {
            response.set_content(contents, text("{}; charset=utf-8", type));
        });
    }

    void addRoutes() {
        using Outcome = httplib::Server::HandlerResponse;
        server.set_default_headers(kAlways);
        server.set_pre_routing_handler([this](const Request& request, Response& response) {
            return admit(request, response) ? Outcome::Unhandled : Outcome::Handled;
        });
        server.set_exception_handler(
            [](const Request&, Response& response, const std::exception_ptr& thrown) {
                try {
                    std::rethrow_exception(thrown);
                } catch (const std::invalid_argument& error) {
                    refuse(response, 400, error.what());
                } catch (const std::exception& error) {
                    refuse(response, 500, error.what());
                }
            });

        addFile("/", plan.page, "text/html");
        addFile(R"(/app\.js)", plan.script, "text/javascript");
        addFile(R"(/app\.css)", plan.style, "text/css");
        server.Get("/api/state", [this](const Request&, Response& response) {
            response.set_content(state.now(searches.info()), kJson);
        });
        server.Get("/api/history", [this](const Request&, Response& response) {
            response.set_content(state.history(searches.info()), kJson);
        });
        server.Get("/api/stamp", [this](const Request&, Response& response) {
            response.set_content(
                state.stamps(searches.info()).integer("job", jobs.stamp() + searches.stamp()).dump(), kJson);
        });
        server.Get("/api/job", [this](const Request& request, Response& response) {
            const std::optional<uint64_t> since =
                request.has_param("since") ? parseNumber<uint64_t>(request.get_param_value("since")) : 0;
            if (!since)
                throw std::invalid_argument("`since` is a whole number");
            response.set_content(jobs.report(*since, searches), kJson);
        });
        server.Post("/api/job", [this](const Request& request, Response& response) {
            if (startJob(jobArguments(request.body)))
                response.set_content(jobs.report(0, searches), kJson);
            else
                refuse(response, 409, "a job is running already; stop it first");
        });
        server.Post("/api/job/stop", [this](const Request&, Response& response) {
            response.set_content(JsonObject().boolean("stopping", stopJobs()).dump(), kJson);
        });
    }

    const ServerPlan& plan;
    BoundedServer server;
    const int port;
    Gate gate;
    std::mutex starting;
    Jobs jobs;
    Jobs searches; // for devices. They are kept apart, so that one does not replace the latest verdict
    State state;
};

} // namespace

} // namespace pyre

extern "C" [[gnu::visibility("default")]] bool
pyre_dashboard_serve(const char* release, const pyre::ServerPlan& plan, std::string& failure) try {
    if (release != std::string_view(PYRE_VERSION))
        throw std::runtime_error(
            pyre::text("this tool is release {}, but the dashboard's server is {}", release, PYRE_VERSION));
    pyre::Dashboard(plan).run();
    return true;
} catch (const std::exception& error) {
    failure = error.what();
    return false;
}
