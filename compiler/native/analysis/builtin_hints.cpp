#include "compiler/native/analysis/builtin_hints.h"

namespace ash {

namespace {

struct ResultTypes {
    TypeSet types;
    std::string_view builtins; // each between spaces
};

constexpr ResultTypes kResults[] = {
    {kNumbers, " len num sqrt abs floor ord indexOf clock exit "},
    {kNumbers,
     " ceil round min max fma pow exp log log2 log10 sin cos tan asin acos atan atan2 hypot tanh erf "
     "normal_cdf normal_quantile "},
    {kNumbers, " random random_normal random_int random_gamma random_t random_poisson random_binomial "},
    {kBooleans, " is_nan "},
    {kBooleans, " has contains starts_with ends_with write_file append_file file_exists rename_file "
                "delete_file make_dir "},
    {kStrings, " type str exact chr join substring replace repeat upper lower trim read_file input "},
    {kArrays, " push insert slice keys values map filter sort split list_dir argv matrix_mul chaos_iterate "},
    {kNumbers, " range_length dot expected_shortfall "},
    {kNumbers | kArrays, " sum mean std covariance quantile "},
    {kMaps, " histogram "},
    {kArrays, " range linspace zeros identity transpose column cholesky solve "},
    {kArrays, " parallel_map simulate "},
    {kBooleans, " write_csv write_matrix plot_line plot_scatter plot_histogram plot_heatmap "},
    {kStrings, " to_json format "},
    {kArrays, " read_csv read_matrix "},
    {kMaps, " monte_carlo_risk "},
};

} // namespace

TypeSet resultTypesOf(const Builtin& builtin, size_t arguments) {
    if (builtin.name() == "num" && arguments == 2)
        return kAnything;
    const std::string word = " " + std::string(builtin.name()) + " ";
    for (const ResultTypes& row : kResults)
        if (row.builtins.find(word) != std::string_view::npos)
            return row.types;
    return kAnything;
}

Guess modelBuiltin(HintHeap& heap, const Builtin& builtin, std::span<const Guess> arguments,
                   const void* place, const CallModel& call) {
    const TypeSet types = resultTypesOf(builtin, arguments.size());
    if (!(types & (kArrays | kMaps)))
        return {types};

    const std::string_view name = builtin.name();
    const auto argument = [&](size_t i) { return i < arguments.size() ? arguments[i] : Guess{}; };
    const Guess first = argument(0);
    const Guess sameArray{static_cast<TypeSet>(first.types & kArrays), first.group};
    const Guess element = heap.elementsOf(first);
    const auto arrayOf = [&](Guess elements) {
        const Guess array = heap.madeAt(place, kArrays);
        heap.storeElement(array, elements);
        return array;
    };

    if (name == "push" || name == "insert") {
        heap.storeElement(first, argument(name == "push" ? 1 : 2));
        return sameArray;
    }
    if (name == "filter" || name == "sort")
        call(argument(1), std::vector<Guess>(name == "sort" ? 2 : 1, element));
    if (name == "filter" || name == "sort" || name == "slice")
        return sameArray;
    if (name == "num")
        return heap.either({kNumbers}, argument(1));
    if (name == "pop")
        return element;
    if (name == "delete") {
        heap.makeIrregular(first);
        return first;
    }
    if (name == "map")
        return arrayOf(call(argument(1), {&element, 1}));
    if (name == "reduce") {
        // The made-up array remembers the total from one pass of the analysis to the next.
        const Guess totals = arrayOf(argument(2));
        return heap.elementsOf(arrayOf(call(argument(1), std::array{heap.elementsOf(totals), element})));
    }
    const auto rowOf = [&](Guess elements) {
        const Guess row = heap.madeAt(static_cast<const char*>(place) + 1, kArrays); // a group of its own
        heap.storeElement(row, elements);
        return row;
    };
    if (name == "range" || name == "linspace" || (name == "zeros" && arguments.size() == 1))
        return arrayOf({kNumbers});
    if (name == "read_matrix" || name == "zeros" || name == "identity" || name == "cholesky")
        return arrayOf(rowOf({kNumbers}));
    const auto numberOr = [&](Guess array, Guess decider) {
        return heap.either({static_cast<TypeSet>(decider.types & kNumbers)},
                           decider.types & kArrays ? array : Guess{});
    };
    if (name == "sum" || name == "mean" || name == "std")
        return numberOr(arrayOf({kNumbers}), element);
    if (name == "covariance")
        return numberOr(arrayOf(rowOf({kNumbers})), element);
    if (name == "quantile")
        return numberOr(arrayOf({kNumbers}), argument(1));
    if (name == "solve")
        return arrayOf(numberOr(rowOf({kNumbers}), heap.elementsOf(argument(1))));
    if (name == "transpose")
        return arrayOf(rowOf(heap.elementsOf(element)));
    if (name == "column")
        return arrayOf(heap.either(heap.elementsOf(element), heap.valuesOf(element)));
    if (name == "values")
        return arrayOf(heap.valuesOf(first));
    if (name == "keys" || name == "split" || name == "list_dir" || name == "argv")
        return arrayOf({kStrings});
    if (name == "chaos_iterate" && arguments.size() == 3)
        return arrayOf(call(argument(2), std::array{heap.elementsOf(arrayOf(element))}));
    if (name == "parallel_map")
        return arrayOf(call(
            argument(1), std::array{heap.either(element, {static_cast<TypeSet>(first.types & kNumbers)})}));
    if (name == "simulate" || (name == "monte_carlo_risk" && arguments.size() == 4)) {
        const Guess model = argument(name == "simulate" ? 2 : 3);
        const Guess outcome = heap.either(call(model, {}), call(model, std::array{Guess{kNumbers}}));
        return name == "simulate" ? arrayOf(outcome) : Guess{types, heap.unknown().group};
    }
    if (name == "chaos_iterate")
        return arrayOf({kNumbers});
    if (name == "matrix_mul")
        return arrayOf(heap.madeAt(place, kNumbers | kArrays));

    // It may call any function that it was given, with anything.
    for (const Guess given : arguments)
        for (const Prototype* function : std::vector(heap.groupOf(given).functions))
            if (!function->builtin)
                call(given, std::vector(function->arity, heap.unknown()));
    return {types, heap.unknown().group};
}

} // namespace ash
