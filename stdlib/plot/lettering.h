// Letters as strokes of a pen, since a PNG has to bring its own and an executable can count on no font.
#pragma once

#include <string_view>

namespace ash::plot {

// Small letters reach up to 6, and capitals to 8.
constexpr int kBaseline = 2;

// Lines between spaces. Each is a list of corners, and a corner is a digit for x and a digit for y. Accents
// are dropped, and a character of another script is a box.
std::string_view strokesOf(char32_t code);

} // namespace ash::plot
