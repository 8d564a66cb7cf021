#include "events.h"

#include <nlohmann/json.hpp>

#include <cstdlib>

namespace gpu_check {

namespace {

void addFields(Event& event, const std::string& path, const nlohmann::json& value) {
    if (value.is_structured()) {
        for (const auto& item : value.items())
            addFields(event, path.empty() ? item.key() : path + "/" + item.key(), item.value());
    } else if (!value.is_null()) {
        event.fields[path] = value.is_string() ? value.get<std::string>() : value.dump();
    }
}

} // namespace

std::string Event::operator[](const std::string& name) const {
    const auto found = fields.find(name);
    return found == fields.end() ? "" : found->second;
}

double Event::number(const std::string& name) const {
    const std::string digits = (*this)[name];
    return digits.empty() ? NAN : std::strtod(digits.c_str(), nullptr);
}

std::vector<Event> eventsIn(const std::string& lines, const std::string& name) {
    const std::string start = text(R"({"event":"%s")", name);
    std::vector<Event> events;
    for (const std::string& line : split(lines, '\n')) {
        if (!line.starts_with(start))
            continue;
        if (const nlohmann::json object = nlohmann::json::parse(line, nullptr, false); object.is_object())
            addFields(events.emplace_back(), "", object);
    }
    return events;
}

} // namespace gpu_check
