forge work() {
    pyre_info();
    yield monte_carlo_risk(1000, 0.5, 1);
}
