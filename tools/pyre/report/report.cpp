// `pyre report`: streams each trace once, into the page's columns and the Trace Event export.
#include "tools/pyre/commands.h"
#include "tools/pyre/report/chrome_export.h"
#include "tools/pyre/report/line_parser.h"
#include "tools/pyre/report/open_calls.h"
#include "tools/pyre/report/packed_run.h"
#include "tools/pyre/site.h"

#include "runtime/support/text.h"
#include "runtime/trace/line.h"

#include <cstdio>
#include <cstring>
#include <deque>
#include <filesystem>
#include <functional>
#include <stdexcept>

namespace pyre {

namespace {

namespace fs = std::filesystem;

constexpr size_t kBlockBytes = 1 << 20;
constexpr size_t kMostLineBytes = 64 << 20;
constexpr uint64_t kBlocksBetweenProgress = 8;

bool sameFile(const std::string& a, const std::string& b) {
    std::error_code ignored;
    return fs::equivalent(a, b, ignored) ||
           fs::absolute(a, ignored).lexically_normal() == fs::absolute(b, ignored).lexically_normal();
}

class Report {
public:
    Report(Console& console, const ReportOptions& options) : console(console), options(options) {
        if (options.page.empty() && options.chrome.empty())
            pagePath = fs::path(options.traces.front()).filename().replace_extension(".html");
        for (const std::string& output : {pagePath, options.chrome}) {
            for (const std::string& trace : options.traces) {
                if (!output.empty() && sameFile(output, trace))
                    throw std::runtime_error(text("writing {} would overwrite the trace {}", output, trace));
            }
        }
        if (!pagePath.empty() && !options.chrome.empty() && sameFile(pagePath, options.chrome))
            throw std::runtime_error(text("-o and --chrome both name {}", pagePath));
        if (!pagePath.empty()) {
            site.emplace("pyre report");
            page.emplace(pagePath, base::SaveOptions{.isPrivate = true});
        }
        if (!options.chrome.empty())
            chrome.emplace(options.chrome);
    }

    void run() {
        for (const std::string& path : options.traces)
            read(path);
        uint64_t calls = 0;
        std::string json = R"({"runs":[)";
        for (const PackedRun& one : runs) {
            calls += one.count("call");
            if (page)
                one.appendJson(json += &one == &runs.front() ? "" : ",");
        }
        stopIfAsked();
        std::vector<std::string> written;
        JsonObject fields;
        if (site && page) {
            site->writePage(*page, "report", json += "]}");
            page->commit();
            written.push_back(pagePath);
            fields.string("html", pagePath);
        }
        if (chrome) {
            chrome->commit();
            written.push_back(options.chrome);
            fields.string("chrome", options.chrome);
        }
        console.result(
            "report", fields.integer("runs", runs.size()).integer("calls", calls).integer("damaged", damaged),
            text("Wrote {}: {} call{} in {} run{}", join(written, " and "), calls, calls == 1 ? "" : "s",
                 runs.size(), runs.size() == 1 ? "" : "s"));
    }

private:
    // The file that is being read.
    struct Source {
        std::string path;
        uint64_t line = 0, events = 0, damaged = 0;
        std::string firstDamage{};
    };

    void forEachLine(const std::string& path, const std::function<void(std::string_view)>& take) {
        const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "re"),
                                                                   std::fclose);
        if (!file)
            throw std::runtime_error(text("cannot read {}: {}", path, std::strerror(errno)));
        std::error_code sizeUnknown;
        const auto size = static_cast<double>(fs::file_size(path, sizeUnknown));
        std::string block(kBlockBytes, '\0'), begun;
        for (uint64_t blocks = 1; !std::feof(file.get()) && !std::ferror(file.get()); ++blocks) {
            const size_t got = std::fread(block.data(), 1, block.size(), file.get());
            stopIfAsked();
            if (blocks % kBlocksBetweenProgress == 0)
                console.progress("reading " + path, static_cast<double>(blocks * kBlockBytes) / size);
            std::string_view rest(block.data(), got);
            for (size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;
                 rest.remove_prefix(end + 1)) {
                take(begun.empty() ? rest.substr(0, end) : begun += rest.substr(0, end));
                begun.clear();
            }
            if (begun.size() <= kMostLineBytes)
                begun += rest;
        }
        if (std::ferror(file.get()))
            throw std::runtime_error(text("cannot read {}: {}", path, std::strerror(errno)));
        if (!begun.empty())
            take(begun);
    }

