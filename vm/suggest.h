// "Did you mean": the candidate that is the fewest slips of the finger away.
#pragma once

#include <string_view>

namespace ash {

class Suggester {
public:
    explicit Suggester(std::string_view written);

    // The text must outlive this. Among equals, the first in byte order wins, so hints are repeatable.
    void consider(std::string_view candidate);

    // Empty if nothing was close.
    std::string_view best() const { return closest; }

private:
    std::string_view written;
    std::string_view closest;
    size_t allowed;
};

} // namespace ash
