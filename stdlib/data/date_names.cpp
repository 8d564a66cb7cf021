#include "stdlib/data/date.h"

#include <algorithm>

namespace ash::data {

namespace {

// English, German, French, Spanish, Italian, Portuguese, Dutch, Scandinavian, Polish and Russian. Each name
// has a space in front.
// NOLINTBEGIN(bugprone-suspicious-missing-comma)
constexpr std::string_view kMonths[] = {
    " january januar jänner janvier enero gennaio janeiro januari stycznia styczeń января январь",
    " february februar février fevrier febrero febbraio fevereiro februari lutego luty февраля февраль",
    " march märz maerz mrz mars marzo março maart mrt marts marca marzec марта",
    " april avril abril aprile kwietnia kwiecień апреля апрель",
    " may mai mayo maggio maio mei maja мая май",
    " june juni juin junio giugno junho czerwca czerwiec июня июнь",
    " july juli juillet julio luglio julho lipca lipiec июля июль",
    " augustus augusti août aout agosto sierpnia sierpień августа",
    " september septembre septiembre settembre setembro września wrzesień сентября сентябрь",
    " october oktober octobre octubre ottobre outubro października октября октябрь",
    " november novembre noviembre novembro listopada ноября ноябрь",
    " december dezember décembre decembre diciembre dicembre dezembro desember grudnia grudzień декабря "
    "декабрь",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

constexpr std::string_view kWeekdays = " monday tuesday wednesday thursday friday saturday sunday montag "
                                       "dienstag mittwoch donnerstag freitag samstag"
                                       " sonntag lundi mardi mercredi jeudi vendredi samedi dimanche lunes "
                                       "martes miércoles jueves viernes sábado domingo";

bool startsNameIn(std::string_view names, std::string_view word) {
    for (size_t at = names.find(word); at != std::string_view::npos; at = names.find(word, at + 1))
        if (names[at - 1] == ' ')
            return true;
    return false;
}

} // namespace

int monthNamed(std::string_view word) {
    const auto hasWord = [&](std::string_view names) { return startsNameIn(names, word); };
    if (word.size() < 3 || std::ranges::count_if(kMonths, hasWord) != 1)
        return 0;
    return 1 + static_cast<int>(std::ranges::find_if(kMonths, hasWord) - kMonths);
}

bool isWeekday(std::string_view word) {
    return word.size() >= 2 && startsNameIn(kWeekdays, word);
}

} // namespace ash::data
