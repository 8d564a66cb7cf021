#include "tools/pyre/site.h"

#include "base/files.h"
#include "runtime/support/text.h"

#include <climits>
#include <stdexcept>
#include <unistd.h>

namespace pyre {

namespace {

constexpr size_t kMostAssetBytes = 16 << 20;

constexpr const char* kHead = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>Pyre</title>
)";

constexpr const char* kOffline =
    R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; )"
    R"(style-src 'unsafe-inline'; font-src data:; img-src data:">)";

std::string body(std::string_view kind) {
    return text("</head>\n<body>\n<div id=\"root\" data-kind=\"{}\"></div>\n"
                "<noscript>This page needs JavaScript.</noscript>\n",
                kind);
}

// JSON has a '<' only inside strings, where the escape means the same and cannot end the element.
void writeInert(OutputFile& file, std::string_view json) {
    for (size_t found = 0; (found = json.find('<')) != std::string_view::npos;
         json.remove_prefix(found + 1)) {
        file.write(json.substr(0, found));
        file.write("\\u003c");
    }
    file.write(json);
}

} // namespace

std::string ownPath() {
    char path[PATH_MAX];
    const ssize_t length = readlink("/proc/self/exe", path, sizeof path);
    if (length <= 0)
        throw std::runtime_error("cannot find this program's own path in /proc");
    return {path, static_cast<size_t>(length)};
}

std::string installFolder() {
    const std::string bin = base::folderOf(ownPath());
    return base::folderOf(bin.substr(0, bin.size() - 1));
}

Site::Site(std::string_view command) {
    const auto load = [&](const char* name) {
        const std::string path = installFolder() + "share/pyre/" + name;
        std::optional<std::string> contents = base::readFile(path, kMostAssetBytes);
        if (!contents)
            throw std::runtime_error(text("{} needs the front end, and {} is missing. Building it takes "
                                          "Node.js 20.19 or later with npm: "
                                          "install them, then run ./dev build",
                                          command, path));
        return std::move(*contents);
    };
    script = load("app.js");
    style = load("app.css");
}

std::string Site::servedPage() {
    return text("{}<link rel=\"stylesheet\" href=\"/app.css\">\n{}<script src=\"/app.js\"></script>\n"
                "</body>\n</html>\n",
                kHead, body("dashboard"));
}

void Site::writePage(OutputFile& file, std::string_view kind, std::string_view json) const {
    file.write(text("{}{}\n<style>{}</style>\n{}", kHead, kOffline, style, body(kind)));
    file.write(R"(<script type="application/json" id="data">)");
    writeInert(file, json);
    file.write(text("</script>\n<script>{}</script>\n</body>\n</html>\n", script));
}

} // namespace pyre
