forge work() {
    local xs = linspace(0, 6, 40);
    plot_line("old-line.svg", xs, {"sine": map(xs, sin), "cosine": map(xs, cos)}, {"title": "Waves"});
    plot_histogram("histogram.svg", map(xs, exp), {"marks": {"middle": 20}});
    plot_scatter("scatter.svg", xs, map(xs, tanh));
    plot_heatmap("old-table.png", [[1, 0.4], [0.4, 1]], {"width": 200, "height": 200});
    yield "drawn";
}
