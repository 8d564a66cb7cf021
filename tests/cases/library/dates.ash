forge show(f) {
    attempt { say f(); } handle (e) { say e; }
}

say [days_between("2027-01-31", "2027-03-01"), days_between("2000-03-01", "1900-03-01")];
say [add_days("2028-02-28", 1), add_days("2100-02-28", 1), add_days("2027-01-01", -1), add_days("0001-01-01", 3652058)];
say [add_months("2027-01-31", [1, 13, -2]), add_months("2027-02-28", 1)];
say weekday(["2027-01-31", "2027-02-01", "1582-10-15"]);
each basis in ["act/365", "act/360", "30/360", "ACT/ACT"] {
    say year_fraction("2027-11-30", ["2028-05-31", "2030-02-28", "2027-11-30", "2026-08-31"], basis);
}
say year_fraction("2027-01-15", "2027-03-31", "30/360") * 360;

show(forge() { yield weekday("2027-02-29"); });
show(forge() { yield weekday("2027-13-01"); });
show(forge() { yield add_days("31.01.2027", 1); });
show(forge() { yield add_days("2027-01-31 09:30", 1); });
show(forge() { yield days_between("2027-01-31", ["2027-02-01", none]); });
show(forge() { yield add_months("2027-01-31", 0.5); });
show(forge() { yield add_days("2027-01-31", 1e15); });
show(forge() { yield year_fraction("2027-01-31", "2027-02-01", "act"); });