    void beginRun(const std::string& path) {
        // Without its folders, since a report is passed on, unless they are what tells two traces apart.
        const fs::path name = fs::path(path).filename();
        const auto alike = [&](const std::string& other) { return fs::path(other).filename() == name; };
        const std::string shown = std::ranges::count_if(options.traces, alike) > 1 ? path : name.string();
        runs.emplace_back(shown);
        if (chrome)
            chrome->beginRun(shown);
    }

    void takeLine(Source& source, std::string_view line) {
        ++source.line;
        if (line.empty() || line == "\r")
            return;
        std::string why =
            line.size() > kMostLineBytes ? "it is longer than 64 MiB" : parser.parse(line, event);
        if (!why.empty()) {
            if (options.strict)
                throw std::runtime_error(
                    text("{}:{}: this line is damaged: {}", source.path, source.line, why));
            runs.back().noteDamage(source.line, why);
            if (source.damaged++ == 0)
                source.firstDamage = text("line {}: {}", source.line, why);
            return;
        }
        if (!event.spec)
            return;
        if (event.spec->name == "trace") {
            if (const uint64_t version = event["version"].number; version != kTraceVersion)
                throw std::runtime_error(
                    text("{} is a trace of version {}, and this release reads version {}", source.path,
                         version, kTraceVersion));
            if (source.events > 0) { // traces that were joined into one file
                endRun();
                beginRun(source.path);
            }
        } else if (source.events == 0 && options.strict) {
            throw std::runtime_error(text("{}:{}: the trace lacks its header", source.path, source.line));
        }
        ++source.events;
        openCalls.note(event);
        if (event.spec->name != "begin" && event.spec->name != "running")
            add(event);
    }

    void add(const Event& sound) {
        runs.back().add(sound);
        if (chrome)
            chrome->add(sound);
    }

    void endRun() {
        LineParser ownParser; // `event` may be in use
        Event call;
        for (const std::string& line : openCalls.close()) {
            if (ownParser.parse(line, call).empty())
                add(call);
        }
    }

    void read(const std::string& path) {
        Source source{path};
        beginRun(path);
        forEachLine(path, [&](std::string_view line) { takeLine(source, line); });
        endRun();
        if (source.events == 0)
            throw std::runtime_error(
                text("{} is {}; a program writes one when run with PYRE_TRACE=FILE.jsonl", path,
                     source.line == 0 ? "empty, and so no trace" : "not a trace"));
        damaged += source.damaged;
        if (source.damaged > 0)
            console.warning(text("{}: skipped {} damaged line{} ({}{})", path, source.damaged,
                                 source.damaged == 1 ? "" : "s", source.damaged == 1 ? "" : "first ",
                                 source.firstDamage));
        if (runs.back().count("end") == 0)
            console.warning(text("{} has no last line: its program was killed, or is still running", path));
    }

    Console& console;
    const ReportOptions& options;
    std::string pagePath = options.page;
    std::optional<Site> site;
    std::optional<OutputFile> page;
    std::optional<ChromeExport> chrome;
    std::deque<PackedRun> runs;
    LineParser parser;
    Event event;
    OpenCalls openCalls;
    uint64_t damaged = 0;
};

} // namespace

int report(Console& console, const ReportOptions& options) try {
    catchStopSignals();
    Report(console, options).run();
    return 0;
} catch (const Stopped&) {
    console.result("stopped", JsonObject().integer("signal", stopSignal()), "Stopped. Nothing was written.");
    return 128 + stopSignal();
}

} // namespace pyre
